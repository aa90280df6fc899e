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

/// The references need a season of earlier observations to be a fair opponent.
constexpr Seconds kLeastFit = 90 * kDay;
/// Issues times leads, for one site: ten years of hourly issues with 240 leads are 21 million.
constexpr std::size_t kMaxCells = 50'000'000;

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
  Hindcast hindcast{.site = series.site,
                    .grid = series.grid,
                    .forecasts = {{"model", leads, {}, levels}},
                    .trained = {Time{}, Time{}}};
  ForecastSet& set = hindcast.forecasts[0];
  for (const auto& [row, path] : forecasts) {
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

/// The rows for the references' constants, which it notes on the sheet.
Period fitting_period(const TimeSeries& series, Time first_forecast, ScoreSheet& sheet) {
  const Grid& grid = series.grid;
  const std::size_t earlier =
      std::ranges::count_if(std::views::iota(std::size_t{0}, grid.rows_before(first_forecast)),
                            [&](std::size_t row) { return std::isfinite(series.ghi().truth(row)); });
  const bool enough = earlier >= grid.rows_in(kLeastFit);
  const Period period{grid.start, enough ? first_forecast : grid.end()};
  sheet.note(fmt::format("{}: the references were fitted on the observations from {} until {}{}.",
                         series.site.name, format_time(period.from), format_time(period.until),
                         enough ? ", before the forecasts"
                                : ". That includes the scored rows, as under 90 days come before them, and "
                                  "favours the references"));
  return period;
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

void add_site(ScoreSheet& sheet, const TimeSeries& series, std::vector<Filed> forecasts,
              const std::vector<double>& levels) {
  if (forecasts.empty()) {
    sheet.note(series.site.name + ": no forecast is for this site and the time of its observations.");
    return;
  }
  sort_by_issue(forecasts);
  const std::size_t leads =
      std::ranges::max(forecasts, {}, [](const Filed& filed) { return filed.row->lead; }).row->lead;
  const Time first =
      std::ranges::min(forecasts, {}, [](const Filed& filed) { return filed.row->start; }).row->start;
  // The grid must hold every issue, and every lead of each.
  const TimeSeries padded = series.slice(-static_cast<std::ptrdiff_t>(leads), series.grid.size + 2 * leads);
  Hindcast hindcast = arrange(forecasts, padded, leads, levels);
  model::add_references(hindcast, padded, fitting_period(series, first, sheet), levels);
  note_issues_within_intervals(sheet, series, forecasts);
  sheet.add(std::move(hindcast));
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
  if (archive.step() != step) {
    readings = read_finer(options.data, sites, archive.step());
  }
  for (const data::Reading& site : readings) {
    add_site(sheet, site.series, archive.forecasts_for(site), archive.levels());
  }
  report::Exhibits exhibits{.facts = {{"Forecasts", file_names(options.forecast_files)}}};
  add_sources(exhibits, input_paths(options.data, sites));
  return sheet.publish(std::move(exhibits));
}

}  // namespace heliocast::workflow
