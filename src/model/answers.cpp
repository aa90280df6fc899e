#include "model/answers.h"

#include <cmath>

#include "heliocast/dataset/catalogue.h"

namespace heliocast::model {

ForecastBlock block_of(const dataset::Frame& frame, ForecastAnswer answer) {
  std::vector<float> readings(frame.size());
  for (std::size_t row = 0; row < readings.size(); ++row) {
    readings[row] = frame.series.observed().input(row);
  }
  return {frame.series.site,
          frame.series.grid,
          std::move(readings),
          frame.sun.zenith,
          frame.target->clear_sky(frame),
          std::move(answer.issues),
          std::move(answer.sets)};
}

std::string absent_input(const dataset::InputLayout& layout, const dataset::Frame& frame) {
  for (const dataset::Input& input : layout.history) {
    if (input.sensor > 0) {
      continue;
    }
    const std::vector<float> values = dataset::compute(input.name, frame);
    bool wanted = false;
    bool found = false;
    for (std::size_t row = 0; row < values.size() && !found; ++row) {
      wanted = wanted || (!frame.dark(row) && !std::isnan(frame.observed[row]));
      found = frame.sun.zenith[row] < physics::kDaytimeZenith && !std::isnan(values[row]);
    }
    if (wanted && !found) {
      return dataset::missing_input_message(frame.series, input.name);
    }
  }
  return {};
}

std::optional<Time> last_reading_end(const TimeSeries& series, Time until) {
  const std::ptrdiff_t last = dataset::last_reading(series, series.grid.rows_before(until));
  return last < 0 ? std::nullopt : std::optional(series.grid.time(last + 1));
}

}  // namespace heliocast::model
