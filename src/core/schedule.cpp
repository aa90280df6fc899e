#include "heliocast/core/schedule.h"

#include <algorithm>
#include <regex>

#include "heliocast/core/error.h"
#include "heliocast/core/time_series.h"

namespace heliocast {

using std::chrono::days;

bool Schedule::has_issue(Time issue, Seconds step) const {
  const auto is_within_step = [&](Time time) {
    return Period{issue, issue + step}.contains(clock.moment_of(clock.date(time) + *daily));
  };
  return !daily || is_within_step(issue) || is_within_step(issue + step);
}

Period Schedule::wanted_of(Time issue, Seconds step) const {
  if (!day) {
    return {};
  }
  // A daily time just after midnight may have its step boundary on the day before.
  const bool is_due_today = !daily || clock.moment_of(clock.date(issue) + *daily) >= issue;
  const Time midnight = clock.date(is_due_today ? issue : issue + step - Seconds{1}) + days{*day};
  return {clock.moment_of(midnight), clock.moment_of(midnight + kDay)};
}

RowRange Schedule::leads_of(Time issue, Seconds step, std::size_t leads) const {
  if (!has_issue(issue, step)) {
    return {1, 1};
  }
  const Grid middles{issue + step / 2, step, leads};
  const Period wanted = wanted_of(issue, step);
  return {middles.rows_before(wanted.from) + 1, middles.rows_before(wanted.until) + 1};
}

void Schedule::blank_unwanted(ForecastBlock& block) const {
  ForecastSet& set = block.forecasts[0];
  for (std::size_t issue = 0; (daily || day) && issue < block.issues.size(); ++issue) {
    const RowRange wanted = leads_of(block.grid.time(block.issues[issue] + 1), block.grid.step, set.leads);
    for (std::size_t lead = 1; lead <= set.leads; ++lead) {
      if (lead < wanted.first || lead >= wanted.end) {
        set.values[set.at(issue, lead)] = kMissing;
      }
    }
  }
}

std::string Schedule::describe() const {
  if (!daily && !day) {
    return "";
  }
  return fmt::format(
      "{}{}in {}",
      daily ? fmt::format("issued at {:02}:{:02}, ", *daily / kHour, daily->count() / 60 % 60) : "",
      day ? fmt::format("for day {}, ", *day) : "", clock.name());
}

Seconds parse_time_of_day(std::string_view text) {
  std::match_results<std::string_view::const_iterator> parts;
  if (!std::regex_match(text.begin(), text.end(), parts,
                        std::regex("([01]?[0-9]|2[0-3])(?::([0-5][0-9])(?::00)?)?"))) {
    throw InputError("--daily {}: write a time of day from 00:00 to 23:59; --local gives its zone", text);
  }
  return kHour * std::stoi(parts[1]) + std::chrono::minutes{parts[2].matched ? std::stoi(parts[2]) : 0};
}

}  // namespace heliocast
