#include "heliocast/workflow/fetch.h"

#include "heliocast/core/output.h"

namespace heliocast::workflow {

void fetch(const FetchOptions& options) {
  Output output(options.output);  // First, so that a path that cannot be written costs no download.
  output.write(data::download_history(options.request));
  output.commit();
}

}  // namespace heliocast::workflow
