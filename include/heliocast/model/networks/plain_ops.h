#pragma once

// The operations that the networks are written over, on plain arrays and with no gradients. The trainer has
// the same functions for its own kind of pass, and the pass that a network is given picks between them.

#include <functional>
#include <span>
#include <vector>

#include "heliocast/kernels/kernels.h"
#include "heliocast/model/networks/tensor.h"

namespace heliocast::model {

/// What one pass through a network needs besides its weights.
struct PlainPass {
  using Tensor = PlainTensor;
  static constexpr bool kCanTrain = false;

  kernels::Precision precision{};
};

/// A tensor whose values `fill` writes, in row-major order.
PlainTensor filled(const PlainPass& pass, const Shape& shape, const std::function<void(float*)>& fill);
PlainTensor make_parameter(const PlainPass& pass, const Array& array, bool trainable);
Array to_array(const PlainPass& pass, const PlainTensor& tensor);

/// [i][k] · [k][j] + bias, or [n][i][k] · [n][k][j]. The bias may be undefined.
PlainTensor multiply(const PlainPass& pass, const PlainTensor& a, const PlainTensor& b,
                     const PlainTensor& bias = {});
/// See kernels::BiLstm for the shapes.
PlainTensor bilstm(const PlainPass& pass, const PlainTensor& x, const PlainTensor& weight,
                   const PlainTensor& bias, bool sequence);
/// See kernels::MeanAttention.
PlainTensor mean_attention(const PlainPass& pass, const PlainTensor& x, const PlainTensor& form);

/// softmax() and layer_norm() both work along the last axis.
PlainTensor softmax(const PlainPass& pass, const PlainTensor& x);
PlainTensor layer_norm(const PlainPass& pass, const PlainTensor& x, const PlainTensor& gain,
                       const PlainTensor& shift);
/// The given rows of a matrix.
PlainTensor take_rows(const PlainPass& pass, const PlainTensor& x, std::span<const std::int64_t> rows);
PlainTensor concatenate(const PlainPass& pass, const std::vector<PlainTensor>& parts, std::int64_t axis);
/// Dropout applies only in training, so here it does nothing.
inline PlainTensor dropout(const PlainPass& /*pass*/, const PlainTensor& x) { return x; }

}  // namespace heliocast::model
