#include <algorithm>
#include <cmath>
#include <ranges>

#include <spdlog/spdlog.h>

#include "commands/scoring/filed_forecasts.h"
#include "commands/scoring/forecast_archive.h"
#include "commands/scoring/score_sheet.h"
#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/report/sources.h"

namespace heliocast::commands {
namespace {

using io::FiledRun;
using io::ForecastRow;

/// What a site's forecasts hold, beside its observations.
struct ForecastCounts {
  ForecastCounts(std::span<const FiledRun> runs, const TimeSeries& series) {
    constexpr float kDaylight = 50;  // W/m²
    io::for_each_row(runs, [&](const ForecastRow& row) {
      const std::size_t at = series.grid.rows_before(row.start);
      const bool is_day = series.observed().truth(at) > kDaylight;
      possible += row.is_possible() ? 1 : 0;
      by_day += is_day ? 1 : 0;
      missing_by_day += is_day && !row.is_possible() ? 1 : 0;
      differing += row.is_possible() && std::abs(row.value - series.observed().values[at]) > 0.01 ? 1 : 0;
    });
    for (const auto& [file, run] : runs) {
      issued_within += (run.issue - series.grid.start) % series.grid.step != Seconds{0} ? run.count : 0;
    }
  }

  std::size_t possible = 0;
  std::size_t by_day = 0;
  std::size_t missing_by_day = 0;
  std::size_t differing = 0;      ///< Forecasts that differ from their observation.
  std::size_t issued_within = 0;  ///< Forecasts issued inside an interval, and not at its end.
};

void note_doubts(ScoreSheet& sheet, const ForecastCounts& counts, const TimeSeries& series,
                 const std::string& header) {
  const std::string& site = series.site.name;
  if (counts.missing_by_day > 0) {
    sheet.warn(
        fmt::format("{}: {} of {} forecasts in daylight are blank or impossible values, such as 9999, and "
                    "count as missing.",
                    site, counts.missing_by_day, counts.by_day));
  }
  if (100 * counts.missing_by_day > counts.by_day) {
    sheet.refuse_gate(
        "over 1% of the forecasts in daylight are missing, and they may be the hardest; fill them in, or "
        "leave them out with --from and --until");
  }
  if (counts.possible >= series.grid.rows_in(kDay) && counts.differing == 0) {
    sheet.warn(
        fmt::format("{}: the column '{}' equals the observations, so it seems to be no forecast; choose "
                    "another with --forecast-column ghi=HEADER.",
                    site, header));
    sheet.refuse_gate("the forecasts are a copy of the observations");
  }
  if (counts.issued_within > 0) {
    sheet.note(
        fmt::format("{}: {} forecasts were issued within an interval. The references know all of that "
                    "interval, which favours them.",
                    site, counts.issued_within));
  }
}

void add_site(ScoreSheet& sheet, const io::DataOptions& options, const TimeSeries& series,
              std::vector<FiledRun> runs, const std::vector<double>& levels) {
  const ForecastCounts counts(runs, series);
  if (!runs.empty()) {
    io::check_forecasts(runs, series, options.trust_clock);
    note_doubts(sheet, counts, series, runs[0].file->header);
  }
  if (counts.possible == 0) {
    sheet.warn(series.site.name + ": no forecast is for this site and the time of its observations.");
    return;
  }
  const FiledForecasts forecasts(std::move(runs), series);
  // Where `--from` and `--until` are absent, the span of the forecasts stands in.
  const Period asked = options.period;
  const Period scored{asked.from == Time::min() ? forecasts.period().from : asked.from,
                      asked.until == Time::max() ? forecasts.period().until : asked.until};
  SiteScoring scoring(series, scored, forecasts.leads(), levels, sheet.has_report());
  parallel_in_order(forecasts.stretches().size(), [&](std::size_t index) {
    return scoring.take(forecasts.block(forecasts.stretches()[index]));
  });
  sheet.add(scoring, {});
}

/// The observations again, at the forecasts' finer step.
std::vector<io::Reading> read_finer(const io::DataOptions& options, const std::vector<io::SiteFiles>& sites,
                                    Seconds step) {
  for (const std::filesystem::path& path : io::input_paths(options, sites)) {
    if (path != options.site_list && !is_regular_file(path)) {
      throw InputError("{0}: cannot be read again in the forecasts' steps of {1}; give --step {1}",
                       path.string(), format_duration(step));
    }
  }
  spdlog::info("scoring in the forecasts' own steps of {}", format_duration(step));
  return io::read_sites(options, sites, {.step = step});
}

}  // namespace

bool verify_forecasts(const VerifyOptions& options) {
  const std::vector<io::SiteFiles> sites = io::sources(options.data);
  ScoreSheet sheet(options.scores, options.data.schedule,
                   io::input_paths(options.data, sites, options.forecast_files));
  const Seconds step = options.data.step.value_or(kHour);
  std::vector<io::Reading> readings = io::read_sites(options.data, sites, {.step = step});
  Archive archive(options, readings);
  for (const std::string& note : archive.notes()) {
    sheet.note(note);
  }
  if (!archive.unfairness().empty()) {
    sheet.warn(archive.unfairness());
    sheet.withhold_skill();
  }
  if (archive.step() != step) {
    readings = read_finer(options.data, sites, archive.step());
  }
  for (std::size_t index = 0; index < sites.size(); ++index) {
    const io::Reading& site = readings[index];
    sheet.note_reading(site);
    add_site(sheet, options.data, site.series,
             archive.forecasts_for(site, options.data.schedule_at(sites[index])), archive.levels());
  }
  report::Exhibits exhibits{.facts = {{"Forecasts", report::file_names(options.forecast_files)}}};
  report::add_sources(exhibits, io::input_paths(options.data, sites));
  return sheet.publish(std::move(exhibits));
}

}  // namespace heliocast::commands
