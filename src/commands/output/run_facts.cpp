#include "commands/output/run_facts.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/json_list.h"
#include "heliocast/dataset/run_index.h"
#include "heliocast/physics/sun.h"
#include "heliocast/report/table.h"

namespace heliocast::commands {
namespace {

constexpr std::array kLeads{1 * kHour, 6 * kHour, 24 * kHour, 48 * kHour};

/// How well the runs serve the series' measured daytime rows at one lead.
struct Coverage {
  Seconds lead;
  double share = 0;
  double bias = 0;  ///< Of the newest run's GHI, in W/m², as is `rmse`.
  double rmse = 0;
};

struct RunFacts {
  RunFacts(const WeatherRuns& runs, const TimeSeries& series) : issues(runs.issues()) {
    std::vector<Seconds> gaps;
    for (std::size_t index = 1; index < issues.size(); ++index) {
      gaps.push_back(issues[index] - issues[index - 1]);
    }
    std::ranges::sort(gaps);
    usual_gap = gaps.empty() ? Seconds{0} : gaps[gaps.size() / 2];
    longest_gap = gaps.empty() ? Seconds{0} : gaps.back();
    for (const WeatherRun& run : runs.runs) {
      first_lead = std::min(first_lead, run.start + runs.step - run.issue);
      last_lead = std::max(last_lead, runs.end_of(run) - run.issue);
    }
    const dataset::RunIndex index(&runs, series.grid);
    const std::vector<float> zenith = physics::sun_geometry(series.site, series.grid).zenith;
    for (const Seconds lead : kLeads) {
      const std::size_t rows_ahead = std::max<std::size_t>(series.grid.rows_in(lead), 1);
      double wanted = 0;
      double covered = 0;
      Coverage sums{lead};
      for (std::size_t row = rows_ahead; row < series.grid.size; ++row) {
        if (const float truth = series.ghi().truth(row);
            zenith[row] < physics::kDaytimeZenith && !std::isnan(truth)) {
          const auto* entry = index.newest(row - rows_ahead, static_cast<std::ptrdiff_t>(row));
          const double error = entry == nullptr ? 0 : runs.has_ghi() ? entry->values[0] - truth : NAN;
          ++wanted;
          covered += entry != nullptr ? 1 : 0;
          sums.bias += error;
          sums.rmse += error * error;
        }
      }
      coverage.push_back({lead, covered / wanted, sums.bias / covered, std::sqrt(sums.rmse / covered)});
    }
  }

  std::vector<Time> issues;
  Seconds usual_gap;
  Seconds longest_gap;
  Seconds first_lead = Seconds::max();  ///< From a run's start to the end of an interval, as is `last_lead`.
  Seconds last_lead = Seconds::min();
  std::vector<Coverage> coverage;
};

double in_hours(Seconds duration) { return duration / (1.0 * kHour); }

}  // namespace

Json weather_json(const io::Reading& reading) {
  return json_list(reading.weather, [&](const io::WeatherSummary& summary) {
    const RunFacts facts(*reading.series.find_weather(summary.name), reading.series);
    return Json{{"name", summary.name},
                {"files", summary.files},
                {"runs", facts.issues.size()},
                {"first_issue", format_time(facts.issues.front())},
                {"last_issue", format_time(facts.issues.back())},
                {"usual_gap_hours", in_hours(facts.usual_gap)},
                {"longest_gap_hours", in_hours(facts.longest_gap)},
                {"first_lead_hours", in_hours(facts.first_lead)},
                {"last_lead_hours", in_hours(facts.last_lead)},
                {"file_step", format_duration(summary.step)},
                {"label", label_name(*summary.settings.table.label)},
                {"delay", format_duration(*summary.settings.delay)},
                {"members", summary.members},
                {"columns", json_list(summary.columns,
                                      [&](const io::ColumnSummary& column) {
                                        return Json{
                                            {"quantity", column.quantity},
                                            {"header", column.header},
                                            {"unit", column.unit.empty() ? Json() : Json(column.unit)},
                                            {"accumulated", summary.settings.accumulated.at(column.header)}};
                                      })},
                {"coverage", json_list(facts.coverage, [](const Coverage& one) {
                   return Json{{"lead_hours", in_hours(one.lead)},
                               {"share", one.share},
                               {"bias", one.bias},
                               {"rmse", one.rmse}};
                 })}};
  });
}

std::string weather_text(const io::Reading& reading) {
  std::string text;
  const auto line = [&](std::string_view name, std::string_view value) {
    text += fmt::format("{:<13}{}\n", name, report::printable(value));
  };
  for (const io::WeatherSummary& summary : reading.weather) {
    const RunFacts facts(*reading.series.find_weather(summary.name), reading.series);
    text += '\n';
    line("Weather",
         fmt::format("{}: {} run(s) in {} file(s){}", summary.name, facts.issues.size(), summary.files,
                     summary.members > 1 ? fmt::format(", with {} members", summary.members) : ""));
    line("Issued", facts.issues.size() == 1
                       ? format_time(facts.issues[0])
                       : fmt::format("{} to {}, usually {:g} h apart and at most {:g} h",
                                     format_time(facts.issues.front()), format_time(facts.issues.back()),
                                     in_hours(facts.usual_gap), in_hours(facts.longest_gap)));
    line("Arrival", fmt::format("{} after the start, unless the file says when",
                                format_duration(*summary.settings.delay)));
    line("Leads", fmt::format("{:g} to {:g} h after the start, in steps of {} with the label {}",
                              in_hours(facts.first_lead), in_hours(facts.last_lead),
                              format_duration(summary.step), label_name(*summary.settings.table.label)));
    std::vector<std::string> variables;
    for (const io::ColumnSummary& column : summary.columns) {
      const std::string origin = column.header.empty()              ? "derived"
                                 : column.header == column.quantity ? ""
                                                                    : column.header;
      std::vector<std::string> details{origin,
                                       summary.settings.accumulated.at(column.header) ? "accumulated" : ""};
      std::erase(details, "");
      variables.push_back(details.empty()
                              ? column.quantity
                              : fmt::format("{} [{}]", column.quantity, fmt::join(details, ", ")));
    }
    line("Variables", fmt::to_string(fmt::join(variables, ", ")));
    report::Table table{"Measured daytime intervals that have a run, and its error in W/m²",
                        {{"forecast lead"}, {"covered %"}, {"bias"}, {"RMSE"}}};
    for (const Coverage& one : facts.coverage) {
      table.rows.push_back({fmt::format("{:g} h", in_hours(one.lead)), report::fixed(100 * one.share, 1),
                            report::fixed(one.bias, 1), report::fixed(one.rmse, 1)});
    }
    text += report::to_terminal(table);
  }
  return text;
}

}  // namespace heliocast::commands
