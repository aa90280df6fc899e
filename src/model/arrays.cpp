#include "heliocast/model/arrays.h"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "heliocast/core/error.h"

namespace heliocast::model {

const Array& expect(const Arrays& arrays, const std::string& name, const Shape& shape) {
  const auto found = arrays.find(name);
  if (found == arrays.end()) {
    throw InputError("the array '{}' is missing", name);
  }
  const auto fits = [](std::int64_t wanted, std::int64_t size) {
    return wanted == kAnySize || wanted == size;
  };
  if (!std::ranges::equal(shape, found->second.shape, fits)) {
    throw InputError("the array '{}' has shape {}, where the config gives {}", name, found->second.shape,
                     shape);
  }
  return found->second;
}

Arrays interpolate(const Arrays& start, Arrays end, double share) {
  for (auto& [name, array] : end) {
    std::ranges::transform(
        expect(start, name, array.shape).values, array.values, array.values.begin(),
        [&](float from, float to) { return std::lerp(from, to, static_cast<float>(share)); });
  }
  return end;
}

void put_under(Arrays& to, std::string_view folder, const Arrays& from) {
  for (const auto& [name, array] : from) {
    to[fmt::format("{}/{}", folder, name)] = array;
  }
}

Arrays take_under(const Arrays& from, std::string_view folder) {
  const std::string prefix = fmt::format("{}/", folder);
  Arrays taken;
  for (auto entry = from.lower_bound(prefix); entry != from.end() && entry->first.starts_with(prefix);
       ++entry) {
    taken[entry->first.substr(prefix.size())] = entry->second;
  }
  return taken;
}

}  // namespace heliocast::model
