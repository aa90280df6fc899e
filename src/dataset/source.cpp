#include "heliocast/dataset/source.h"

#include <algorithm>
#include <utility>

#include "heliocast/core/time_series.h"

namespace heliocast::dataset {

RowSource::RowSource(std::vector<float> values, std::size_t rows_in_advance)
    : values_(std::move(values)), rows_in_advance_(std::min(rows_in_advance, values_.size())) {}

void RowSource::read(std::size_t issue, std::size_t first_row, std::span<float> out) const {
  const std::size_t known_end = std::min(issue + rows_in_advance_ + 1, values_.size());
  for (std::size_t index = 0; index < out.size(); ++index) {
    out[index] = first_row + index < known_end ? values_[first_row + index] : kMissing;
  }
}

void SameHourSource::read(std::size_t issue, std::size_t first_row, std::span<float> out) const {
  std::size_t back = 0;
  for (std::size_t row = first_row; row < first_row + out.size(); ++row) {
    while (row > issue + back) {
      back += rows_a_day_;
    }
    out[row - first_row] = row >= back ? values_[row - back] : kMissing;
  }
}

}  // namespace heliocast::dataset
