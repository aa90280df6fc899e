#include "heliocast/io/sites.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>
#include <algorithm>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"

namespace heliocast::io {

namespace {

/// An option only fills the list's empty cells. If it disagrees with the list, this warns, or throws if there
/// is no empty cell and the option would have no effect.
template <typename Value>
void check_against_list(const DataOptions& options, const std::vector<SiteFiles>& sites,
                        std::string_view option, std::optional<Value> ReadSettings::* setting) {
  const std::optional<Value>& given = options.stated.*setting;
  const auto disagrees = [&](const SiteFiles& site) {
    return given && site.stated.*setting && site.stated.*setting != given;
  };
  const auto first = std::ranges::find_if(sites, disagrees);
  if (first == sites.end()) {
    return;
  }
  if (std::ranges::all_of(sites, [&](const SiteFiles& site) { return (site.stated.*setting).has_value(); })) {
    throw InputError(
        "{0}: disagrees with {1}, which gives another value for the site '{2}'; correct the list, or leave "
        "{0} out",
        option, options.site_list.string(), first->name);
  }
  spdlog::warn("{} fills only the empty cells of {}; {} of its sites, such as '{}', keep their own value",
               option, options.site_list.string(), std::ranges::count_if(sites, disagrees), first->name);
}

}  // namespace

Schedule DataOptions::schedule_at(const SiteFiles& site) const {
  return {schedule.daily, schedule.day, site.local.value_or(schedule.clock)};
}

std::vector<SiteFiles> sources(const DataOptions& options, bool weather_suffices) {
  if (options.period.from >= options.period.until) {
    throw InputError("--from must be earlier than --until");
  }
  if (const WeatherSettings& stated = options.weather_stated;
      options.site_list.empty() && options.weather.empty() &&
      (stated.delay || stated.table != ReadSettings{})) {
    throw InputError(
        "options such as --weather-delay describe the runs, and none are given; name them with --weather");
  }
  if (options.site_list.empty()) {
    if (options.files.empty() && (options.weather.empty() || !weather_suffices)) {
      throw InputError("no data: name one or more files{}, or give --sites LIST.csv",
                       options.weather.empty() ? "" : " of measurements before --weather");
    }
    return {{.files = options.files,
             .stated = options.stated,
             .weather = options.weather,
             .weather_stated = options.weather_stated}};
  }
  std::vector<SiteFiles> sites = read_site_list(options.site_list);
  check_against_list(options, sites, "--lat", &ReadSettings::latitude);
  check_against_list(options, sites, "--lon", &ReadSettings::longitude);
  check_against_list(options, sites, "--elevation", &ReadSettings::elevation);
  check_against_list(options, sites, "--tz", &ReadSettings::zone);
  check_against_list(options, sites, "--label", &ReadSettings::label);
  if (!options.weather.empty() &&
      std::ranges::none_of(sites, [](const SiteFiles& site) { return site.weather.empty(); })) {
    throw InputError(
        "--weather: {} already names every site's runs; correct the list, or leave --weather out",
        options.site_list.string());
  }
  for (SiteFiles& site : sites) {
    site.stated.fill_from(options.stated);
    site.weather = site.weather.empty() ? options.weather : site.weather;
    site.weather_stated = options.weather_stated;
  }
  return sites;
}

std::vector<std::filesystem::path> input_paths(const DataOptions& options,
                                               const std::vector<SiteFiles>& sites,
                                               std::vector<std::filesystem::path> others) {
  others.push_back(options.site_list);
  for (const SiteFiles& site : sites) {
    others.insert(others.end(), site.files.begin(), site.files.end());
    for (const WeatherFiles& weather : site.weather) {
      others.insert(others.end(), weather.files.begin(), weather.files.end());
    }
  }
  return others;
}

std::vector<Reading> read_sites(const DataOptions& options, const std::vector<SiteFiles>& sites,
                                ReadOptions how) {
  how.trust_clock = options.trust_clock;
  how.period = options.period;
  std::vector<Reading> readings(sites.size());
  parallel_for(sites.size(), [&](std::size_t index) {
    readings[index] = read_site(sites[index], how);
    read_weather(readings[index], sites[index], how);
  });
  for (const Reading& reading : readings) {
    const TimeSeries& series = reading.series;
    spdlog::info("{}: {} rows of {}, {} to {}", series.site.name, series.grid.size,
                 format_duration(series.grid.step), format_time(series.grid.start),
                 format_time(series.grid.end()));
    for (const auto& model : series.weather) {
      spdlog::info("{}: {} runs of '{}', with {}", series.site.name, model->issues().size(), model->name,
                   fmt::join(model->variables, ", "));
    }
    for (const std::string& note : reading.notes) {
      spdlog::info("{}: {}", series.site.name, note);
    }
    for (const std::string& warning : reading.warnings) {
      spdlog::warn("{}: {}", series.site.name, warning);
    }
  }
  return readings;
}

}  // namespace heliocast::io
