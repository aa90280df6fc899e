#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "heliocast/model/arrays.h"

namespace heliocast::model {

/// A strided array of floats on the CPU, with up to four dimensions. It has the few members of LibTorch's
/// tensor that the networks use, with the same meaning, so that they compile for both. Copies share their
/// values.
class PlainTensor {
 public:
  static constexpr std::int64_t kMaxRank = 4;

  PlainTensor() = default;
  /// Contiguous, with its values unset.
  explicit PlainTensor(const Shape& shape);

  [[nodiscard]] bool defined() const { return storage_ != nullptr; }
  [[nodiscard]] std::int64_t dim() const { return rank_; }
  /// A negative axis counts from the last.
  [[nodiscard]] std::int64_t size(std::int64_t axis) const { return sizes_[slot(axis)]; }
  [[nodiscard]] std::int64_t stride(std::int64_t axis) const { return strides_[slot(axis)]; }
  [[nodiscard]] Shape shape() const { return {sizes_.end() - rank_, sizes_.end()}; }
  [[nodiscard]] std::int64_t numel() const { return sizes_[0] * sizes_[1] * sizes_[2] * sizes_[3]; }
  [[nodiscard]] float* data() const { return data_; }

  /// One size may be -1, for whatever is left. It copies only if the values are not contiguous.
  [[nodiscard]] PlainTensor reshape(Shape shape) const;
  [[nodiscard]] PlainTensor transpose(std::int64_t one, std::int64_t other) const;
  [[nodiscard]] PlainTensor narrow(std::int64_t axis, std::int64_t first, std::int64_t count) const;
  [[nodiscard]] PlainTensor contiguous() const;
  [[nodiscard]] PlainTensor mean(std::int64_t axis) const;
  [[nodiscard]] PlainTensor sqrt() const;
  /// In place, on contiguous values.
  const PlainTensor& relu_() const;
  /// Takes the values of a tensor of the same shape.
  void copy_(const PlainTensor& from) const;

  // The second tensor's shape must equal the first's, or its trailing dimensions, over which it is broadcast.
  friend PlainTensor operator+(const PlainTensor& a, const PlainTensor& b);
  friend PlainTensor operator-(const PlainTensor& a, const PlainTensor& b);
  friend PlainTensor operator*(const PlainTensor& a, const PlainTensor& b);
  friend PlainTensor operator/(const PlainTensor& a, const PlainTensor& b);
  friend PlainTensor operator+(const PlainTensor& a, double b);
  friend PlainTensor operator*(const PlainTensor& a, double b);

 private:
  [[nodiscard]] std::size_t slot(std::int64_t axis) const {
    return kMaxRank + (axis < 0 ? axis : axis - rank_);
  }
  [[nodiscard]] bool is_contiguous() const;
  void set_shape(const Shape& shape);

  std::shared_ptr<float[]> storage_;
  float* data_ = nullptr;
  std::int64_t rank_ = 0;
  // The axes fill the last slots, and the others have a size of 1.
  std::array<std::int64_t, kMaxRank> sizes_{};
  std::array<std::int64_t, kMaxRank> strides_{};
};

}  // namespace heliocast::model
