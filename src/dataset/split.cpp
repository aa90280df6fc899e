#include "heliocast/dataset/split.h"

#include <algorithm>
#include <cmath>

namespace heliocast::dataset {
namespace {

constexpr double kBlockDays = 4;  // About as long as a weather system lasts.
// If there would be fewer validation blocks than this, they are shortened, but never below one day, so that
// each holds daylight.
constexpr double kFewBlocks = 6;

/// Whether row `index` of `count` is in a validation block. The rows are cut into equal cycles, and the
/// middle `fraction` of each cycle is a block.
bool in_block(double index, double count, double rows_a_day, double fraction) {
  const double days = count * fraction / rows_a_day;
  const double cycles = std::max(1.0, std::floor(days / std::clamp(days / kFewBlocks, 1.0, kBlockDays)));
  const double phase = std::fmod((index + 0.5) * cycles / count, 1.0);
  return std::abs(phase - 0.5) < fraction / 2;
}

}  // namespace

std::vector<Role> split_rows(const TimeSeries& series, Period period, const SplitOptions& options) {
  const Column& ghi = series.observed();
  std::vector<std::size_t> rows;
  for (std::size_t row = series.grid.rows_before(period.from); row < series.grid.rows_before(period.until);
       ++row) {
    if (!std::isnan(ghi.values[row])) {
      rows.push_back(row);
    }
  }
  const auto count = static_cast<double>(rows.size());
  const double before_test = std::round(count * (1 - options.test));
  const double before_validation = std::round(count * (1 - options.test - options.validation));
  const auto rows_a_day = static_cast<double>(series.grid.rows_in(kDay));
  std::vector<Role> roles(series.grid.size, Role::kNone);
  double index = 0;
  for (const std::size_t row : rows) {
    const bool validates =
        options.blocks ? in_block(index, before_test, rows_a_day, options.validation / (1 - options.test))
                       : index >= before_validation;
    roles[row] = index >= before_test ? Role::kTest : validates ? Role::kValidation : Role::kTraining;
    ++index;
  }
  return roles;
}

}  // namespace heliocast::dataset
