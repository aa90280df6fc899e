#include "heliocast/workflow/inputs.h"

#include <spdlog/spdlog.h>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"

namespace heliocast::workflow {

std::vector<data::Source> sources(const DataOptions& options) {
  if (options.period.from >= options.period.until) {
    throw InputError("--from must be earlier than --until");
  }
  if (options.site_list.empty()) {
    if (options.files.empty()) {
      throw InputError("no data: name one or more files, or give --sites LIST.csv");
    }
    return {{.files = options.files, .stated = options.stated}};
  }
  std::vector<data::Source> sites = data::read_site_list(options.site_list);
  for (data::Source& site : sites) {
    site.stated.fill_from(options.stated);
  }
  return sites;
}

std::vector<std::filesystem::path> input_paths(const DataOptions& options,
                                               const std::vector<data::Source>& sites,
                                               std::vector<std::filesystem::path> others) {
  others.push_back(options.site_list);
  for (const data::Source& site : sites) {
    others.insert(others.end(), site.files.begin(), site.files.end());
  }
  return others;
}

std::vector<data::Reading> read_sites(const DataOptions& options, const std::vector<data::Source>& sites,
                                      data::ReadOptions how) {
  how.trust_clock = options.trust_clock;
  std::vector<data::Reading> readings(sites.size());
  parallel_for(sites.size(),
               [&](std::size_t index) { readings[index] = data::read_site(sites[index], how); });
  for (const data::Reading& reading : readings) {
    const TimeSeries& series = reading.series;
    spdlog::info("{}: {} rows of {}, {} to {}", series.site.name, series.grid.size,
                 format_duration(series.grid.step), format_time(series.grid.start),
                 format_time(series.grid.end()));
    for (const std::string& note : reading.notes) {
      spdlog::info("{}: {}", series.site.name, note);
    }
  }
  return readings;
}

}  // namespace heliocast::workflow
