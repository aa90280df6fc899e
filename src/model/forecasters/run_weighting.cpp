#include "model/forecasters/run_weighting.h"

#include <algorithm>

#include <fmt/format.h>

#include "heliocast/dataset/corrected_runs.h"

namespace heliocast::model {
namespace {

/// Independent errors would be weighed by 1 / width². The two forecasts know much the same, and then the
/// better deserves more.
double weight_of(double width) { return std::pow(width + 1, -3); }

/// A forecast of the clear-sky index with its uncertainty. It is logistic on the logit scale, so it is skewed
/// away from both a clear sky and a black one.
class IndexForecast {
 public:
  IndexForecast(float mean, float deviation)
      : share_(std::clamp(mean / kClearest, 0.04, 0.96)),
        spread_(deviation / (kClearest * kUsualSlope)),
        // This factor keeps the mean where it is.
        centre_(logit(share_) * std::sqrt(1 + spread_ * spread_)) {}

  [[nodiscard]] double mean() const { return kClearest * share_; }
  [[nodiscard]] double quantile(double level) const {
    return kClearest / (1 + std::exp(-centre_ - spread_ * logit(level)));
  }

 private:
  static constexpr double kClearest = 1.15;
  static constexpr double kUsualSlope = 0.3;  ///< The share's deviation, for a spread of 1.

  double share_;
  double spread_;
  double centre_;
};

/// Averages forecasts, each a mean followed by its quantiles, by the widths of their bands.
class WeightedMean {
 public:
  explicit WeightedMean(const std::vector<double>& levels)
      : band_(band_of(levels)), sums_(1 + levels.size()) {}

  void add(std::span<const double> forecast) {
    const double weight = weight_of(forecast[1 + band_.second] - forecast[1 + band_.first]);
    std::ranges::transform(sums_, forecast, sums_.begin(),
                           [&](double sum, double value) { return sum + weight * value; });
    total_ += weight;
  }
  [[nodiscard]] bool empty() const { return total_ == 0; }
  /// Gives the mean, and starts afresh.
  void take(std::span<double> forecast) {
    std::ranges::transform(sums_, forecast.begin(), [&](double sum) { return sum / total_; });
    std::ranges::fill(sums_, 0);
    total_ = 0;
  }

 private:
  std::pair<std::size_t, std::size_t> band_;
  std::vector<double> sums_;
  double total_ = 0;
};

}  // namespace

void weigh_in_runs(ForecastAnswer& answer, const dataset::Frame& frame, std::span<const std::string> names) {
  std::vector<std::optional<dataset::CorrectedRuns>> models(names.size());

  for (std::size_t model = 0; model < names.size(); ++model) {
    if (const WeatherRuns* runs = frame.series.find_weather(names[model]);
        runs != nullptr && runs->has_ghi()) {
      models[model].emplace(*runs, frame);
    }
    answer.missing_inputs.emplace_back(fmt::format("the runs of '{}'", names[model]), answer.issues.size(),
                                       true);
  }
  ForecastSet& set = answer.sets[0];
  const std::vector<bool> is_current = frame.is_current();
  WeightedMean mean(set.levels);
  std::vector<double> forecast(1 + set.levels.size());
  for (const std::size_t issue : answer.issues) {
    std::vector<std::optional<dataset::CorrectedRuns::Line>> lines(models.size());
    for (std::size_t lead = 1; lead <= set.leads; ++lead) {
      const double sky = frame.feature_sky[issue + lead];
      for (std::size_t model = 0; model < models.size(); ++model) {
        if (const float level = models[model] ? models[model]->level(issue, lead) : kMissing;
            !std::isnan(level)) {
          answer.missing_inputs[model].windows -= lines[model] ? 0 : 1;
          const dataset::CorrectedRuns::Line& line =
              lines[model] ? *lines[model] : lines[model].emplace(models[model]->line(issue));
          const IndexForecast index(line(level), line.deviation);
          forecast[0] = sky * index.mean();
          std::ranges::transform(set.levels, forecast.begin() + 1,
                                 [&](double at) { return sky * index.quantile(at); });
          mean.add(forecast);
        }
      }
      const std::size_t place = set.bases.size();
      set.bases.push_back(basis_of(is_current[issue], !mean.empty()));
      if (!mean.empty()) {
        const std::span quantiles =
            std::span(set.quantiles).subspan(place * set.levels.size(), set.levels.size());
        mean.take(forecast);  // Several weather models count as one, since they err alike.
        mean.add(forecast);
        forecast[0] = set.values[place];
        std::ranges::copy(quantiles, forecast.begin() + 1);
        mean.add(forecast);
        mean.take(forecast);
        set.values[place] = static_cast<float>(forecast[0]);
        std::ranges::copy(std::span(forecast).subspan(1), quantiles.begin());
      }
    }
  }
}

}  // namespace heliocast::model
