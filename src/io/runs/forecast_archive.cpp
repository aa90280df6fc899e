#include "heliocast/io/forecast_archive.h"

#include <algorithm>
#include <numeric>

#include <spdlog/spdlog.h>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"

namespace heliocast::io {
namespace {

/// The shortest step that every site's observations can be averaged to.
Seconds finest_step(std::span<const Reading> sites) {
  Seconds::rep step = 1;
  for (const Reading& site : sites) {
    step = std::lcm(step, site.summary.stamps.step.count());
  }
  return Seconds{step};
}

void log_file(const ForecastFile& file, const std::filesystem::path& path, spdlog::level::level_enum level) {
  spdlog::log(level, "{}: {} forecasts, from the column '{}'", path.string(), file.values.size() / file.width,
              file.header);
  for (const std::string& note : file.notes) {
    spdlog::log(level, "{}: {}", path.string(), note);
  }
}

}  // namespace

void ForecastOptions::add(std::span<const std::string> words) {
  NamedFiles given = named_files(words, "--forecast");
  given.name = given.name.empty() ? "model" : given.name;
  if (const auto same = std::ranges::find(forecasters, given.name, &NamedFiles::name);
      same != forecasters.end()) {
    same->files.insert(same->files.end(), given.files.begin(), given.files.end());
  } else {
    forecasters.push_back(std::move(given));
  }
}

std::vector<std::filesystem::path> ForecastOptions::paths() const {
  std::vector<std::filesystem::path> all;
  for (const NamedFiles& forecaster : forecasters) {
    all.insert(all.end(), forecaster.files.begin(), forecaster.files.end());
  }
  return all;
}

ForecastArchive::ForecastArchive(NamedFiles forecaster, ReadSettings stated, const DataOptions& data,
                                 std::span<const Reading> sites)
    : forecaster_(std::move(forecaster)),
      stated_(std::move(stated)),
      data_(data),
      sites_(sites.size()),
      step_(sites[0].series.grid.step) {
  const Files& files = read(sites[0], data_.step ? std::nullopt : std::optional(finest_step(sites)));
  for (std::size_t index = 0; index < files.size(); ++index) {
    const std::filesystem::path& path = forecaster_.files[index];
    // An archive may have thousands of files, so only the first is described.
    log_file(files[index], path, index == 0 ? spdlog::level::info : spdlog::level::debug);
    if (files[index].levels != files[0].levels) {
      throw InputError("{}: has other quantiles than {}; verify them separately", path.string(),
                       forecaster_.files[0].string());
    }
  }
  check_averaging(files);
  if (!std::ranges::all_of(files, &ForecastFile::has_issues)) {
    notes_.push_back(fmt::format(
        "Forecasts with no issue time or lead count as lead 1, against references that look {} ahead.",
        format_duration(step_)));
  }
}

/// An hour's mean of four forecasts, each issued a quarter of an hour ahead, has seen most of that hour, and
/// would show a skill of 50%. With issue times, only the forecasts of one issue are averaged.
void ForecastArchive::check_averaging(const Files& files) {
  const auto file = std::ranges::find_if(
      files, [](const ForecastFile& one) { return one.own_step < one.step && !one.has_issues; });
  if (file == files.end()) {
    return;
  }
  const std::string caveat = fmt::format(
      "{}: has forecasts in steps of {} and no issue times, so their mean over {} is fair only if they were "
      "all issued before that interval",
      forecaster_.files[file - files.begin()].string(), format_duration(file->own_step),
      format_duration(step_));
  if (!data_.step) {
    throw InputError("{}; if so, give --step {}, and otherwise score this file on observations that fine",
                     caveat, format_duration(step_));
  }
  unfairness_ = caveat + ". So no skill is given; a column issue_time would settle it.";
}

const ForecastArchive::Files& ForecastArchive::read(const Reading& site, std::optional<Seconds> finest) {
  const ReadSettings& clock = site.settings;
  Files& files =
      by_clock_[{clock.zone, clock.label, clock.headers.contains("dmy"), clock.headers.contains("mdy")}];
  if (files.empty()) {
    const std::vector<std::filesystem::path>& paths = forecaster_.files;
    files.resize(paths.size());
    files[0] = read_forecast_file(paths[0], {step_, stated_, clock, finest});
    step_ = files[0].step;
    parallel_for(paths.size() - 1, [&](std::size_t index) {
      files[index + 1] = read_forecast_file(paths[index + 1], {step_, stated_, clock});
    });
  }
  return files;
}

std::vector<FiledRun> ForecastArchive::forecasts_for(const Reading& site, const Schedule& schedule) {
  const Grid& grid = site.series.grid;
  const Period wanted{std::max(data_.period.from, grid.start), std::min(data_.period.until, grid.end())};
  std::vector<FiledRun> found;
  for (const ForecastFile& file : read(site)) {
    for (const ForecastRun& run : runs_of(file, site.series.site.name)) {
      if ((run.start - grid.start) % grid.step != Seconds{0}) {
        throw InputError(
            "{}: forecasts an interval from {}, but the observations' intervals of {} start at {}; check "
            "--step, --forecast-tz and --forecast-label",
            file.stamps.source, format_time(run.start), format_duration(grid.step), format_time(grid.start));
      }
      const Grid intervals{run.start, grid.step, run.count};
      const Grid middles{run.start + grid.step / 2, grid.step, run.count};
      const Time issue = grid.floor(run.issue);
      const Period day = schedule.wanted_of(issue, grid.step);
      const std::uint32_t first = std::max(intervals.rows_before(wanted.from), middles.rows_before(day.from));
      const std::uint32_t end = std::min(intervals.rows_before(wanted.until), middles.rows_before(day.until));
      if (first < end && schedule.has_issue(issue, grid.step)) {
        found.push_back({&file,
                         {run.issue, intervals.time(first), run.site, run.first_lead + first, end - first,
                          run.first_row + first}});
      }
    }
  }
  return found;
}

/// Without a site list, observations are named after a file, so one site's forecasts match by any name.
std::span<const ForecastRun> ForecastArchive::runs_of(const ForecastFile& file,
                                                      const std::string& site) const {
  if (file.sites.size() == 1 && sites_ == 1 && (file.sites[0].empty() || data_.site_list.empty())) {
    return file.runs;
  }
  if (file.sites.back().empty()) {
    throw InputError(
        "{}: does not say which site each forecast is for; add a column 'site', or name it with "
        "--forecast-column site=HEADER",
        file.stamps.source);
  }
  const auto runs = std::ranges::equal_range(
      file.runs, site, {},
      [&](const ForecastRun& run) -> const std::string& { return file.sites[run.site]; });
  if (runs.empty() && data_.site_list.empty()) {
    throw InputError("{}: holds several sites, such as '{}'; name the observations' site in a --sites list",
                     file.stamps.source, file.sites[0]);
  }
  return {runs.begin(), runs.end()};
}

}  // namespace heliocast::io
