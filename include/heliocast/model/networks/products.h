#pragma once

// How either kind of tensor is handed to the kernels.

#include "heliocast/kernels/kernels.h"
#include "heliocast/model/arrays.h"

namespace heliocast::model {

/// The product of two matrices, or of two batches of them. `data` gives a pointer to a tensor's first value,
/// and `make` gives an uninitialised tensor of a shape.
template <typename Tensor, typename Data, typename Make>
Tensor kernel_product(kernels::Precision precision, Tensor a, Tensor b, const Tensor& bias, const Data& data,
                      const Make& make) {
  const auto view_of = [&](Tensor& x) {
    // The kernels take any strides, so long as a row or a column is contiguous.
    if (x.stride(-1) != 1 && x.stride(-2) != 1) {
      x = x.contiguous();
    }
    const auto of = [](std::int64_t value) { return static_cast<std::size_t>(value); };
    return kernels::View<float>{data(x), of(x.size(-2)), of(x.size(-1)), of(x.stride(-2)), of(x.stride(-1))};
  };
  kernels::Product job{view_of(a), view_of(b), bias.defined() ? data(bias) : nullptr};
  Shape shape{a.size(-2), b.size(-1)};
  if (a.dim() == 3) {
    job.count = a.size(0);
    job.a_stride = a.stride(0);
    job.b_stride = b.stride(0);
    shape.insert(shape.begin(), a.size(0));
  }
  Tensor out = make(shape);
  kernels::multiply(job, precision, data(out));
  return out;
}

template <typename Tensor>
kernels::LstmShape lstm_shape(const Tensor& x, const Tensor& bias, bool sequence, bool training) {
  const auto of = [](std::int64_t value) { return static_cast<std::size_t>(value); };
  return {of(x.size(0)), of(x.size(1)), of(x.size(2)), of(bias.size(1) / 4), sequence, training};
}

template <typename Tensor>
kernels::AttentionShape attention_shape(const Tensor& x, bool training) {
  const auto of = [](std::int64_t value) { return static_cast<std::size_t>(value); };
  return {of(x.size(0)), of(x.size(1)), of(x.size(2)), training};
}

}  // namespace heliocast::model
