#include "heliocast/fetch/request.h"

#include <algorithm>

#include "heliocast/core/error.h"

namespace heliocast::fetch {

Period Request::days() const {
  const Period whole{floor<std::chrono::days>(period.from),
                     floor<std::chrono::days>(std::min(period.until - Seconds{1}, now())) + kDay};
  if (period.from >= period.until || whole.from >= whole.until) {
    throw InputError("--from must be in the past, and earlier than --until");
  }
  return whole;
}

}  // namespace heliocast::fetch
