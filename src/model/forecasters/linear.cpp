#include "heliocast/model/forecasters/linear.h"

#include <numeric>

namespace heliocast::model {

Linear::Linear(const Arrays& arrays, const dataset::WindowSet& windows) : Tabular(windows) {
  for (std::size_t group = 0; group <= lead_group(windows.leads); ++group) {
    groups_.push_back(expect(arrays, group_name(group), {static_cast<std::int64_t>(width() + 1)}).values);
  }
}

void Linear::add_outputs(std::size_t group, const float* rows, std::span<float> outputs) const {
  const std::vector<float>& coefficients = groups_[group];
  for (float& output : outputs) {
    output += std::inner_product(rows, rows + width(), coefficients.begin(), coefficients.back());
    rows += width();
  }
}

}  // namespace heliocast::model
