#pragma once

#include <string_view>

namespace heliocast {

/// What a stamp marks.
enum class Label { kStart, kEnd, kInstant };

std::string_view label_name(Label label);
/// `start`, `end` or `instant`, in any letter case. Throws InputError.
Label parse_label(std::string_view text);

}  // namespace heliocast
