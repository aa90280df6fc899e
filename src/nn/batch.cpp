#include "nn/batch.h"

#include <cmath>

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>

#include "heliocast/forecast/forecaster.h"

namespace heliocast::nn {
namespace {

using features::Pair;

constexpr std::int64_t kLeadCodes = 4;

template <typename T>
Tensor copy_to(std::span<const T> values, at::Device device) {
  const Tensor tensor = at::empty({std::ssize(values)}, at::dtype<T>());
  std::ranges::copy(values, tensor.data_ptr<T>());
  return tensor.to(device, /*non_blocking=*/true);
}

Tensor place(const features::Matrix& matrix, at::Device device) {
  if (matrix.columns == 0) {
    return {};
  }
  const auto columns = static_cast<std::int64_t>(matrix.columns);
  return at::from_blob(const_cast<float*>(matrix.values.data()),
                       {std::ssize(matrix.values) / columns, columns}, at::kFloat)
      .to(device);
}

Tensor sensors_of(const std::vector<features::Input>& inputs, at::Device device) {
  std::vector<std::int64_t> sensors(inputs.size());
  std::ranges::transform(inputs, sensors.begin(), &features::Input::sensor);
  return std::ranges::count(sensors, 0) == std::ssize(sensors) ? Tensor() : upload(sensors, device);
}

/// How far off the target is, on scales from one step to the whole horizon.
Tensor make_lead_codes(std::size_t leads, at::Device device) {
  std::vector<float> codes;
  for (std::size_t lead = 0; lead < leads; ++lead) {
    const auto steps = static_cast<float>(lead);
    codes.insert(codes.end(), {lead == 0 ? 2.0F : 0.0F, 2 * std::exp(-steps / 2), 2 * std::exp(-steps / 6),
                               2 * steps / leads - 1});
  }
  return leads == 1 ? Tensor() : upload(codes, device).view({-1, kLeadCodes});
}

}  // namespace

Tensor upload(std::span<const float> values, at::Device device) { return copy_to(values, device); }
Tensor upload(std::span<const std::int64_t> values, at::Device device) { return copy_to(values, device); }

Widths::Widths(const features::WindowSet& windows)
    : history(std::ssize(windows.layout.history)),
      context(std::ssize(windows.layout.context) + static_cast<std::int64_t>(windows.layout.sensors)),
      ahead(std::ssize(windows.layout.ahead) + (windows.leads == 1 ? 0 : kLeadCodes)) {}

Resident::Resident(const features::WindowSet& from, at::Device where)
    : windows(from),
      device(where),
      history(place(from.history, where)),
      ahead(place(from.ahead, where)),
      context(place(from.context, where)),
      history_sensors(sensors_of(from.layout.history, where)),
      ahead_sensors(sensors_of(from.layout.ahead, where)),
      lead_codes(make_lead_codes(from.leads, where)) {}

Batch::Batch(const Resident& data, std::span<const Pair> pairs, double sensor_dropout,
             std::mt19937_64* random)
    : data_(&data), pairs_(pairs.begin(), pairs.end()) {
  std::vector<float> present;
  for (const Pair pair : pairs) {
    if (issues_.empty() || issues_.back() != pair.issue) {
      issues_.push_back(pair.issue);
      const std::span sensors = data.windows.present[pair.issue];
      present.insert(present.end(), sensors.begin(), sensors.end());
      if (random != nullptr) {
        forecast::drop_sensors(std::span(present).last(sensors.size()), sensor_dropout, *random);
      }
    }
    window_of_pair_.push_back(std::ssize(issues_) - 1);
  }
  if (data.windows.layout.sensors > 0) {
    present_ = upload(present, data.device).view({std::ssize(issues_), -1});
  }
}

Tensor Batch::history() const {
  const auto length = static_cast<std::int64_t>(windows().window);
  const std::int64_t width = data_->history.size(1);
  const Tensor overlapping =
      data_->history.as_strided({data_->history.size(0) - length + 1, length * width}, {width, 1});
  const Tensor first_rows = upload(issues_, data_->device).sub_(length - 1);
  Tensor rows = overlapping.index({first_rows}).view({-1, length, width});
  return present_.defined() ? rows.mul_(present_.index_select(1, data_->history_sensors).unsqueeze(1)) : rows;
}

Tensor Batch::context() const {
  return join(
      {data_->context.defined() ? data_->context.index_select(0, upload(issues_, data_->device)) : Tensor(),
       present_.defined() ? present_.slice(1, 1) : Tensor()});
}

Tensor Batch::ahead() const {
  Tensor known;
  if (data_->ahead.defined()) {
    known = data_->ahead.index_select(
        0, by_pair([](Pair pair, std::int64_t) { return std::int64_t{pair.issue + pair.lead}; }));
  }
  if (data_->ahead_sensors.defined()) {
    known.mul_(to_pairs(present_.index_select(1, data_->ahead_sensors)));
  }
  if (!data_->lead_codes.defined()) {
    return known;
  }
  return join({known, data_->lead_codes.index_select(
                          0, by_pair([](Pair pair, std::int64_t) { return std::int64_t{pair.lead - 1}; }))});
}

Tensor Batch::to_pairs(const Tensor& by_window) const {
  return pairs_.size() == issues_.size() ? by_window
                                         : by_window.index_select(0, upload(window_of_pair_, data_->device));
}

Batch Batch::with_all_leads() const {
  Batch all = *this;
  all.pairs_.clear();
  all.window_of_pair_.clear();
  for (std::int64_t window = 0; window < std::ssize(issues_); ++window) {
    for (std::uint32_t lead = 1; lead <= windows().leads; ++lead) {
      all.pairs_.push_back({static_cast<std::uint32_t>(issues_[window]), lead});
      all.window_of_pair_.push_back(window);
    }
  }
  return all;
}

Tensor join(std::vector<Tensor> columns) {
  std::erase_if(columns, [](const Tensor& column) { return !column.defined(); });
  if (columns.size() < 2) {
    return columns.empty() ? Tensor() : columns[0];
  }
  return at::cat(columns, -1);
}

std::vector<std::span<const Pair>> batches_of(std::span<const Pair> pairs, std::size_t windows) {
  std::vector<std::span<const Pair>> batches;
  std::size_t first = 0;
  std::size_t count = 0;
  for (std::size_t next = 1; next <= pairs.size(); ++next) {
    const bool last = next == pairs.size();
    if (last || (pairs[next].issue != pairs[next - 1].issue && ++count == windows)) {
      batches.push_back(pairs.subspan(first, next - first));
      first = next;
      count = 0;
    }
  }
  return batches;
}

}  // namespace heliocast::nn
