#pragma once

// A batch as the tensors that a network reads.

#include <algorithm>

#include "heliocast/dataset/batch.h"
#include "heliocast/model/arrays.h"

namespace heliocast::model {

struct InputWidths {
  InputWidths(const dataset::InputLayout& layout, std::size_t leads);
  explicit InputWidths(const dataset::Batch& batch)
      : InputWidths(batch.windows->layout, batch.windows->leads) {}

  std::int64_t history;
  std::int64_t context;
  std::int64_t weather;
  std::int64_t ahead;  ///< The weather's features are among these.
};

void write_history(const dataset::Batch& batch, std::int64_t kernel, float* out);
void write_recent(const dataset::Batch& batch, std::size_t rows, float* out);
void write_context(const dataset::Batch& batch, float* out);
void write_ahead(const dataset::Batch& batch, float* out);

/// [window][row][kernel × input]: each row beside its neighbours, as a convolution with same padding reads
/// them.
template <typename Pass>
typename Pass::Tensor history_tensor(const Pass& pass, const dataset::Batch& batch, std::int64_t kernel = 1) {
  return filled(pass,
                {std::ssize(batch.history), static_cast<std::int64_t>(batch.windows->window),
                 kernel * InputWidths(batch).history},
                [&](float* out) { write_history(batch, kernel, out); });
}

/// The inputs of each window's last rows, [window][row × input]. Undefined if `rows` is 0.
template <typename Pass>
typename Pass::Tensor recent_tensor(const Pass& pass, const dataset::Batch& batch, std::int64_t rows) {
  return rows == 0 ? typename Pass::Tensor()
                   : filled(pass, {std::ssize(batch.history), rows * InputWidths(batch).history},
                            [&](float* out) { write_recent(batch, rows, out); });
}

/// The context features and which sensors are present, [window][…]. Undefined if there are none.
template <typename Pass>
typename Pass::Tensor context_tensor(const Pass& pass, const dataset::Batch& batch) {
  const std::int64_t width = InputWidths(batch).context;
  return width == 0 ? typename Pass::Tensor()
                    : filled(pass, {std::ssize(batch.history), width},
                             [&](float* out) { write_context(batch, out); });
}

/// The target interval's features and the lead, [pair][…]. Undefined if there are none.
template <typename Pass>
typename Pass::Tensor ahead_tensor(const Pass& pass, const dataset::Batch& batch) {
  const std::int64_t width = InputWidths(batch).ahead;
  return width == 0
             ? typename Pass::Tensor()
             : filled(pass, {std::ssize(batch.pairs), width}, [&](float* out) { write_ahead(batch, out); });
}

/// The weather's features for every lead, [window][lead][…].
template <typename Pass>
typename Pass::Tensor weather_tensor(const Pass& pass, const dataset::Batch& batch) {
  return filled(pass,
                {std::ssize(batch.history), static_cast<std::int64_t>(batch.windows->leads),
                 InputWidths(batch).weather},
                [&](float* out) { std::ranges::copy(batch.weather.values, out); });
}

/// StartingPoint::history_weight, [pair][width].
template <typename Pass>
typename Pass::Tensor history_weights(const Pass& pass, const dataset::Batch& batch, std::int64_t width) {
  return filled(pass, {std::ssize(batch.pairs), width}, [&](float* out) {
    for (const dataset::StartingPoint& start : batch.starting_points) {
      out = std::fill_n(out, width, start.history_weight);
    }
  });
}

/// formula(the number of the pair), [pair][1].
template <typename Pass, typename Formula>
typename Pass::Tensor pair_column(const Pass& pass, const dataset::Batch& batch, const Formula& formula) {
  return filled(pass, {std::ssize(batch.pairs), 1}, [&](float* out) {
    for (std::size_t pair = 0; pair < batch.pairs.size(); ++pair) {
      out[pair] = formula(pair);
    }
  });
}

/// [window][…] to [pair][…].
template <typename Pass, typename Tensor>
Tensor to_pairs(const Pass& pass, const dataset::Batch& batch, const Tensor& by_window) {
  return !by_window.defined() || batch.pairs.size() == batch.history.size()
             ? by_window
             : take_rows(pass, by_window, batch.window_of);
}

}  // namespace heliocast::model
