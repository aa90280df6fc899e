#include "heliocast/model/networks/plain_ops.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "heliocast/model/networks/products.h"

namespace heliocast::model {

PlainTensor filled(const PlainPass& /*pass*/, const Shape& shape, const std::function<void(float*)>& fill) {
  PlainTensor out(shape);
  fill(out.data());
  return out;
}

PlainTensor make_parameter(const PlainPass& pass, const Array& array, bool /*trainable*/) {
  return filled(pass, array.shape, [&](float* out) { std::ranges::copy(array.values, out); });
}

Array to_array(const PlainPass& /*pass*/, const PlainTensor& tensor) {
  const PlainTensor values = tensor.contiguous();
  return {values.shape(), {values.data(), values.data() + values.numel()}};
}

PlainTensor multiply(const PlainPass& pass, const PlainTensor& a, const PlainTensor& b,
                     const PlainTensor& bias) {
  return kernel_product(
      pass.precision, a, b, bias, [](const PlainTensor& x) { return x.data(); },
      [](const Shape& shape) { return PlainTensor(shape); });
}

PlainTensor bilstm(const PlainPass& pass, const PlainTensor& x, const PlainTensor& weight,
                   const PlainTensor& bias, bool sequence) {
  const std::int64_t width = bias.size(1) / 2;
  PlainTensor out(sequence ? Shape{x.size(0), x.size(1), width} : Shape{x.size(0), width});
  kernels::make_bilstm(lstm_shape(x, bias, sequence, false), pass.precision)
      ->forward(x.contiguous().data(), weight.data(), bias.data(), out.data());
  return out;
}

PlainTensor mean_attention(const PlainPass& pass, const PlainTensor& x, const PlainTensor& form) {
  PlainTensor out({x.size(0), x.size(2)});
  kernels::make_mean_attention(attention_shape(x, false), pass.precision)
      ->forward(x.contiguous().data(), form.contiguous().data(), out.data());
  return out;
}

PlainTensor softmax(const PlainPass& /*pass*/, const PlainTensor& x) {
  PlainTensor out(x.shape());
  kernels::softmax(x.contiguous().data(), x.numel() / x.size(-1), x.size(-1), out.data());
  return out;
}

PlainTensor layer_norm(const PlainPass& /*pass*/, const PlainTensor& x, const PlainTensor& gain,
                       const PlainTensor& shift) {
  PlainTensor out(x.shape());
  kernels::layer_norm(x.contiguous().data(), x.numel() / x.size(-1), x.size(-1), gain.data(), shift.data(),
                      out.data());
  return out;
}

PlainTensor take_rows(const PlainPass& /*pass*/, const PlainTensor& x, std::span<const std::int64_t> rows) {
  const PlainTensor from = x.contiguous();
  PlainTensor out({std::ssize(rows), x.size(1)});
  float* next = out.data();
  for (const std::int64_t row : rows) {
    next = std::copy_n(from.data() + row * x.size(1), x.size(1), next);
  }
  return out;
}

PlainTensor concatenate(const PlainPass& /*pass*/, const std::vector<PlainTensor>& parts, std::int64_t axis) {
  Shape shape = parts[0].shape();
  shape[axis] = 0;
  for (const PlainTensor& part : parts) {
    shape[axis] += part.size(axis);
  }
  PlainTensor out(shape);
  std::int64_t first = 0;
  for (const PlainTensor& part : parts) {
    out.narrow(axis, first, part.size(axis)).copy_(part);
    first += part.size(axis);
  }
  return out;
}

}  // namespace heliocast::model
