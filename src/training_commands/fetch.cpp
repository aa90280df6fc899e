#include "heliocast/training_commands/fetch.h"

#include <spdlog/spdlog.h>

#include "heliocast/commands/output_checks.h"
#include "heliocast/core/output.h"

namespace heliocast::commands {

void fetch(const FetchOptions& options) {
  // The output comes first, so that a path that cannot be written costs no download.
  check_output(options.output, OutputKind::kDownload, {});
  output_format(options.output, {"csv"});
  Output output(options.output);
  fetch::HistoryRequest request = options.request;
  if (output.is_file()) {
    request.resume_folder = options.output.string() + ".heliocast-resume";
  }
  try {
    output.write(fetch::download_history(request));
  } catch (const std::exception&) {
    if (exists(request.resume_folder)) {
      spdlog::warn("the finished years are kept in {}, and the same command goes on from them",
                   request.resume_folder.string());
    }
    throw;
  }
  output.commit();
  std::error_code absent;
  remove_all(request.resume_folder, absent);
}

}  // namespace heliocast::commands
