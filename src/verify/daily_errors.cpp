#include <algorithm>
#include <cmath>
#include <numeric>

#include "heliocast/verify/significance.h"
#include "verify/sample.h"

namespace heliocast::verify {

DailyErrors DailyErrors::of(std::span<const std::string> names, std::size_t seeds) {
  DailyErrors errors;
  for (const std::string& name : names) {
    errors.arms.push_back({name, std::vector<std::vector<double>>(seeds)});
  }
  return errors;
}

std::size_t DailyErrors::index_of(std::chrono::sys_days day) {
  const std::ptrdiff_t index = std::ranges::lower_bound(days, day) - days.begin();
  if (index == std::ssize(days) || days[index] != day) {
    days.insert(days.begin() + index, day);
    counts.insert(counts.begin() + index, 0);
    for (Arm& arm : arms) {
      for (std::vector<double>& by_day : arm.squared) {
        by_day.insert(by_day.begin() + index, 0);
      }
    }
  }
  return index;
}

DailyErrors& DailyErrors::operator+=(const DailyErrors& other) {
  if (arms.empty()) {
    return *this = other;
  }
  for (std::size_t day = 0; day < other.days.size(); ++day) {
    const std::size_t index = index_of(other.days[day]);
    counts[index] += other.counts[day];
    for (std::size_t arm = 0; arm < arms.size(); ++arm) {
      for (std::size_t seed = 0; seed < seeds(); ++seed) {
        arms[arm].squared[seed][index] += other.arms[arm].squared[seed][day];
      }
    }
  }
  return *this;
}

std::size_t DailyErrors::rows() const {
  return static_cast<std::size_t>(std::accumulate(counts.begin(), counts.end(), 0.0));
}

double DailyErrors::rmse(std::size_t arm, std::size_t seed) const {
  const std::vector<double>& squared = arms[arm].squared[seed];
  return counts.empty()
             ? kUndefined
             : std::sqrt(std::accumulate(squared.begin(), squared.end(), 0.0) / static_cast<double>(rows()));
}

double DailyErrors::rmse(std::size_t arm) const {
  double total = 0;
  for (std::size_t seed = 0; seed < seeds(); ++seed) {
    total += rmse(arm, seed);
  }
  return total / static_cast<double>(seeds());
}

void add_cases(DailyErrors& errors, const ForecastBlock& block, std::span<const Case> cases,
               std::size_t first_set) {
  for (const Case& one : cases) {
    const std::size_t day = errors.index_of(solar_date(block.site, block.grid.middle(one.row)));
    errors.counts[day] += 1;
    std::size_t set = first_set;
    for (DailyErrors::Arm& arm : errors.arms) {
      for (std::vector<double>& by_day : arm.squared) {
        by_day[day] +=
            std::pow(double{block.forecasts[set++].values[one.index]} - block.observed[one.row], 2);
      }
    }
  }
}

}  // namespace heliocast::verify
