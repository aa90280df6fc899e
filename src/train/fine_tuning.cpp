#include "train/fine_tuning.h"

#include <algorithm>

#include "heliocast/core/parallel.h"
#include "heliocast/model/members.h"
#include "train/learners.h"
#include "train/mixing.h"
#include "train/outages.h"

namespace heliocast::train {
namespace {

// Weights between the pretrained and the trained ones forecast better than either (Wortsman et al., 2022).
constexpr double kLongestStep = 0.7;
constexpr double kDaysForHalfStep = 120;
constexpr std::size_t kMostEpochs = 4;
constexpr std::size_t kEnoughWindows = 250'000;  // Over all epochs.

dataset::WindowSet windows_for(const model::Model& pretrained, std::span<const dataset::TrainingFrame> sites,
                               std::uint64_t seed) {
  const dataset::FeatureOptions& features = pretrained.config.features;
  dataset::WindowSet windows(pretrained.layout, features);
  std::vector<dataset::TrainingFrame> frames;
  for (const auto& [frame, roles] : sites) {
    auto& own = frames.emplace_back(
        dataset::Frame(frame.series.slice(0, frame.size() + features.leads), {}, features), roles);
    own.roles.resize(own.frame.size(), dataset::Role::kNone);
    windows.append(own.frame, own.frame.usable_issues(), own.roles);
  }
  add_outages(windows, frames, seed);
  return windows;
}

}  // namespace

std::shared_ptr<const model::Model> fine_tune(const model::Model& model,
                                              std::span<const dataset::TrainingFrame> sites, double days,
                                              const TrainOptions& options) {
  const model::Model& pretrained = *model.pretrained;
  const dataset::WindowSet windows = windows_for(pretrained, sites, model.config.seed);
  const int epochs = std::min(
      static_cast<int>(std::clamp<std::size_t>(kEnoughWindows / (windows.issues.size() + 1), 1, kMostEpochs)),
      model.config.training.epochs);
  const model::TrainingOptions training{.epochs = epochs,
                                        .patience = epochs,
                                        .batch = 128,
                                        .learning_rate = 0.002,
                                        .schedule = model::RateSchedule::kOneCycle,
                                        .weight_decay = 0.1,
                                        .first_lead_weight = 20};
  const std::vector<model::Member> members = model::members_of(pretrained.config);
  std::vector<model::Arrays> results(members.size());
  parallel_for(members.size(), [&](std::size_t index) {
    const LearnerJob job{"global " + members[index].name,
                         model.config.seed * 1000 + index,
                         model.config.sensor_dropout,
                         model::take_under(pretrained.arrays, members[index].name),
                         options.supervision,
                         options.device};
    results[index] = model::interpolate(
        job.start, train_network(windows, model::network_design(pretrained), training, job).arrays,
        kLongestStep * trust_after(days, kDaysForHalfStep));
  });
  auto tuned = std::make_shared<model::Model>(pretrained.config, pretrained.layout,
                                              std::vector<model::SiteProfile>{}, pretrained.arrays);
  for (std::size_t index = 0; index < members.size(); ++index) {
    model::put_under(tuned->arrays, members[index].name, results[index]);
  }
  return tuned;
}

}  // namespace heliocast::train
