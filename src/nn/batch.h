#pragma once

#include <span>
#include <vector>

#include "heliocast/features/window_set.h"
#include "nn/ops.h"

namespace heliocast::nn {

/// A copy on the device.
Tensor upload(std::span<const float> values, at::Device device);
Tensor upload(std::span<const std::int64_t> values, at::Device device);

/// The widths of what a Batch gives.
struct Widths {
  explicit Widths(const features::WindowSet& windows);

  std::int64_t history;
  std::int64_t context;
  std::int64_t ahead;
};

/// A WindowSet's matrices where the network runs: the same memory on the CPU, and one copy on a GPU.
struct Resident {
  Resident(const features::WindowSet& from, at::Device where);

  const features::WindowSet& windows;
  at::Device device;
  Tensor history;
  Tensor ahead;
  Tensor context;
  Tensor history_sensors;  ///< Each column's sensor.
  Tensor ahead_sensors;    ///< Undefined if no column can drop out.
  Tensor lead_codes;       ///< [lead − 1][code]. Undefined with one lead.
};

/// Some pairs, grouped into the windows that they share. Only their indices travel to the device.
class Batch {
 public:
  /// In training, sensors drop out of the share `sensor_dropout` of the windows.
  Batch(const Resident& data, std::span<const features::Pair> pairs, double sensor_dropout = 0,
        std::mt19937_64* random = nullptr);

  /// [window][row][input]
  [[nodiscard]] Tensor history() const;
  /// The context features and which sensors are present, [window][…]. Undefined if there are none.
  [[nodiscard]] Tensor context() const;
  /// The target interval's features and the lead, [pair][…]. Undefined if there are none.
  [[nodiscard]] Tensor ahead() const;
  /// [window][…] to [pair][…].
  [[nodiscard]] Tensor to_pairs(const Tensor& by_window) const;
  /// The same windows with every lead.
  [[nodiscard]] Batch with_all_leads() const;

  [[nodiscard]] const features::WindowSet& windows() const { return data_->windows; }
  [[nodiscard]] const std::vector<features::Pair>& pairs() const { return pairs_; }
  /// formula(pair, the number of its window) for each pair, on the device.
  template <typename Formula>
  [[nodiscard]] Tensor by_pair(const Formula& formula) const {
    std::vector<decltype(formula(pairs_[0], std::int64_t{}))> values(pairs_.size());
    std::ranges::transform(pairs_, window_of_pair_, values.begin(), formula);
    return upload(values, data_->device);
  }

 private:
  const Resident* data_;
  std::vector<features::Pair> pairs_;
  std::vector<std::int64_t> window_of_pair_;
  std::vector<std::int64_t> issues_;
  Tensor present_;  ///< [window][sensor]. Undefined without optional sensors.
};

/// Side by side, passing over undefined tensors. Undefined if all are.
Tensor join(std::vector<Tensor> columns);

/// Cuts pairs into runs of at most `windows` issues.
std::vector<std::span<const features::Pair>> batches_of(std::span<const features::Pair> pairs,
                                                        std::size_t windows);

}  // namespace heliocast::nn
