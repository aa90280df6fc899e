#pragma once

#include "heliocast/core/json.h"

namespace heliocast {

/// An array of `convert(item)`. The caller includes the full json.hpp.
template <typename Items, typename Convert>
auto json_list(const Items& items, Convert convert) {
  auto list = decltype(convert(*items.begin()))::array();
  for (const auto& item : items) {
    list.push_back(convert(item));
  }
  return list;
}

}  // namespace heliocast
