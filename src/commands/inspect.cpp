#include "heliocast/commands/inspect.h"

#include <nlohmann/json.hpp>

#include "commands/output/inspect_report.h"
#include "commands/output/run_facts.h"
#include "heliocast/core/error.h"
#include "heliocast/core/json.h"
#include "heliocast/core/output.h"
#include "heliocast/core/parallel.h"
#include "heliocast/quality/quality.h"
#include "heliocast/report/table.h"

namespace heliocast::commands {
namespace {

struct Inspection {
  Json json;
  std::string text;
  std::string problem;
};

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json period_json(Period period) {
  return {{"start", format_time(period.from)}, {"end", format_time(period.until)}};
}

Json columns_json(const io::Reading& reading) {
  Json columns = Json::array();
  for (const io::ColumnSummary& each : reading.summary.columns) {
    const Column& column = *reading.series.find(each.quantity);
    const quality::FaultCounts faults = quality::count_faults(column);
    columns.push_back({{"quantity", each.quantity},
                       {"header", each.header},
                       {"unit", text_or_null(each.unit)},
                       {"missing", io::count_missing(column)},
                       {"impossible", faults.impossible},
                       {"stuck", faults.stuck},
                       {"outage", faults.outage},
                       {"scale", faults.scale},
                       {"clock", faults.clock}});
  }
  return columns;
}

Json offset_json(const quality::ClockOffset& offset) {
  if (offset.days == 0) {
    return nullptr;
  }
  return {{"minutes", offset.minutes},
          {"uncertainty", offset.uncertainty},
          {"days", offset.days},
          {"summer_jump", offset.summer_jump ? Json(*offset.summer_jump) : Json()}};
}

Json reading_json(const io::Reading& reading) {
  const TimeSeries& series = reading.series;
  const io::ReadingSummary& summary = reading.summary;
  const Gaps gaps = find_gaps(series);
  const auto last = last_usable(series);
  return {{"site", series.site.name},
          {"format", summary.format},
          {"latitude", series.site.latitude},
          {"longitude", series.site.longitude},
          {"elevation", series.site.elevation},
          {"tz", text_or_null(summary.stamps.zone)},
          {"label", label_name(summary.stamps.label)},
          {"label_from", summary.label_source},
          {"file_step", format_duration(summary.stamps.step)},
          {"step", format_duration(series.grid.step)},
          {"start", format_time(series.grid.start)},
          {"end", format_time(series.grid.end())},
          {"intervals", series.grid.size},
          {"columns", columns_json(reading)},
          {"gaps",
           {{"count", gaps.count},
            {"intervals", gaps.intervals},
            {"longest", gaps.count > 0 ? period_json(gaps.longest) : Json()}}},
          {"clock_offset", offset_json(summary.offset)},
          {"last_usable", last ? period_json(*last) : Json()},
          {"weather", weather_json(reading)},
          {"notes", reading.notes},
          {"problem", text_or_null(summary.refusal)}};
}

io::Reading read_period(const io::SiteFiles& source, const io::DataOptions& options) {
  const io::ReadOptions how{
      .step = options.step.value_or(kHour),
      .observed_columns = {std::string(quantity::kCloudCover), std::string(quantity::kAerosolOpticalDepth)},
      .trust_clock = options.trust_clock,
      .describe_only = true,
      .period = options.period};
  io::Reading reading = io::read_site(source, how);
  try {
    io::read_weather(reading, source, how);
  } catch (const InputError& error) {
    reading.summary.refusal = reading.summary.refusal.empty() ? error.what() : reading.summary.refusal;
  }
  reading.notes.insert(reading.notes.end(), reading.warnings.begin(), reading.warnings.end());
  TimeSeries& series = reading.series;
  const std::size_t first = series.grid.rows_before(options.period.from);
  const std::size_t end = series.grid.rows_before(options.period.until);
  if (first == end) {
    throw InputError("{}: has no rows between --from and --until; it runs from {} to {}", series.site.name,
                     format_time(series.grid.start), format_time(series.grid.end()));
  }
  series = series.slice(static_cast<std::ptrdiff_t>(first), end - first);
  return reading;
}

Inspection inspect_site(const io::SiteFiles& source, const InspectOptions& options) {
  try {
    const io::Reading reading = read_period(source, options.data);
    return {options.json ? reading_json(reading) : Json(),
            options.json ? "" : describe_reading(reading) + weather_text(reading), reading.summary.refusal};
  } catch (const InputError& error) {
    if (options.data.site_list.empty()) {
      throw;
    }
    return {{{"site", source.name}, {"problem", error.what()}},
            fmt::format("Site         {}\nProblem      {}\n", report::printable(source.name),
                        report::printable(error.what())),
            error.what()};
  }
}

}  // namespace

void inspect(const InspectOptions& options) {
  const std::vector<io::SiteFiles> sites = io::sources(options.data);
  std::vector<Inspection> inspections(sites.size());
  parallel_for(sites.size(),
               [&](std::size_t index) { inspections[index] = inspect_site(sites[index], options); });
  Json json = Json::array();
  std::string text;
  for (const Inspection& each : inspections) {
    json.push_back(each.json);
    text += (text.empty() ? "" : "\n") + each.text;
  }
  write_output("-", options.json ? json_text({{"sites", json}}) : text);
  for (const Inspection& each : inspections) {
    if (!each.problem.empty()) {
      throw InputError("{}", each.problem);
    }
  }
}

}  // namespace heliocast::commands
