#include "heliocast/model/forecasters/pretrained.h"

#include <algorithm>
#include <cmath>

#include "heliocast/model/members.h"
#include "model/forecasters/run_weighting.h"

namespace heliocast::model {
namespace {

/// The quantiles at other levels, by straight lines on a logistic scale.
void change_levels(ForecastSet& set, const std::vector<double>& levels, const dataset::Frame& frame,
                   std::span<const std::size_t> issues) {
  std::vector<float> quantiles(set.values.size() * levels.size());
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const std::size_t above =
        std::upper_bound(set.levels.begin() + 1, set.levels.end() - 1, levels[level]) - set.levels.begin();
    const double below = logit(set.levels[above - 1]);
    const auto share =
        static_cast<float>((logit(levels[level]) - below) / (logit(set.levels[above]) - below));
    for (std::size_t index = 0; index < set.values.size(); ++index) {
      const float* pair = &set.quantiles[index * set.levels.size() + above - 1];
      const float value = std::lerp(pair[0], pair[1], share);
      quantiles[index * levels.size() + level] =
          share > 1 ? std::min(value, frame.ceiling(issues[index / set.leads] + index % set.leads + 1))
                    : std::max(value, 0.0F);
    }
  }
  set.levels = levels;
  set.quantiles = std::move(quantiles);
}

}  // namespace

Pretrained::Pretrained(const Model& model, const NetworkLoader& networks)
    : model_(model), network_(load_blend(*model.pretrained, networks)) {
  network_.limit_leads(model.config.leads);
}

DayCorrelations Pretrained::day_correlations() const {
  DayCorrelations correlations = kUsualDayCorrelations;
  const float from_history = network_.day_correlations()[0];
  correlations[static_cast<std::size_t>(Basis::kHistory)] = from_history;
  correlations[0] = model_.weather_names().empty() ? from_history : correlations[0];
  return correlations;
}

std::vector<ForecastAnswer> Pretrained::forecast(std::span<const ForecastRequest> requests,
                                                 bool /*with_parts*/) const {
  // The network has its own window, leads and clear sky, and so its own frames.
  const dataset::FeatureOptions& options = model_.pretrained->config.features;
  const std::size_t padding = options.window;
  std::vector<dataset::Frame> frames;
  frames.reserve(requests.size());
  std::vector<ForecastRequest> own;
  for (const ForecastRequest& request : requests) {
    const std::size_t rows = request.issues.empty() ? 0 : request.issues.back() + 1;
    frames.emplace_back(
        request.frame->series.slice(-static_cast<std::ptrdiff_t>(padding),
                                    padding + rows + options.leads + dataset::kRunMargin / kHour),
        physics::Turbidity{}, options);
    own.push_back({&frames.back(), nullptr, request.issues});
    std::ranges::for_each(own.back().issues, [&](std::size_t& issue) { issue += padding; });
  }
  std::vector<ForecastAnswer> answers = network_.forecast(own, false);
  for (std::size_t site = 0; site < answers.size(); ++site) {
    ForecastAnswer& answer = answers[site];
    answer.missing_inputs.clear();  // Its optional sensors are a bonus, which no site is expected to have.
    if (const std::vector<std::string> names = model_.weather_names_at(frames[site].series); !names.empty()) {
      weigh_in_runs(answer, frames[site], names);
    }
    change_levels(answer.sets[0], model_.config.levels, frames[site], answer.issues);
    std::ranges::for_each(answer.issues, [&](std::size_t& issue) { issue -= padding; });
  }
  return answers;
}

}  // namespace heliocast::model
