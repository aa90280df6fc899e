#include "commands/output/site_status.h"

#include <algorithm>

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/json.h"
#include "heliocast/report/table.h"

namespace heliocast::commands {
namespace {

constexpr Seconds kStale = 6 * kHour;

double hours(Seconds duration) {
  return std::round(100 * std::chrono::duration<double>(duration) / kHour) / 100;
}

void log_site(const SiteStatus& status, spdlog::level::level_enum details, bool live) {
  const std::string site = report::printable(status.site);
  for (const std::string& note : status.notes) {
    spdlog::log(details, "{}: {}", site, note);
  }
  // An old fault in a long log does not touch a live forecast, and cron would mail it every hour.
  for (const std::string& warning : status.warnings) {
    spdlog::log(live ? details : spdlog::level::warn, "{}: {}", site, warning);
  }
  if (!status.read_ahead.empty()) {
    spdlog::log(details, "{}: the model read {} past the issue time", site,
                fmt::join(status.read_ahead, ", "));
  }
  if (live && status.last_reading && status.issue_time) {
    spdlog::log(details, "{}: issued at {}; the last usable interval ended at {}, {} hours ago", site,
                format_time(*status.issue_time), format_time(*status.last_reading),
                hours(now() - *status.last_reading));
  }
  for (const auto& [name, start] : status.newest_runs) {
    spdlog::log(details, "{}: the newest run of '{}' started at {}", site, report::printable(name),
                format_time(start));
  }
  if (const std::string shares = model::describe_bases(status.by_basis); !shares.empty()) {
    spdlog::log(details, "{}: of the forecasts in daylight, {}", site, shares);
  }
  for (const std::string& caution : status.cautions) {
    spdlog::warn("{}: {}", site, caution);
  }
  if (!status.missing_inputs.empty()) {
    spdlog::warn("{}: forecast{} without {}, which {} missing or far outside the training range", site,
                 live ? "" : " some windows", fmt::join(status.missing_inputs, ", "),
                 status.missing_inputs.size() == 1 ? "is" : "are");
  }
  if (!status.problem.empty()) {
    spdlog::warn("{}: {}: {}", site,
                 status.source.empty()      ? "no forecast"
                 : status.source == "model" ? "needs a look"
                                            : "fell back to " + status.source,
                 status.problem);
  }
}

}  // namespace

void SiteStatus::add_problem(const std::string& text) {
  problem += (problem.empty() || text.empty() ? "" : "; ") + text;
}

void SiteStatus::take(const io::Reading& reading, bool is_known) {
  place = reading.series.site;
  place_is_assumed = reading.summary.place_is_assumed;
  notes = reading.notes;
  warnings = reading.warnings;
  if (!is_known) {
    notes.emplace_back(
        "the model was not trained at this place, so it uses the mean clear sky and climate of its own "
        "sites");
  }
}

void SiteStatus::take(const model::ForecastSummary& forecast) {
  site = forecast.site;
  source = forecast.source;
  issue_time = forecast.last_issue;
  last_reading = forecast.last_reading;
  std::ranges::transform(forecast.missing_inputs, std::back_inserter(missing_inputs),
                         &model::MissingInput::name);
  read_ahead = forecast.read_ahead;
  by_basis = forecast.by_basis;
  newest_runs = forecast.newest_runs;
  problem = problem.empty() ? forecast.problem : problem;
}

void log_statuses(std::span<const SiteStatus> statuses, bool live, bool from_last_reading) {
  const bool fleet = statuses.size() > 1;
  std::vector<Time> issues;
  for (const SiteStatus& status : statuses) {
    log_site(status, fleet ? spdlog::level::debug : spdlog::level::info, live);
    if (status.issue_time) {
      issues.push_back(*status.issue_time);
    }
  }
  const Time stale = now() - kStale;
  if (const auto old = std::ranges::count_if(issues, [&](Time issue) { return issue < stale; });
      old > 0 && from_last_reading) {
    spdlog::warn(
        "the data{} ends more than {} ago, and the forecast starts there; --issue now forecasts from the "
        "present",
        fleet ? fmt::format(" of {} sites", old) : "", format_duration(kStale));
  }
  if (fleet && !issues.empty()) {
    const auto [oldest, newest] = std::ranges::minmax(issues);
    spdlog::info("{} of {} sites have a model forecast; their latest issue times run from {} to {}",
                 std::ranges::count(statuses, "model", &SiteStatus::source), statuses.size(),
                 format_time(oldest), format_time(newest));
  }
}

std::string status_json(std::span<const SiteStatus> statuses) {
  const auto text = [](const std::string& value) { return value.empty() ? Json() : Json(value); };
  const auto time = [](std::optional<Time> value) { return value ? Json(format_time(*value)) : Json(); };
  const Time written = now();
  Json sites = Json::array();
  for (const SiteStatus& status : statuses) {
    const auto age = [&](std::optional<Time> at) {
      return at && status.last_reading ? Json(hours(*at - *status.last_reading)) : Json();
    };
    Json sources = Json::object();
    for (std::size_t basis = 0; basis < kBasisNames.size(); ++basis) {
      if (const std::size_t count = status.by_basis.at(basis)) {
        sources[basis == 0 && status.newest_runs.empty() ? std::string_view(status.source)
                                                         : kBasisNames.at(basis)] = count;
      }
    }
    Json runs = Json::object();
    for (const auto& [name, start] : status.newest_runs) {
      runs[name] = format_time(start);
    }
    sites.push_back({{"site", status.site},
                     {"source", text(status.source)},
                     {"latitude", status.place ? Json(status.place->latitude) : Json()},
                     {"longitude", status.place ? Json(status.place->longitude) : Json()},
                     {"place_assumed", status.place_is_assumed},
                     {"issue_time", time(status.issue_time)},
                     {"last_reading", time(status.last_reading)},
                     {"age_hours", age(written)},
                     {"age_at_issue_hours", age(status.issue_time)},
                     {"daylight_rows", sources},
                     {"newest_runs", runs},
                     {"missing_inputs", status.missing_inputs},
                     {"problem", text(status.problem)}});
  }
  return json_text({{"written", format_time(written)}, {"sites", sites}});
}

}  // namespace heliocast::commands
