#include "heliocast/model/forecasters/adaptive_bands.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "heliocast/model/forecasters/references.h"
#include "heliocast/physics/sun.h"

namespace heliocast::model {
namespace {

/// The time from one replayed forecast to the next. It goes round all hours of the day.
constexpr Seconds kReplayEvery = 7 * kHour;
constexpr std::ptrdiff_t kLeastDays = 3;
/// After so many days of errors, the band moves half of the way that they suggest.
constexpr double kDaysCountingHalf = 5;
constexpr std::array<Seconds, 2> kGroupEnds{2 * kHour, 8 * kHour};
using Factors = std::array<float, 2 * (kGroupEnds.size() + 1)>;

/// The forecasts that share a factor: those of neighbouring leads, apart by whether a run served them.
std::size_t group_of(const ForecastSet& set, std::size_t issue, std::size_t lead, Seconds step) {
  const Basis basis = set.basis(set.at(issue, lead));
  return 2 * (std::ranges::lower_bound(kGroupEnds, step * static_cast<Seconds::rep>(lead)) -
              kGroupEnds.begin()) +
         (basis == Basis::kHistory || basis == Basis::kNeither ? 1 : 0);
}

/// Where a set's band lies among its levels.
class Band {
 public:
  explicit Band(const std::vector<double>& levels) {
    std::tie(low_, high_) = band_of(levels);
    share = levels[high_] - levels[low_];
  }

  /// The point that stays where it is: the quantile in the band's middle.
  [[nodiscard]] float centre(const float* quantiles) const {
    return (quantiles[(low_ + high_) / 2] + quantiles[(low_ + high_ + 1) / 2]) / 2;
  }
  /// The factor under which the band would just hold a reading.
  [[nodiscard]] float factor_for(const float* quantiles, float reading) const {
    const float middle = centre(quantiles);
    return std::abs(reading - middle) /
           std::max(std::abs(quantiles[reading < middle ? low_ : high_] - middle), 0.5F);
  }

  double share;

 private:
  std::size_t low_;
  std::size_t high_;
};

std::chrono::sys_days day_of(const dataset::Frame& frame, std::size_t row) {
  return solar_date(frame.series.site, frame.series.grid.middle(row));
}

/// The spans that a model knows so well that its errors there would be too small. A short update to a long
/// training hardly moves it.
std::vector<Period> well_learned(std::span<const Period> trained) {
  Seconds total{};
  for (const Period span : trained) {
    total += span.until - span.from;
  }
  std::vector<Period> spans(trained.begin(), trained.end());
  std::erase_if(spans, [&](Period span) { return 4 * (span.until - span.from) < total; });
  return spans;
}

/// The issues to replay for a request. They depend on the time alone, and not on where the frame starts.
std::vector<std::size_t> replayed_issues(const ForecastRequest& request) {
  const dataset::Frame& frame = *request.frame;
  const Grid& grid = frame.series.grid;
  std::vector<std::size_t> issues = request.issues.empty() ? request.issues : frame.usable_issues();
  const std::vector<Period> learned = well_learned(request.trained);
  std::erase_if(issues, [&](std::size_t issue) {
    const Period targets{grid.time(issue + 1), grid.time(issue + 1 + frame.options.leads)};
    return targets.from.time_since_epoch() % kReplayEvery >= grid.step ||
           day_of(frame, issue) < day_of(frame, request.issues.front()) - kAdaptationSpan ||
           day_of(frame, issue) >= day_of(frame, request.issues.back()) ||
           std::ranges::any_of(
               learned,
               [&](Period trained) { return trained.from < targets.until && targets.from < trained.until; });
  });
  const bool is_too_short =
      issues.empty() ||
      day_of(frame, request.issues.back()) - day_of(frame, issues.front()) < kLeastDays * kDay;
  return is_too_short ? std::vector<std::size_t>{} : issues;
}

/// The factors for the forecasts of one day, from the replayed ones whose readings were in by its start.
Factors factors_on(std::chrono::sys_days day, const dataset::Frame& frame, const ForecastAnswer& replayed) {
  const ForecastSet& set = replayed.sets[0];
  const Band band(set.levels);
  const auto day_of_row = [&](std::size_t row) { return Time{day_of(frame, row)}; };
  const auto first = std::ranges::lower_bound(replayed.issues, day - kAdaptationSpan, {}, day_of_row);
  const auto end = std::ranges::lower_bound(replayed.issues, Time{day}, {}, day_of_row);
  Factors factors;
  factors.fill(1);
  if (first == end || day - day_of(frame, *first) < kLeastDays * kDay) {
    return factors;
  }
  const std::size_t known =
      *std::ranges::lower_bound(std::views::iota(*first, frame.size()), Time{day}, {}, day_of_row);
  std::array<std::vector<float>, factors.size()> needed;
  for (auto issue = first; issue != end; ++issue) {
    for (std::size_t lead = 1; lead <= set.leads && *issue + lead < known; ++lead) {
      if (const float reading = frame.series.observed().input(*issue + lead);
          frame.sun.zenith[*issue + lead] < physics::kDaytimeZenith && !std::isnan(reading)) {
        const std::size_t index = issue - replayed.issues.begin();
        const float* quantiles = &set.quantiles[set.at(index, lead) * set.levels.size()];
        needed.at(group_of(set, index, lead, frame.series.grid.step))
            .push_back(band.factor_for(quantiles, reading));
      }
    }
  }
  const double days = static_cast<double>(end - first) * (kReplayEvery / (1.0 * kDay));
  for (std::size_t group = 0; group < factors.size(); ++group) {
    if (std::vector<float>& values = needed.at(group); values.size() >= 10) {
      factors.at(group) = static_cast<float>(
          std::pow(std::clamp(quantile(values, band.share), 0.4F, 3.0F), days / (days + kDaysCountingHalf)));
    }
  }
  return factors;
}

void adapt(ForecastAnswer& answer, const dataset::Frame& frame, const ForecastAnswer& replayed) {
  ForecastSet& set = answer.sets[0];
  const Band band(set.levels);
  Factors factors{};
  for (std::size_t index = 0; index < answer.issues.size(); ++index) {
    const std::size_t issue = answer.issues[index];
    if (index == 0 || day_of(frame, issue) != day_of(frame, answer.issues[index - 1])) {
      factors = factors_on(day_of(frame, issue), frame, replayed);
    }
    for (std::size_t lead = 1; lead <= set.leads; ++lead) {
      const std::span quantiles =
          std::span(set.quantiles).subspan(set.at(index, lead) * set.levels.size(), set.levels.size());
      const float factor = factors.at(group_of(set, index, lead, frame.series.grid.step));
      if (factor == 1 || quantiles.back() == 0) {
        continue;
      }
      const float centre = band.centre(quantiles.data());
      const float ceiling = std::max(frame.ceiling(issue + lead), quantiles.back());
      for (float& value : quantiles) {
        value = std::clamp(centre + factor * (value - centre), 0.0F, ceiling);
      }
    }
  }
}

}  // namespace

std::vector<ForecastAnswer> AdaptiveBands::forecast(std::span<const ForecastRequest> requests,
                                                    bool with_parts) const {
  std::vector<ForecastAnswer> answers = inner_->forecast(requests, with_parts);
  for (std::size_t site = 0; site < requests.size(); ++site) {
    ForecastRequest replay = requests[site];
    if (replay.issues = replayed_issues(requests[site]); !replay.issues.empty()) {
      adapt(answers[site], *replay.frame, inner_->forecast({&replay, 1}, false)[0]);
    }
  }
  return answers;
}

}  // namespace heliocast::model
