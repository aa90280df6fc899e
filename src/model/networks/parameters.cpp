#include "heliocast/model/networks/parameters.h"

#include <functional>
#include <numeric>

namespace heliocast::model {

Array Initialiser::draw(const Shape& shape, std::mt19937_64& random) const {
  std::normal_distribution<double> bell;
  std::uniform_real_distribution<double> flat(-1, 1);
  Array array{shape, std::vector<float>(
                         std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies()))};
  for (float& drawn : array.values) {
    drawn = static_cast<float>(value + spread * (normal ? bell(random) : flat(random)));
  }
  return array;
}

}  // namespace heliocast::model
