#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <tuple>

#include <spdlog/spdlog.h>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/data/forecast_file.h"
#include "workflow/report_facts.h"
#include "workflow/score_sheet.h"

namespace heliocast::workflow {
namespace {

using data::ForecastFile;
using data::ForecastRow;

/// The references need a season of earlier observations to be a fair opponent.
constexpr Seconds kLeastFit = 90 * kDay;
/// Issues times leads, for one site: ten years of hourly issues with 240 leads are 21 million.
constexpr std::size_t kMaxCells = 50'000'000;

struct Filed {
  const ForecastRow* row;
  const std::filesystem::path* path;
};

/// Whether the file can be read in steps of this length, and has forecasts only that far apart.
bool has_step(const std::filesystem::path& path, const data::ForecastFileOptions& options) {
  try {
    const std::vector<ForecastRow> rows = data::read_forecast_file(path, options).rows;
    return std::ranges::adjacent_find(rows, [&](const ForecastRow& a, const ForecastRow& b) {
             return b.start - a.start == options.step;
           }) != rows.end();
  } catch (const InputError&) {
    return false;  // Its steps are longer, or it has a fault that the real reading will report.
  }
}

/// An hour's mean of four forecasts, each issued a quarter of an hour ahead, has seen most of that hour, and
/// would show a skill of 50%. So forecasts that could be scored as they are, are averaged only on request.
void require_step_if_finer(const VerifyOptions& options, const data::Reading& site) {
  const std::filesystem::path& path = options.forecast_files[0];
  for (const int minutes : {1, 5, 10, 15, 20, 30}) {
    const Seconds step = std::chrono::minutes(minutes);
    if (!options.data.step && step >= site.account.stamps.step && is_regular_file(path) &&
        has_step(path, {step, options.stated, site.settings})) {
      throw InputError(
          "{0}: holds forecasts in steps of {1}; give --step {1} to score them as they are, or --step 1h for "
          "their hourly "
          "means, which is fair only if they were all issued before the hour",
          path.string(), format_duration(step));
    }
  }
}

/// The forecast files, read once for each clock that the sites' observations use.
class Archive {
 public:
  Archive(const VerifyOptions& options, std::size_t sites) : options_(options), sites_(sites) {}

  /// The levels of the files that were last asked for.
  [[nodiscard]] const std::vector<double>& levels() const { return levels_; }

  /// The site's forecasts for intervals that its observations and the options' period cover.
  std::vector<Filed> forecasts_for(const data::Reading& site) {
    const Grid& grid = site.series.grid;
    const std::vector<ForecastFile>& files = read(site);
    levels_ = files[0].levels;
    std::vector<Filed> found;
    for (std::size_t index = 0; index < files.size(); ++index) {
      const std::filesystem::path& path = options_.forecast_files[index];
      if (files[index].levels != levels_) {
        throw InputError("{}: has other quantiles than {}; verify them separately", path.string(),
                         options_.forecast_files[0].string());
      }
      for (const ForecastRow& row : rows_of(files[index], path, site.series.site.name)) {
        if ((row.start - grid.start) % grid.step != Seconds{0}) {
          throw InputError(
              "{}: forecasts an interval from {}, but the observations' intervals of {} start at {}; check "
              "--step, --forecast-tz and --forecast-label",
              path.string(), format_time(row.start), format_duration(grid.step), format_time(grid.start));
        }
        if (options_.data.period.contains(row.start) && Period{grid.start, grid.end()}.contains(row.start)) {
          found.push_back({&row, &path});
        }
      }
    }
    return found;
  }

 private:
  const std::vector<ForecastFile>& read(const data::Reading& site) {
    const data::ReadSettings& clock = site.settings;
    std::vector<ForecastFile>& files =
        by_clock_[{clock.zone, clock.label, clock.headers.contains("dmy"), clock.headers.contains("mdy")}];
    if (files.empty()) {
      require_step_if_finer(options_, site);
      files.resize(options_.forecast_files.size());
      parallel_for(files.size(), [&](std::size_t index) {
        files[index] = data::read_forecast_file(options_.forecast_files[index],
                                                {site.series.grid.step, options_.stated, clock});
      });
      log(files);
    }
    return files;
  }

  void log(const std::vector<ForecastFile>& files) const {
    for (std::size_t index = 0; index < files.size(); ++index) {
      const auto level =
          index == 0 ? spdlog::level::info : spdlog::level::debug;  // An archive has thousands.
      const std::string name = options_.forecast_files[index].string();
      spdlog::log(level, "{}: {} forecasts, from the column '{}'", name, files[index].rows.size(),
                  files[index].header);
      for (const std::string& note : files[index].notes) {
        spdlog::log(level, "{}: {}", name, note);
      }
    }
  }

  /// Without a site list, observations are named after a file, so one site's forecasts match by any name.
  [[nodiscard]] std::span<const ForecastRow> rows_of(const ForecastFile& file,
                                                     const std::filesystem::path& path,
                                                     const std::string& site) const {
    const std::string& first = file.rows.front().site;
    if (first == file.rows.back().site && sites_ == 1 && (first.empty() || options_.data.site_list.empty())) {
      return file.rows;
    }
    if (file.rows.back().site.empty()) {
      throw InputError(
          "{}: does not say which site each forecast is for; add a column 'site', or name it with "
          "--forecast-column site=HEADER",
          path.string());
    }
    const auto rows = std::ranges::equal_range(file.rows, site, {}, &ForecastRow::site);
    if (rows.empty() && options_.data.site_list.empty()) {
      throw InputError("{}: holds several sites, such as '{}'; name the observations' site in a --sites list",
                       path.string(), first);
    }
    return {rows.begin(), rows.end()};
  }

  const VerifyOptions& options_;
  std::size_t sites_;
  std::map<std::tuple<std::optional<std::string>, std::optional<data::Label>, bool, bool>,
           std::vector<ForecastFile>>
      by_clock_;
  std::vector<double> levels_;
};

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

void add_site(ScoreSheet& sheet, const TimeSeries& series, std::vector<Filed> forecasts,
              const std::vector<double>& levels) {
  sort_by_issue(forecasts);
  const std::size_t leads =
      std::ranges::max(forecasts, {}, [](const Filed& filed) { return filed.row->lead; }).row->lead;
  const Time first =
      std::ranges::min(forecasts, {}, [](const Filed& filed) { return filed.row->start; }).row->start;
  // The grid must hold every issue, and every lead of each.
  const TimeSeries padded = series.slice(-static_cast<std::ptrdiff_t>(leads), series.grid.size + 2 * leads);
  Hindcast hindcast = arrange(forecasts, padded, leads, levels);
  model::add_references(hindcast, padded, fitting_period(series, first, sheet), levels);
  sheet.add(std::move(hindcast));
}

}  // namespace

bool verify_forecasts(const VerifyOptions& options) {
  const std::vector<data::Source> sites = sources(options.data);
  ScoreSheet sheet(options.scores, input_paths(options.data, sites, options.forecast_files));
  Archive archive(options, sites.size());
  for (const data::Reading& site :
       read_sites(options.data, sites, {.step = options.data.step.value_or(kHour)})) {
    std::vector<Filed> forecasts = archive.forecasts_for(site);
    if (forecasts.empty()) {
      const std::string problem =
          site.series.site.name + ": no forecast is for this site and the time of its observations.";
      spdlog::warn(problem);
      sheet.note(problem);
    } else {
      add_site(sheet, site.series, std::move(forecasts), archive.levels());
    }
  }
  report::Exhibits exhibits{.facts = {{"Forecasts", file_names(options.forecast_files)}}};
  add_sources(exhibits, input_paths(options.data, sites));
  return sheet.publish(std::move(exhibits));
}

}  // namespace heliocast::workflow
