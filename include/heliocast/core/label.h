#pragma once

#include <string_view>

namespace heliocast {

/// Which point of its interval a timestamp marks. An instant is a sample, taken as the interval's middle.
enum class Label { kStart, kEnd, kInstant };

std::string_view label_name(Label label);
/// `start`, `end` or `instant`, in any letter case. Throws InputError.
Label parse_label(std::string_view text);

}  // namespace heliocast
