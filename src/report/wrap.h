#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heliocast::report {

/// printable(), with `�` for what is not UTF-8 or is a control character beyond ASCII. XML accepts the rest.
std::string well_formed(std::string_view text);
/// How many columns of a terminal `text` takes. East Asian characters take two.
std::size_t columns_of(std::string_view text);
/// Well-formed lines of at most `width` columns, broken at spaces where there are any.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);

}  // namespace heliocast::report
