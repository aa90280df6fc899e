#pragma once

#include <string>

namespace heliocast {

struct Site {
  std::string name;
  double latitude = 0;   ///< Degrees north.
  double longitude = 0;  ///< Degrees east.
  double elevation = 0;  ///< Metres.
};

}  // namespace heliocast
