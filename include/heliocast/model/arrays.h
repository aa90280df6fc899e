#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace heliocast::model {

using Shape = std::vector<std::int64_t>;

struct Array {
  Shape shape;
  std::vector<float> values;  ///< Row-major, as many as the shape holds.
};

/// What a learner stores, by name.
using Arrays = std::map<std::string, Array>;

inline constexpr std::int64_t kAnySize = -1;

/// Throws InputError unless `name` is there with this shape.
const Array& expect(const Arrays& arrays, const std::string& name, const Shape& shape);

/// The arrays that lie `share` of the way from `start` to `end`, which have the same names and shapes.
Arrays interpolate(const Arrays& start, Arrays end, double share);

/// Puts `from` into `to`, each name behind `folder` and a slash.
void put_under(Arrays& to, std::string_view folder, const Arrays& from);
/// The reverse of put_under(): the arrays in `folder`, with that prefix removed from their names.
Arrays take_under(const Arrays& from, std::string_view folder);

}  // namespace heliocast::model
