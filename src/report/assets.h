#pragma once

#include <string_view>

namespace heliocast::report {

/// The text of a file in assets/.
std::string_view asset(std::string_view name);

}  // namespace heliocast::report
