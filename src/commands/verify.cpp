#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include <spdlog/spdlog.h>

#include "heliocast/io/filed_forecasts.h"

#include "commands/scoring/score_sheet.h"
#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/model/site_references.h"
#include "heliocast/report/sources.h"

namespace heliocast::commands {
namespace {

using io::FiledForecasts;
using io::ForecastArchive;

void note_doubts(ScoreSheet& sheet, const io::ForecastCounts& counts, const std::string& site,
                 const std::string& header) {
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
  if (counts.is_copy) {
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

/// Each forecaster's forecasts for a site. Empty, with a warning, if one of them has none.
std::vector<FiledForecasts> forecasts_at(ScoreSheet& sheet, std::span<ForecastArchive> archives,
                                         const io::Reading& site, const Schedule& schedule,
                                         bool trust_clock) {
  const TimeSeries& series = site.series;
  std::vector<FiledForecasts> all;
  for (ForecastArchive& archive : archives) {
    const std::string subject = series.site.name + (archives.size() > 1 ? ", " + archive.name() : "");
    std::vector<io::FiledRun> runs = archive.forecasts_for(site, schedule);
    const io::ForecastCounts counts(runs, series);
    if (!runs.empty()) {
      io::check_forecasts(runs, series, trust_clock);
      note_doubts(sheet, counts, subject, runs[0].file->header);
    }
    if (counts.possible == 0) {
      sheet.warn(subject + ": no forecast is for this site and the time of its observations.");
      return {};
    }
    all.emplace_back(archive.name(), std::move(runs), series);
  }
  return all;
}

void add_site(ScoreSheet& sheet, verify::Contest& contest, Period asked, const TimeSeries& series,
              std::span<const FiledForecasts> all, const std::vector<double>& levels) {
  const FiledForecasts& forecasts = all[0];
  // Where `--from` and `--until` are absent, the span of the forecasts stands in.

  const Period scored{asked.from == Time::min() ? forecasts.period().from : asked.from,
                      asked.until == Time::max() ? forecasts.period().until : asked.until};
  SiteScoring scoring(series, scored, forecasts.leads(), levels, sheet.has_report());
  scoring.contest = &contest;
  parallel_in_order(forecasts.stretches().size(), [&](std::size_t index) {
    ForecastBlock block = forecasts.block(forecasts.stretches()[index]);
    for (const FiledForecasts& other : all.subspan(1)) {
      block.forecasts.push_back(other.beside(block));
    }
    return scoring.take(std::move(block));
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

std::vector<ForecastArchive> open_archives(ScoreSheet& sheet, const VerifyOptions& options,
                                           std::span<const io::Reading> readings) {
  std::vector<ForecastArchive> archives;
  std::set<std::string> notes;
  for (const io::NamedFiles& forecaster : options.forecasts.forecasters) {
    model::refuse_reference_name(forecaster.name);
    const ForecastArchive& archive =
        archives.emplace_back(forecaster, options.forecasts.stated, options.data, readings);
    notes.insert(archive.notes().begin(), archive.notes().end());
    if (!archive.unfairness().empty()) {
      sheet.warn(archive.unfairness());
      sheet.withhold_skill();
    }
    if (archive.step() != archives[0].step()) {
      throw InputError("--forecast: '{}' is in steps of {} and '{}' of {}; give --step {} to compare them",
                       archives[0].name(), format_duration(archives[0].step()), archive.name(),
                       format_duration(archive.step()),
                       format_duration(std::max(archive.step(), archives[0].step())));
    }
  }
  for (const std::string& note : notes) {
    sheet.note(note);
  }
  if (archives.size() > 1) {
    sheet.note("Only the issue times and leads that every forecaster has are scored.");
  }
  return archives;
}

}  // namespace

bool verify_forecasts(const VerifyOptions& options) {
  const std::vector<io::SiteFiles> sites = io::sources(options.data);
  ScoreSheet sheet(options.scores, options.data.schedule,
                   io::input_paths(options.data, sites, options.forecasts.paths()));
  const Seconds step = options.data.step.value_or(kHour);
  std::vector<io::Reading> readings = io::read_sites(options.data, sites, {.step = step});
  std::vector<ForecastArchive> archives = open_archives(sheet, options, readings);
  if (archives[0].step() != step) {
    readings = read_finer(options.data, sites, archives[0].step());
  }
  std::vector<std::string> names(archives.size());
  std::ranges::transform(archives, names.begin(), &ForecastArchive::name);
  verify::Contest contest(names, options.data.schedule.day.has_value());
  for (std::size_t index = 0; index < sites.size(); ++index) {
    const io::Reading& site = readings[index];
    sheet.note_reading(site);
    const std::vector<FiledForecasts> forecasts =
        forecasts_at(sheet, archives, site, options.data.schedule_at(sites[index]), options.data.trust_clock);
    if (!forecasts.empty()) {
      add_site(sheet, contest, options.data.period, site.series, forecasts, archives[0].levels());
    }
  }
  report::Exhibits exhibits{.facts = {{"Forecasts", report::file_names(options.forecasts.paths())}}};
  report::add_sources(exhibits, io::input_paths(options.data, sites));
  return sheet.publish(std::move(exhibits), contest.result());
}

}  // namespace heliocast::commands
