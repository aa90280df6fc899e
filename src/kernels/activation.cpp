// Dropout, and batch normalisation fused with ReLU and dropout.

#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/activation.cpp"
#include <hwy/foreach_target.h>

#include "kernels/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace heliocast::kernels::HWY_NAMESPACE {

/// The mask for the positions from `first`. The hash is MurmurHash3's finaliser, less its last shift.
HWY_INLINE Vec mask_at(Dropout dropout, size_t first) {
  const hn::RebindToUnsigned<Floats> words;
  auto hash = hn::Add(hn::Iota(words, 0), hn::Set(words, static_cast<std::uint32_t>(first + dropout.seed)));
  hash = hn::Mul(hn::Xor(hash, hn::ShiftRight<16>(hash)), hn::Set(words, 0x85ebca6bU));
  hash = hn::Mul(hn::Xor(hash, hn::ShiftRight<13>(hash)), hn::Set(words, 0xc2b2ae35U));
  const auto dropped = hn::Lt(hash, hn::Set(words, static_cast<std::uint32_t>(dropout.rate * 0x1p32)));
  return hn::IfThenZeroElse(hn::RebindMask(kF, dropped), hn::Set(kF, 1 / (1 - dropout.rate)));
}

void dropout_mask(Dropout dropout, size_t count, float* mask) {
  for (size_t first = 0; first < count; first += kLanes) {
    store(mask_at(dropout, first), mask + first, count - first);
  }
}

HWY_INLINE Vec inverse_deviation(Vec variance) {
  return hn::Div(hn::Set(kF, 1.0F), hn::Sqrt(hn::Add(variance, hn::Set(kF, kNormEpsilon))));
}

/// Normalises and activates the columns from `column` that fit in one vector.
void activate_columns(const Activation a, const float* shift, size_t column) {
  const size_t count = a.columns - column;
  const size_t end = a.rows * a.columns;
  const Vec share = hn::Set(kF, 1.0F / static_cast<float>(a.rows));
  const Vec origin = load(a.x + column, count);  // Summing about a typical value avoids cancellation.
  Vec sum = hn::Zero(kF);
  Vec squares = hn::Zero(kF);
  for (size_t at = column; at < end; at += a.columns) {
    const Vec value = hn::Sub(load(a.x + at, count), origin);
    sum = hn::Add(sum, value);
    squares = hn::MulAdd(value, value, squares);
  }
  const Vec offset = hn::Mul(sum, share);
  const Vec mean = hn::Add(origin, offset);
  const Vec variance = hn::ZeroIfNegative(hn::NegMulAdd(offset, offset, hn::Mul(squares, share)));
  store(mean, a.mean + column, count);
  store(variance, a.variance + column, count);
  const Vec slope = hn::Mul(load(a.gain + column, count), inverse_deviation(variance));
  const Vec intercept = hn::NegMulAdd(mean, slope, load(shift + column, count));
  for (size_t at = column; at < end; at += a.columns) {
    const Vec rectified = hn::ZeroIfNegative(hn::MulAdd(load(a.x + at, count), slope, intercept));
    store(hn::Mul(rectified, mask_at(a.dropout, at)), a.y + at, count);
  }
}

void differentiate_columns(const Activation a, const float* d_y, float* d_x, float* d_gain, float* d_shift,
                           size_t column) {
  const size_t count = a.columns - column;
  const size_t end = a.rows * a.columns;
  const Vec mean = load(a.mean + column, count);
  const Vec inverse = inverse_deviation(load(a.variance + column, count));
  const Vec kept = hn::Set(kF, 1 / (1 - a.dropout.rate));
  const auto normal = [=](size_t at)
                          HWY_ATTR { return hn::Mul(hn::Sub(load(a.x + at, count), mean), inverse); };
  const auto passed = [=](size_t at) HWY_ATTR {  // A positive output got through both ReLU and dropout.
    return hn::IfThenElseZero(hn::Gt(load(a.y + at, count), hn::Zero(kF)),
                              hn::Mul(load(d_y + at, count), kept));
  };
  Vec by_shift = hn::Zero(kF);
  Vec by_gain = hn::Zero(kF);
  for (size_t at = column; at < end; at += a.columns) {
    const Vec gradient = passed(at);
    by_shift = hn::Add(by_shift, gradient);
    by_gain = hn::MulAdd(gradient, normal(at), by_gain);
  }
  store(by_shift, d_shift + column, count);
  store(by_gain, d_gain + column, count);
  const Vec share = hn::Set(kF, 1.0F / static_cast<float>(a.rows));
  const Vec slope = hn::Mul(load(a.gain + column, count), inverse);
  for (size_t at = column; at < end; at += a.columns) {
    const Vec through_statistics = hn::MulAdd(normal(at), by_gain, by_shift);
    store(hn::Mul(slope, hn::NegMulAdd(through_statistics, share, passed(at))), d_x + at, count);
  }
}

void activate(const Activation& activation, const float* shift) {
  run_tasks(parts(activation.columns, kLanes),
            [&](size_t part) { activate_columns(activation, shift, part * kLanes); });
}

void activate_backward(const Activation& activation, const float* d_y, float* d_x, float* d_gain,
                       float* d_shift) {
  run_tasks(parts(activation.columns, kLanes), [&](size_t part) {
    differentiate_columns(activation, d_y, d_x, d_gain, d_shift, part * kLanes);
  });
}

}  // namespace heliocast::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace heliocast::kernels {

HWY_EXPORT(dropout_mask);
HWY_EXPORT(activate);
HWY_EXPORT(activate_backward);

void dropout_mask(Dropout dropout, std::size_t count, float* mask) {
  HWY_DYNAMIC_DISPATCH(dropout_mask)(dropout, count, mask);
}

void activate(const Activation& activation, const float* shift) {
  HWY_DYNAMIC_DISPATCH(activate)(activation, shift);
}

void activate_backward(const Activation& activation, const float* d_y, float* d_x, float* d_gain,
                       float* d_shift) {
  HWY_DYNAMIC_DISPATCH(activate_backward)(activation, d_y, d_x, d_gain, d_shift);
}

}  // namespace heliocast::kernels
#endif
