#pragma once

#include <string_view>

namespace heliocast {

std::string_view version();

}  // namespace heliocast
