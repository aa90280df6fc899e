#include "report/assets.h"

#include <map>

namespace heliocast::report {

std::string_view asset(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kAssets{
#include "report_assets.inc"
  };
  return kAssets.at(name);
}

}  // namespace heliocast::report
