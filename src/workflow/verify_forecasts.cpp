#include <algorithm>
#include <cmath>
#include <ranges>

#include <spdlog/spdlog.h>

#include "heliocast/core/error.h"
#include "workflow/forecast_archive.h"
#include "workflow/report_facts.h"
#include "workflow/score_sheet.h"

namespace heliocast::workflow {
namespace {

using data::ForecastRow;

/// Issues times leads, for one site: ten years of hourly issues with 240 leads are 21 million.
constexpr std::size_t kMaxCells = 50'000'000;
constexpr float kDaylight = 50;  // W/m²

/// The last row that ends before the forecast's first lead starts.
std::size_t issue_row(const Grid& grid, const ForecastRow& row) {
  return grid.rows_before(row.start) - row.lead;
}

/// Orders by issue and lead. Two files that disagree about one forecast are refused.
void sort_by_issue(std::vector<Filed>& forecasts) {
  const auto key = [](const Filed& filed) { return std::pair{filed.row->issue, filed.row->lead}; };
  std::ranges::stable_sort(forecasts, {}, key);
  const auto clash = std::ranges::adjacent_find(forecasts, [&](const Filed& a, const Filed& b) {
    return key(a) == key(b) && a.row->ghi != b.row->ghi;
  });
  if (clash != forecasts.end()) {
    throw InputError("{} and {}: give different forecasts for {} at lead {}; verify them separately",
                     clash[0].path->string(), clash[1].path->string(), format_time(clash->row->start),
                     clash->row->lead);
  }
}

/// Of two issues within one step, the later stands.
Hindcast arrange(std::span<const Filed> forecasts, const TimeSeries& series, std::size_t leads,
                 const std::vector<double>& levels) {
  Hindcast hindcast{.site = series.site, .grid = series.grid, .forecasts = {{"model", leads, {}, levels}}};
  ForecastSet& set = hindcast.forecasts[0];
  for (const auto& [row, path, file] : forecasts) {
    if (const std::size_t issue = issue_row(series.grid, *row);
        hindcast.issues.empty() || issue != hindcast.issues.back()) {
      hindcast.issues.push_back(issue);
      if (hindcast.issues.size() * leads > kMaxCells) {
        throw InputError(
            "{}: issue times by leads exceed the limit of {} for a site; narrow them with --from and --until",
            path->string(), kMaxCells);
      }
      set.ghi.resize(hindcast.issues.size() * leads, kMissing);
      set.quantiles.resize(set.ghi.size() * levels.size(), kMissing);
    }
    const std::size_t index = set.at(hindcast.issues.size() - 1, row->lead);
    set.ghi[index] = row->ghi;
    std::ranges::copy(row->quantiles,
                      set.quantiles.begin() + static_cast<std::ptrdiff_t>(index * levels.size()));
  }
  return hindcast;
}

/// Refuses a wrong unit or clock, and leaves out values that stand for "no forecast".
void check_values(std::vector<Filed>& forecasts, const TimeSeries& series, bool trust_clock,
                  ScoreSheet& sheet) {
  std::vector<const ForecastRow*> rows(forecasts.size());
  std::ranges::transform(forecasts, rows.begin(), &Filed::row);
  data::check_forecasts(rows, *forecasts[0].file, series, trust_clock);
  const auto is_missing = [](const Filed& filed) { return !data::is_possible(*filed.row); };
  // Leaving out the hardest hours would flatter the rest.
  std::size_t by_day = 0;
  std::size_t missing_by_day = 0;
  for (const Filed& filed : forecasts) {
    if (series.ghi().truth(series.grid.rows_before(filed.row->start)) > kDaylight) {
      ++by_day;
      missing_by_day += is_missing(filed) ? 1 : 0;
    }
  }
  std::erase_if(forecasts, is_missing);
  if (missing_by_day > 0) {
    sheet.warn(
        fmt::format("{}: {} of {} forecasts in daylight are blank or impossible values, such as 9999, and "
                    "count as missing.",
                    series.site.name, missing_by_day, by_day));
  }
  if (100 * missing_by_day > by_day) {
    sheet.refuse_gate(
        "over 1% of the forecasts in daylight are missing, and they may be the hardest; fill them in, or "
        "leave them out with --from and --until");
  }
  const auto is_copy = [&](const Filed& filed) {
    return !(std::abs(filed.row->ghi - series.ghi().values[series.grid.rows_before(filed.row->start)]) >
             0.01);
  };
  if (forecasts.size() >= series.grid.rows_in(kDay) && std::ranges::all_of(forecasts, is_copy)) {
    sheet.warn(
        fmt::format("{}: the column '{}' equals the observations, so it seems to be no forecast; choose "
                    "another with --forecast-column ghi=HEADER.",
                    series.site.name, forecasts[0].file->header));
    sheet.refuse_gate("the forecasts are a copy of the observations");
  }
}

/// `--from` and `--until`, or where they are absent, the span of the forecasts.
Period scored_period(Period asked, std::span<const Filed> forecasts, Seconds step) {
  const auto [first, last] =
      std::ranges::minmax(forecasts, {}, [](const Filed& filed) { return filed.row->start; });
  return {asked.from == Time::min() ? first.row->start : asked.from,
          asked.until == Time::max() ? last.row->start + step : asked.until};
}

void note_issues_within_intervals(ScoreSheet& sheet, const TimeSeries& series,
                                  std::span<const Filed> forecasts) {
  const auto within = [&](const Filed& filed) {
    return (filed.row->issue - series.grid.start) % series.grid.step != Seconds{0};
  };
  if (const auto count = std::ranges::count_if(forecasts, within)) {
    sheet.note(
        fmt::format("{}: {} forecasts were issued within an interval. The references know all of that "
                    "interval, which favours them.",
                    series.site.name, count));
  }
}

void add_site(ScoreSheet& sheet, const DataOptions& options, const TimeSeries& series,
              std::vector<Filed> forecasts, const std::vector<double>& levels) {
  if (!forecasts.empty()) {
    check_values(forecasts, series, options.trust_clock, sheet);
  }
  if (forecasts.empty()) {
    sheet.warn(series.site.name + ": no forecast is for this site and the time of its observations.");
    return;
  }
  sort_by_issue(forecasts);
  const std::size_t leads =
      std::ranges::max(forecasts, {}, [](const Filed& filed) { return filed.row->lead; }).row->lead;
  // The grid must hold every issue, and every lead of each.
  const TimeSeries padded = series.slice(-static_cast<std::ptrdiff_t>(leads), series.grid.size + 2 * leads);
  note_issues_within_intervals(sheet, series, forecasts);
  sheet.add(arrange(forecasts, padded, leads, levels), series,
            scored_period(options.period, forecasts, series.grid.step));
}

/// The observations again, at the forecasts' finer step.
std::vector<data::Reading> read_finer(const DataOptions& options, const std::vector<data::Source>& sites,
                                      Seconds step) {
  for (const std::filesystem::path& path : input_paths(options, sites)) {
    if (path != options.site_list && !is_regular_file(path)) {
      throw InputError("{0}: cannot be read again in the forecasts' steps of {1}; give --step {1}",
                       path.string(), format_duration(step));
    }
  }
  spdlog::info("scoring in the forecasts' own steps of {}", format_duration(step));
  return read_sites(options, sites, {.step = step});
}

}  // namespace

bool verify_forecasts(const VerifyOptions& options) {
  const std::vector<data::Source> sites = sources(options.data);
  ScoreSheet sheet(options.scores, input_paths(options.data, sites, options.forecast_files));
  const Seconds step = options.data.step.value_or(kHour);
  std::vector<data::Reading> readings = read_sites(options.data, sites, {.step = step});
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
  for (const data::Reading& site : readings) {
    add_site(sheet, options.data, site.series, archive.forecasts_for(site), archive.levels());
  }
  report::Exhibits exhibits{.facts = {{"Forecasts", file_names(options.forecast_files)}}};
  add_sources(exhibits, input_paths(options.data, sites));
  return sheet.publish(std::move(exhibits));
}

}  // namespace heliocast::workflow
