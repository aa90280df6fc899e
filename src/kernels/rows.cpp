// Softmax and layer normalisation, each along the rows of a matrix.

#include <cmath>

#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rows.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include "kernels/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace heliocast::kernels::HWY_NAMESPACE {

void softmax(const float* x, size_t rows, size_t columns, float* out) {
  for (size_t row = 0; row < rows; ++row, x += columns, out += columns) {
    Vec most = hn::Set(kF, -INFINITY);
    for (size_t column = 0; column < columns; column += kLanes) {
      most = hn::Max(most, hn::LoadNOr(most, kF, x + column, columns - column));
    }
    most = hn::MaxOfLanes(kF, most);
    Vec sum = hn::Zero(kF);
    for (size_t column = 0; column < columns; column += kLanes) {
      const Vec weight =
          hn::Exp(kF, hn::Sub(hn::LoadNOr(hn::Set(kF, -INFINITY), kF, x + column, columns - column), most));
      sum = hn::Add(sum, weight);
      store(weight, out + column, columns - column);
    }
    const Vec share = hn::Set(kF, 1 / hn::ReduceSum(kF, sum));
    for (size_t column = 0; column < columns; column += kLanes) {
      store(hn::Mul(load(out + column, columns - column), share), out + column, columns - column);
    }
  }
}

void layer_norm(const float* x, size_t rows, size_t columns, const float* gain, const float* shift,
                float* out) {
  for (size_t row = 0; row < rows; ++row, x += columns, out += columns) {
    Vec sum = hn::Zero(kF);
    for (size_t column = 0; column < columns; column += kLanes) {
      sum = hn::Add(sum, hn::LoadN(kF, x + column, columns - column));
    }
    const Vec mean = hn::Set(kF, hn::ReduceSum(kF, sum) / static_cast<float>(columns));
    const auto centred = [&](size_t column) HWY_ATTR {
      return hn::Sub(hn::LoadNOr(mean, kF, x + column, columns - column), mean);
    };
    Vec squares = hn::Zero(kF);
    for (size_t column = 0; column < columns; column += kLanes) {
      squares = hn::MulAdd(centred(column), centred(column), squares);
    }
    const Vec slope =
        hn::Set(kF, 1 / std::sqrt(hn::ReduceSum(kF, squares) / static_cast<float>(columns) + kNormEpsilon));
    for (size_t column = 0; column < columns; column += kLanes) {
      const size_t count = columns - column;
      store(hn::MulAdd(hn::Mul(centred(column), slope), load(gain + column, count),
                       load(shift + column, count)),
            out + column, count);
    }
  }
}

}  // namespace heliocast::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace heliocast::kernels {

HWY_EXPORT(softmax);
HWY_EXPORT(layer_norm);

void softmax(const float* x, std::size_t rows, std::size_t columns, float* out) {
  HWY_DYNAMIC_DISPATCH(softmax)(x, rows, columns, out);
}

void layer_norm(const float* x, std::size_t rows, std::size_t columns, const float* gain, const float* shift,
                float* out) {
  HWY_DYNAMIC_DISPATCH(layer_norm)(x, rows, columns, gain, shift, out);
}

}  // namespace heliocast::kernels
#endif
