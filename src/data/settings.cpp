#include "heliocast/data/settings.h"

#include <array>

#include "data/table.h"
#include "heliocast/core/error.h"
#include "heliocast/core/text.h"

namespace heliocast::data {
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

void ReadSettings::fill_from(const ReadSettings& other) {
  latitude = latitude ? latitude : other.latitude;
  longitude = longitude ? longitude : other.longitude;
  elevation = elevation ? elevation : other.elevation;
  zone = zone ? zone : other.zone;
  label = label ? label : other.label;
  headers.insert(other.headers.begin(), other.headers.end());
  units.insert(other.units.begin(), other.units.end());
}

}  // namespace heliocast::data
