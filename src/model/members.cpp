#include "heliocast/model/members.h"

#include <array>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "heliocast/core/error.h"
#include "heliocast/dataset/corrected_runs.h"
#include "heliocast/model/forecasters/adaptive_bands.h"
#include "heliocast/model/forecasters/forest.h"
#include "heliocast/model/forecasters/linear.h"
#include "heliocast/model/forecasters/mixture.h"
#include "heliocast/model/forecasters/pretrained.h"

namespace heliocast::model {
namespace {

constexpr std::array<const char*, 3> kKindNames{"network", "trees", "linear"};

const char* kind_name(LearnerKind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

std::unique_ptr<Learner> load_learner(LearnerKind kind, const Arrays& arrays, const Model& model,
                                      const NetworkLoader& networks) {
  const dataset::WindowSet inputs(model.layout, model.config.features);
  switch (kind) {
    case LearnerKind::kTrees:
      return std::make_unique<Forest>(arrays, inputs);
    case LearnerKind::kLinear:
      return std::make_unique<Linear>(arrays, inputs);
    case LearnerKind::kNetwork:
      break;
  }
  return networks(arrays, network_design(model));
}

}  // namespace

std::size_t Model::parameters() const {
  std::size_t count = 0;
  for (const BlendPart& part : load_parts(*this)) {
    for (const auto& member : part.members) {
      count += member->parameters();
    }
  }
  return count;
}

bool Model::has_learners() const {
  return std::ranges::any_of(members_of(config), [&](const Member& member) {
    const auto first = arrays.lower_bound(member.name + '/');
    return first != arrays.end() && first->first.starts_with(member.name + '/');
  });
}

std::vector<std::string> Model::weather_names() const {
  if (!layout.weather.empty() || pretrained == nullptr || !config.features.weather_runs) {
    return layout.weather_names();
  }
  // There were too few runs for the learners, but the prior reads them.
  std::set<std::string> names;
  for (const SiteProfile& site : sites) {
    std::ranges::copy(site.weather_settings | std::views::keys, std::inserter(names, names.end()));
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> Model::weather_names_at(const TimeSeries& series) const {
  std::vector<std::string> names = weather_names();
  for (const auto& runs : std::span(series.weather).first(is_global() ? series.weather.size() : 0)) {
    names.push_back(runs->name);
  }
  return names;
}

Seconds Model::run_memory() const {
  return (pretrained != nullptr ? dataset::kCorrectionSpan + kDay : kRunMemory) +
         (config.adapt_bands ? kAdaptationSpan + kDay : 0 * kDay);
}

io::ReadOptions Model::read_options() const {
  io::ReadOptions options = config.read_options();
  options.weather_names = weather_names();
  options.run_memory = run_memory();
  return options;
}

SiteCalibration usual_calibration(const Config& config) {
  return {{}, usual_climate(config.step, config.leads, config.levels)};
}

std::vector<Member> members_of(const Config& config) {
  std::vector<Member> members;
  for (int number = 1; number <= config.networks; ++number) {
    members.push_back({LearnerKind::kNetwork, fmt::format("network{}", number)});
  }
  if (config.with_trees || config.with_linear) {
    const LearnerKind kind = config.with_trees ? LearnerKind::kTrees : LearnerKind::kLinear;
    members.push_back({kind, kind_name(kind)});
  }
  return members;
}

NetworkDesign network_design(const Model& model) {
  return {model.config.network, {model.layout, model.config.leads}, model.config.levels};
}

std::vector<BlendPart> load_parts(const Model& model, const NetworkLoader& networks) {
  std::vector<BlendPart> parts;
  for (const auto& [kind, name] : members_of(model.config)) {
    if (const Arrays arrays = take_under(model.arrays, name); !arrays.empty()) {
      if (parts.empty() || parts.back().name != kind_name(kind)) {
        parts.push_back({kind_name(kind), {}});
      }
      parts.back().members.push_back(load_learner(kind, arrays, model, networks));
    }
  }
  return parts;
}

Blend load_blend(const Model& model, const NetworkLoader& networks) {
  std::vector<BlendPart> parts = load_parts(model, networks);
  if (parts.empty()) {
    throw InputError("it holds no learner");
  }
  return {std::move(parts),
          take_under(model.arrays, "blend"),
          {model.layout, model.config.features},
          model.config.levels};
}

std::unique_ptr<Forecaster> load_prior(const Model& model, const NetworkLoader& networks) {
  if (model.pretrained != nullptr) {
    return std::make_unique<Pretrained>(model, networks);
  }
  return std::make_unique<ReferenceForecaster>(Reference::kCliper, model.config.levels);
}

std::unique_ptr<Forecaster> load_forecaster(const Model& model, const NetworkLoader& networks) {
  if (model.config.reference) {
    return std::make_unique<ReferenceForecaster>(*model.config.reference, model.config.levels);
  }
  std::unique_ptr<Forecaster> forecaster = model.pretrained != nullptr && !model.has_learners()
                                               ? load_prior(model, networks)
                                               : std::make_unique<Blend>(load_blend(model, networks));
  if (model.arrays.contains(kMixtureWeights)) {
    forecaster = std::make_unique<Mixture>(std::move(forecaster), load_prior(model, networks), model.arrays,
                                           model.config.leads);
  }
  return model.config.adapt_bands ? std::make_unique<AdaptiveBands>(std::move(forecaster))
                                  : std::move(forecaster);
}

}  // namespace heliocast::model
