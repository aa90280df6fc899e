#include "heliocast/model/forecasters/tabular.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "heliocast/dataset/catalogue.h"

namespace heliocast::model {
namespace {

using dataset::Batch;

constexpr std::array<std::size_t, 2> kChangeSpans{1, 3};  // Rows over which each input's change is taken.
constexpr std::size_t kMaxLags = 24;
constexpr std::size_t kBlock = 64;  // Rows that are scored together, and stay in L1.

std::vector<std::size_t> levels_of(const std::vector<dataset::Input>& inputs) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < inputs.size(); ++column) {
    if (dataset::is_level(inputs[column].name)) {
      columns.push_back(column);
    }
  }
  return columns;
}

}  // namespace

RowMaker::RowMaker(const dataset::WindowSet& windows)
    : ahead_levels_(levels_of(windows.layout.ahead)),
      context_levels_(levels_of(windows.layout.context)),
      lags_(std::min(windows.window, kMaxLags) - 1) {
  const dataset::InputLayout& layout = windows.layout;
  std::size_t weather = 0;
  for (const dataset::WeatherInputs& inputs : layout.weather) {
    for (const std::size_t column : dataset::RunSource::kLevelColumns) {
      weather_levels_.push_back(weather + column);
    }
    weather += dataset::RunSource::width(inputs);
  }
  width_ = 2 + weather + weather_levels_.size() + layout.ahead.size() + layout.context.size() +
           layout.sensors + ahead_levels_.size() + context_levels_.size() +
           layout.history.size() * (1 + kChangeSpans.size()) + lags_;
}

void RowMaker::fill(const Batch& batch, std::size_t pair, std::span<const float> present, float* out) const {
  *out++ = static_cast<float>(batch.pairs[pair].lead);
  const std::span ahead = batch.ahead[pair];
  for (std::size_t column = 0; column < ahead.size(); ++column) {
    *out++ = ahead[column] * present[batch.windows->layout.ahead[column].sensor];
  }
  out = std::ranges::copy(batch.weather[batch.weather_row(pair)], out).out;
  out = std::ranges::copy(batch.context[batch.window_of[pair]], out).out;
  out = std::ranges::copy(present.subspan(1), out).out;
  fill_history(batch, pair, present, fill_alternatives(batch, pair, out));
}

/// Writes the forecast's starting point, and then, for each clear-sky index among the inputs, the output that
/// would be right if that index persisted. Trees cannot form such differences themselves.
float* RowMaker::fill_alternatives(const Batch& batch, std::size_t pair, float* out) const {
  const dataset::InputLayout& layout = batch.windows->layout;
  const auto unscaled = [](float score, const dataset::Input& input) {
    return input.mean + score * input.deviation;
  };
  const std::size_t window = batch.window_of[pair];
  const float gain = batch.target(pair).gain / batch.target(pair).scale;
  const float start = gain * batch.starting_index(pair);
  *out++ = start;
  for (const std::size_t column : ahead_levels_) {
    *out++ = unscaled(batch.ahead[pair][column], layout.ahead[column]) - start;
  }
  for (const std::size_t column : context_levels_) {
    *out++ = gain * unscaled(batch.context[window][column], layout.context[column]) - start;
  }
  for (const std::size_t column : weather_levels_) {
    *out++ = batch.weather[batch.weather_row(pair)][column] / dataset::RunSource::kIndexGain +
             gain * dataset::kTypicalIndex - start;
  }
  return out;
}

/// Each input's last value and recent changes, and the first input's lags.
void RowMaker::fill_history(const Batch& batch, std::size_t pair, std::span<const float> present,
                            float* out) const {
  const std::vector<dataset::Input>& inputs = batch.windows->layout.history;
  const float* latest = batch.history[batch.window_of[pair]] + (batch.windows->window - 1) * inputs.size();
  const auto earlier = [&](std::size_t lag) { return latest - lag * inputs.size(); };
  // Hours ahead, a run leaves the window nothing to add but a way to tell the training days apart.
  constexpr float kLeastWeight = 0.28F;
  if (batch.starting_points[pair].history_weight < kLeastWeight) {
    std::fill_n(out, inputs.size() * (1 + kChangeSpans.size()) + lags_, 0.0F);
    return;
  }
  for (std::size_t column = 0; column < inputs.size(); ++column) {
    const float kept = present[inputs[column].sensor];
    *out++ = latest[column] * kept;
    for (const std::size_t span : kChangeSpans) {
      *out++ = (latest[column] - earlier(std::min(span, lags_))[column]) * kept;
    }
  }
  for (std::size_t lag = 1; lag <= lags_; ++lag) {
    *out++ = earlier(lag)[0];
  }
}

std::vector<float> Tabular::predict(const Batch& batch) const {
  std::vector<std::vector<std::size_t>> groups(lead_group(batch.windows->leads) + 1);
  for (std::size_t pair = 0; pair < batch.pairs.size(); ++pair) {
    groups[lead_group(batch.pairs[pair].lead)].push_back(pair);
  }
  std::vector<float> outputs(batch.pairs.size());
  std::vector<float> rows(kBlock * width());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (std::span rest = groups[group]; !rest.empty();) {
      const std::size_t count = std::min(kBlock, rest.size());
      for (std::size_t row = 0; row < count; ++row) {
        rows_.fill(batch, rest[row], batch.present[batch.window_of[rest[row]]], &rows[row * width()]);
      }
      std::array<float, kBlock> block{};
      add_outputs(group, rows.data(), std::span(block).first(count));
      for (std::size_t row = 0; row < count; ++row) {
        outputs[rest[row]] = block[row];
      }
      rest = rest.subspan(count);
    }
  }
  return outputs;
}

std::string group_name(std::size_t group) { return fmt::format("group{}", group); }

}  // namespace heliocast::model
