#include "heliocast/model/networks/tensor.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace heliocast::model {
namespace {

template <typename Formula>
PlainTensor each_value(const PlainTensor& x, const Formula& formula) {
  const PlainTensor from = x.contiguous();
  PlainTensor out(x.shape());
  std::transform(from.data(), from.data() + from.numel(), out.data(), formula);
  return out;
}

template <typename Formula>
PlainTensor each_pair(const PlainTensor& a, const PlainTensor& b, const Formula& formula) {
  const PlainTensor left = a.contiguous();
  const PlainTensor right = b.contiguous();
  PlainTensor out(a.shape());
  for (std::int64_t first = 0, count = b.numel(); first < a.numel(); first += count) {
    std::transform(left.data() + first, left.data() + first + count, right.data(), out.data() + first,
                   formula);
  }
  return out;
}

}  // namespace

PlainTensor::PlainTensor(const Shape& shape) {
  set_shape(shape);
  storage_ = std::make_shared_for_overwrite<float[]>(numel());
  data_ = storage_.get();
}

void PlainTensor::set_shape(const Shape& shape) {
  rank_ = std::ssize(shape);
  sizes_.fill(1);
  std::ranges::copy(shape, sizes_.end() - rank_);
  strides_ = {sizes_[1] * sizes_[2] * sizes_[3], sizes_[2] * sizes_[3], sizes_[3], 1};
}

bool PlainTensor::is_contiguous() const {
  std::int64_t expected = 1;
  for (std::size_t index = kMaxRank; index-- > 0; expected *= sizes_[index]) {
    if (sizes_[index] > 1 && strides_[index] != expected) {
      return false;
    }
  }
  return true;
}

PlainTensor PlainTensor::reshape(Shape shape) const {
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = numel() / -std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
  }
  PlainTensor out = contiguous();
  out.set_shape(shape);
  return out;
}

PlainTensor PlainTensor::transpose(std::int64_t one, std::int64_t other) const {
  PlainTensor out = *this;
  std::swap(out.sizes_[slot(one)], out.sizes_[slot(other)]);
  std::swap(out.strides_[slot(one)], out.strides_[slot(other)]);
  return out;
}

PlainTensor PlainTensor::narrow(std::int64_t axis, std::int64_t first, std::int64_t count) const {
  PlainTensor out = *this;
  out.data_ += first * stride(axis);
  out.sizes_[slot(axis)] = count;
  return out;
}

PlainTensor PlainTensor::contiguous() const {
  if (is_contiguous()) {
    return *this;
  }
  PlainTensor out(shape());
  out.copy_(*this);
  return out;
}

void PlainTensor::copy_(const PlainTensor& from) const {
  for (std::int64_t i = 0; i < sizes_[0]; ++i) {
    for (std::int64_t j = 0; j < sizes_[1]; ++j) {
      for (std::int64_t k = 0; k < sizes_[2]; ++k) {
        const auto row = [&](const PlainTensor& x) {
          return x.data_ + i * x.strides_[0] + j * x.strides_[1] + k * x.strides_[2];
        };
        const float* in = row(from);
        float* out = row(*this);
        for (std::int64_t column = 0; column < sizes_[3]; ++column) {
          out[column * strides_[3]] = in[column * from.strides_[3]];
        }
      }
    }
  }
}

PlainTensor PlainTensor::mean(std::int64_t axis) const {
  const PlainTensor from = contiguous();
  Shape kept = shape();
  const std::int64_t inner =
      std::accumulate(kept.begin() + axis + 1, kept.end(), std::int64_t{1}, std::multiplies());
  kept.erase(kept.begin() + axis);
  PlainTensor out(kept);
  std::fill_n(out.data_, out.numel(), 0.0F);
  for (std::int64_t row = 0; row < numel() / inner; ++row) {
    float* sums = out.data_ + row / size(axis) * inner;
    std::transform(sums, sums + inner, from.data_ + row * inner, sums, std::plus());
  }
  return out * (1.0 / static_cast<double>(size(axis)));
}

PlainTensor PlainTensor::sqrt() const {
  return each_value(*this, [](float value) { return std::sqrt(value); });
}

const PlainTensor& PlainTensor::relu_() const {
  std::transform(data_, data_ + numel(), data_, [](float value) { return std::max(value, 0.0F); });
  return *this;
}

PlainTensor operator+(const PlainTensor& a, const PlainTensor& b) { return each_pair(a, b, std::plus()); }
PlainTensor operator-(const PlainTensor& a, const PlainTensor& b) { return each_pair(a, b, std::minus()); }
PlainTensor operator*(const PlainTensor& a, const PlainTensor& b) {
  return each_pair(a, b, std::multiplies());
}
PlainTensor operator/(const PlainTensor& a, const PlainTensor& b) { return each_pair(a, b, std::divides()); }

PlainTensor operator+(const PlainTensor& a, double b) {
  return each_value(a, [term = static_cast<float>(b)](float value) { return value + term; });
}

PlainTensor operator*(const PlainTensor& a, double b) {
  return each_value(a, [factor = static_cast<float>(b)](float value) { return value * factor; });
}

}  // namespace heliocast::model
