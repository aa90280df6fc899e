#include "heliocast/training_commands/fetch.h"

#include <spdlog/spdlog.h>

#include "heliocast/commands/output_checks.h"
#include "heliocast/core/error.h"
#include "heliocast/core/output.h"

namespace heliocast::commands {

void fetch(const FetchOptions& options) {
  const bool has_period = options.request.period.from != Time::min();
  if (!has_period && !options.weather_model) {
    throw InputError("--from is required, unless --runs asks for a weather model's latest run");
  }
  // The output comes first, so that a path that cannot be written costs no download.
  check_output(options.output, options.weather_model ? OutputKind::kWeatherRuns : OutputKind::kDownload, {});
  output_format(options.output, {"csv"});
  Output output(options.output);
  fetch::Request request = options.request;
  if (output.is_file() && has_period) {
    request.resume_folder = options.output.string() + ".heliocast-resume";
  }
  try {
    if (!options.weather_model) {
      output.write(fetch::download_history(options.service, request));
      output.commit();
      std::error_code absent;
      remove_all(request.resume_folder, absent);
    } else if (has_period) {
      fetch::add_archived_runs(*options.weather_model, options.archive, request, {options.output, output});
    } else {
      fetch::add_latest_run(*options.weather_model, request, {options.output, output});
    }
  } catch (const std::exception&) {
    if (exists(request.resume_folder)) {
      spdlog::warn("the finished {} are kept in {}, and the same command goes on from them",
                   options.weather_model ? "requests" : "years", request.resume_folder.string());
    }
    throw;
  }
}

}  // namespace heliocast::commands
