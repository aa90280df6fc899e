#include "heliocast/io/settings.h"
#include "heliocast/io/text.h"

namespace heliocast::io {
void ReadSettings::fill_from(const ReadSettings& other) {
  latitude = latitude ? latitude : other.latitude;
  longitude = longitude ? longitude : other.longitude;
  elevation = elevation ? elevation : other.elevation;
  zone = zone ? zone : other.zone;
  label = label ? label : other.label;
  headers.insert(other.headers.begin(), other.headers.end());
  units.insert(other.units.begin(), other.units.end());
}

std::string SiteFiles::site_name() const {
  return name.empty() && !files.empty() ? plain_name(files[0]) : name;
}

}  // namespace heliocast::io
