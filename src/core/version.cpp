#include "heliocast/core/version.h"

namespace heliocast {

std::string_view version() { return HELIOCAST_VERSION; }

}  // namespace heliocast
