#include "heliocast/core/label.h"

#include <array>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"

namespace heliocast {
namespace {

constexpr std::array<std::string_view, 3> kLabelNames{"start", "end", "instant"};

}  // namespace

std::string_view label_name(Label label) { return kLabelNames.at(static_cast<std::size_t>(label)); }

Label parse_label(std::string_view text) {
  for (const Label label : {Label::kStart, Label::kEnd, Label::kInstant}) {
    if (lower_case(trim(text)) == label_name(label)) {
      return label;
    }
  }
  throw InputError("{} is no label; write start, end or instant", shown(text));
}

}  // namespace heliocast
