#include "io/weather/run_grid.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "heliocast/physics/clear_sky.h"
#include "io/time/steps.h"

namespace heliocast::io {
namespace {

class RunLayer {
 public:
  RunLayer(const RunRows& rows, std::span<const Period> spans, const Grid& grid, ClearSkyIntegral& sky,
           Seconds delay)
      : rows_(rows), spans_(spans), grid_(grid), sky_(sky), delay_(delay), width_(rows.variables.size()) {}

  /// Appends a group's rows, as one run or as one for each row.
  void add(const RunGroup& group, bool with_spread, WeatherRuns& runs) {
    Period all{Time::max(), Time::min()};
    for (const Sequence& member : group.members) {
      all = {std::min(all.from, spans_[member.front()].from),
             std::max(all.until, spans_[member.back()].until)};
    }
    const Time start = grid_.floor(all.from + grid_.step - Seconds{1});
    const Grid laid{start, grid_.step, all.until > start ? grid_.rows_in(all.until - start) : 0};
    sums_.assign(laid.size * width_, {});
    times_.assign(laid.size, {Time::min(), Time::min()});
    for (const Sequence& member : group.members) {
      add_member(member, laid);
    }
    const Time last_arrival =
        times_.empty() ? Time{} : std::ranges::max(times_, {}, &RunTimes::arrival).arrival;
    for (std::size_t row = 0; row < laid.size; ++row) {
      if (sums_[row * width_].count == 0) {
        continue;
      }
      const WeatherRun run{times_[row].issue, group.is_one_run ? last_arrival : times_[row].arrival,
                           laid.time(row), 0, runs.values.size() / runs.variables.size()};
      if (runs.runs.empty() || !group.is_one_run || runs.runs.back().issue != run.issue ||
          runs.end_of(runs.runs.back()) != run.start) {
        runs.runs.push_back(run);
      }
      ++runs.runs.back().rows;
      for (const Sums& sums : std::span(sums_).subspan(row * width_, width_)) {
        runs.values.push_back(static_cast<float>(sums.values / sums.count));
      }
      if (const auto [values, squares, count] = sums_[row * width_]; with_spread) {
        runs.values.push_back(count > 1 ? std::sqrt(std::max(squares - values * values / count, 0.0) / count)
                                        : kMissing);
      }
    }
  }

 private:
  /// Over the members.
  struct Sums {
    double values = 0;
    double squares = 0;
    double count = 0;
  };
  struct RunTimes {
    Time issue;
    Time arrival;
  };

  /// An interval gets a value only if rows with one cover all of it.
  void add_member(const Sequence& member, const Grid& laid) {
    std::vector<double> means(width_);
    auto first = member.begin();
    for (std::size_t row = 0; row < laid.size && first != member.end(); ++row) {
      const Period interval{laid.time(row), laid.time(row + 1)};
      first = std::find_if(first, member.end(),
                           [&](std::uint32_t source) { return spans_[source].until > interval.from; });
      std::ranges::fill(means, 0);
      Time covered_until = interval.from;
      for (auto next = first;
           next != member.end() && spans_[*next].from <= covered_until && covered_until < interval.until;
           ++next) {
        const Period part{covered_until, std::min(spans_[*next].until, interval.until)};
        add_part(*next, part, means);
        const RunRows::Key& key = rows_.keys[*next];
        times_[row] = {std::max(times_[row].issue, key.issue),
                       std::max(times_[row].arrival, key.available.value_or(key.issue + delay_))};
        covered_until = part.until;
      }
      for (std::size_t variable = 0; variable < width_ && covered_until == interval.until; ++variable) {
        if (const double mean = means[variable]; !std::isnan(mean)) {
          Sums& sums = sums_[row * width_ + variable];
          sums = {sums.values + mean, sums.squares + mean * mean, sums.count + 1};
        }
      }
    }
  }

  void add_part(std::uint32_t source, Period part, std::span<double> means) {
    const Period whole = spans_[source];
    const double share = (part.until - part.from) / (1.0 * grid_.step);
    const double brightness =
        part.from == whole.from && part.until == whole.until ? 1 : sky_.mean(part) / sky_.mean(whole);
    for (std::size_t index = 0; index < width_; ++index) {
      const RunRows::Variable& variable = rows_.variables[index];
      means[index] +=
          variable.values[source] * share * (variable.dimension == Dimension::kIrradiance ? brightness : 1);
    }
  }

  const RunRows& rows_;
  std::span<const Period> spans_;
  const Grid& grid_;
  ClearSkyIntegral& sky_;
  Seconds delay_;
  std::size_t width_;
  std::vector<Sums> sums_;  ///< [row][variable]
  std::vector<RunTimes> times_;
};

}  // namespace

ClearSkyIntegral::ClearSkyIntegral(Site site, const Grid& grid)
    : site_(std::move(site)), step_(std::max<Seconds::rep>(std::gcd(grid.step.count(), 300), 60)) {}

double ClearSkyIntegral::mean(Period span) {
  constexpr double kDark = 0.01;
  double sum = 0;
  for (Time time = span.from; time < span.until;) {
    const std::chrono::sys_days date = floor<std::chrono::days>(time);
    std::vector<float>& day = days_[date];
    if (day.empty()) {
      day = physics::ineichen(site_, {date, step_, static_cast<std::size_t>(kDay / step_)}, {}).ghi;
    }
    for (std::size_t index = (time - date) / step_; index < day.size() && time < span.until; ++index) {
      const Time next = std::min<Time>(date + step_ * static_cast<Seconds::rep>(index + 1), span.until);
      sum += day[index] * static_cast<double>((next - time).count());
      time = next;
    }
  }
  return sum / static_cast<double>((span.until - span.from).count()) + kDark;
}

WeatherRuns lay_runs(const RunRows& rows, std::span<const RunGroup> groups, std::span<const Period> spans,
                     const Grid& grid, ClearSkyIntegral& sky, Seconds delay) {
  WeatherRuns runs{rows.name, grid.step};
  std::ranges::transform(rows.variables, std::back_inserter(runs.variables), &RunRows::Variable::name);
  const bool with_spread = runs.has_ghi() && std::ranges::any_of(groups, [](const RunGroup& group) {
                             return group.members.size() > 1;
                           });
  if (with_spread) {
    runs.variables.emplace_back("ghi_spread");
  }
  RunLayer layer(rows, spans, grid, sky, delay);
  for (const RunGroup& group : groups) {
    layer.add(group, with_spread, runs);
  }
  std::ranges::stable_sort(runs.runs, {}, &WeatherRun::issue);
  return runs;
}

}  // namespace heliocast::io
