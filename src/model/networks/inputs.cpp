#include "heliocast/model/networks/inputs.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace heliocast::model {
namespace {

constexpr std::int64_t kLeadCodes = 4;

/// How far off each lead's target is, on scales from one step to the whole horizon.
std::vector<std::array<float, kLeadCodes>> lead_codes(std::size_t leads) {
  std::vector<std::array<float, kLeadCodes>> codes(leads);
  for (std::size_t lead = 0; lead < leads; ++lead) {
    const auto steps = static_cast<float>(lead);
    codes[lead] = {lead == 0 ? 2.0F : 0.0F, 2 * std::exp(-steps / 2), 2 * std::exp(-steps / 6),
                   2 * steps / leads - 1};
  }
  return codes;
}

}  // namespace

InputWidths::InputWidths(const dataset::InputLayout& layout, std::size_t leads)
    : history(std::ssize(layout.history)),
      context(std::ssize(layout.context) + static_cast<std::int64_t>(layout.sensors)),
      weather(static_cast<std::int64_t>(dataset::weather_width(layout))),
      ahead(std::ssize(layout.ahead) + weather + (leads == 1 ? 0 : kLeadCodes)) {}

void write_history(const dataset::Batch& batch, std::int64_t kernel, float* out) {
  const std::vector<dataset::Input>& inputs = batch.windows->layout.history;
  const std::size_t width = inputs.size();
  const std::size_t rows = batch.windows->window;
  std::vector<float> padded((rows + kernel - 1) * width);
  for (std::size_t window = 0; window < batch.history.size(); ++window) {
    float* values = kernel == 1 ? out : &padded[(kernel - 1) / 2 * width];
    std::copy_n(batch.history[window], rows * width, values);
    for (std::size_t column = 0; column < width; ++column) {
      for (std::size_t row = 0; batch.present[window][inputs[column].sensor] == 0 && row < rows; ++row) {
        values[row * width + column] = 0;
      }
    }
    for (std::size_t row = 0; kernel > 1 && row < rows; ++row) {
      std::copy_n(&padded[row * width], kernel * width, out + row * kernel * width);
    }
    out += rows * kernel * width;
  }
}

void write_recent(const dataset::Batch& batch, std::size_t rows, float* out) {
  const std::vector<dataset::Input>& inputs = batch.windows->layout.history;
  for (std::size_t window = 0; window < batch.history.size(); ++window) {
    const float* values = batch.history[window] + (batch.windows->window - rows) * inputs.size();
    for (std::size_t row = 0; row < rows; ++row) {
      for (const dataset::Input& input : inputs) {
        *out++ = *values++ * batch.present[window][input.sensor];
      }
    }
  }
}

void write_context(const dataset::Batch& batch, float* out) {
  for (std::size_t window = 0; window < batch.history.size(); ++window) {
    out = std::ranges::copy(batch.context[window], out).out;
    out = std::ranges::copy(batch.present[window].subspan(1), out).out;
  }
}

void write_ahead(const dataset::Batch& batch, float* out) {
  const auto codes = lead_codes(batch.windows->leads);
  for (std::size_t pair = 0; pair < batch.pairs.size(); ++pair) {
    out = std::ranges::copy(batch.ahead[pair], out).out;
    out = std::ranges::copy(batch.weather[batch.weather_row(pair)], out).out;
    if (codes.size() > 1) {
      out = std::ranges::copy(codes[batch.pairs[pair].lead - 1], out).out;
    }
  }
}

}  // namespace heliocast::model
