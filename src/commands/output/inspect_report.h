#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heliocast/io/reader.h"

namespace heliocast::commands {

/// The stretches in which GHI is missing.
struct Gaps {
  std::size_t count = 0;
  std::size_t intervals = 0;
  Period longest{Time{}, Time{}};
};

Gaps find_gaps(const TimeSeries& series);

/// The last interval whose GHI a forecast may read.
std::optional<Period> last_usable(const TimeSeries& series);

/// For a terminal, with a chart of the mean day against the clear sky.
std::string describe_reading(const io::Reading& reading);

}  // namespace heliocast::commands
