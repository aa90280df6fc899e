#include "nn/ops.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/addmm.h>
#include <ATen/ops/batch_norm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/lstm.h>
#include <torch/csrc/autograd/custom_function.h>

namespace heliocast::nn {
namespace {

using kernels::Precision;
using torch::autograd::AutogradContext;
using torch::autograd::Function;
using torch::autograd::variable_list;

constexpr double kNormMomentum = 0.1;

float* data(const Tensor& tensor) { return tensor.data_ptr<float>(); }

bool wants_gradient(const Tensor& weight) { return at::GradMode::is_enabled() && weight.requires_grad(); }

/// The kernels take any strides, so long as a row or a column is contiguous.
Tensor readable(const Tensor& x) { return x.stride(-1) == 1 || x.stride(-2) == 1 ? x : x.contiguous(); }

kernels::View<float> view_of(const Tensor& x, bool transposed) {
  const auto of = [](std::int64_t value) { return static_cast<std::size_t>(value); };
  const kernels::View<float> view{data(x), of(x.size(-2)), of(x.size(-1)), of(x.stride(-2)),
                                  of(x.stride(-1))};
  return transposed ? view.transposed() : view;
}

/// Of two matrices or two batches of them, either of which may be read transposed. It records no gradient.
Tensor product(Precision precision, Tensor a, bool transpose_a, Tensor b, bool transpose_b,
               const Tensor& bias = {}) {
  a = readable(a);
  b = readable(b);
  kernels::Product job{view_of(a, transpose_a), view_of(b, transpose_b),
                       bias.defined() ? data(bias) : nullptr};
  at::DimVector shape{static_cast<std::int64_t>(job.a.rows), static_cast<std::int64_t>(job.b.columns)};
  if (a.dim() == 3) {
    job.count = a.size(0);
    job.a_stride = a.stride(0);
    job.b_stride = b.stride(0);
    shape.insert(shape.begin(), a.size(0));
  }
  Tensor out = at::empty(shape, a.options());
  kernels::multiply(job, precision, data(out));
  return out;
}

struct ProductFunction : Function<ProductFunction> {
  static Tensor forward(AutogradContext* context, const Tensor& a, const Tensor& b,
                        const std::optional<Tensor>& bias, Precision precision) {
    context->save_for_backward({a, b});
    context->saved_data["mode"] = static_cast<std::int64_t>(precision) * 2 + (bias ? 1 : 0);
    return product(precision, a, false, b, false, bias.value_or(Tensor()));
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const std::int64_t mode = context->saved_data["mode"].toInt();
    const auto precision = static_cast<Precision>(mode / 2);
    const Tensor& d_out = gradients[0];
    return {context->needs_input_grad(0) ? product(precision, d_out, false, saved[1], true) : Tensor(),
            context->needs_input_grad(1) ? product(precision, saved[0], true, d_out, false) : Tensor(),
            mode % 2 == 1 ? d_out.sum(0) : Tensor(), Tensor()};
  }
};

Tensor multiply(const Pass& pass, const Tensor& a, const Tensor& b, const Tensor& bias) {
  if (!a.is_cpu()) {
    return bias.defined() ? at::addmm(bias, a, b) : a.matmul(b);
  }
  if (!at::GradMode::is_enabled()) {
    return product(pass.precision, a, false, b, false, bias);
  }
  return ProductFunction::apply(a, b, bias.defined() ? std::optional(bias) : std::nullopt, pass.precision);
}

struct LstmFunction : Function<LstmFunction> {
  struct State : torch::CustomClassHolder {
    std::unique_ptr<kernels::BiLstm> kernel;
  };

  static Tensor forward(AutogradContext* context, const Tensor& x, const Tensor& weight, const Tensor& bias,
                        const kernels::LstmShape& shape, Precision precision) {
    auto state = c10::make_intrusive<State>();
    state->kernel = kernels::make_bilstm(shape, precision);
    const std::int64_t width = bias.size(1) / 2;
    Tensor out = shape.sequence ? at::empty({x.size(0), x.size(1), width}, x.options())
                                : at::empty({x.size(0), width}, x.options());
    state->kernel->forward(data(x), data(weight), data(bias), data(out));
    context->save_for_backward({x, weight, bias});
    context->saved_data["state"] = c10::IValue::make_capsule(std::move(state));
    return out;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const auto state = c10::static_intrusive_pointer_cast<State>(context->saved_data["state"].toCapsule());
    const std::unique_ptr<kernels::BiLstm> kernel = std::move(state->kernel);
    TORCH_CHECK(kernel, "the fused LSTM gives its gradients only once");
    const Tensor& x = saved[0];
    const Tensor d_x = at::empty({2, x.size(0), x.size(1), x.size(2)}, x.options());
    const Tensor d_weight = at::empty_like(saved[1]);
    const Tensor d_bias = at::empty_like(saved[2]);
    kernel->backward(data(gradients[0].contiguous()), data(d_x), data(d_weight), data(d_bias));
    return {d_x[0].add_(d_x[1]), d_weight, d_bias, Tensor(), Tensor()};
  }
};

struct ActivationFunction : Function<ActivationFunction> {
  /// `moments` is [2][columns]: the mean and the variance.
  static kernels::Activation job(const Tensor& x, const Tensor& gain, const Tensor& moments, const Tensor& y,
                                 kernels::Dropout dropout) {
    const auto columns = static_cast<std::size_t>(x.size(1));
    return {static_cast<std::size_t>(x.size(0)),
            columns,
            dropout,
            data(x),
            data(gain),
            data(moments),
            data(moments) + columns,
            data(y)};
  }

  static Tensor forward(AutogradContext* context, const Tensor& x, const Tensor& gain, const Tensor& shift,
                        const BatchNorm* norm, kernels::Dropout dropout) {
    const Tensor moments = at::empty({2, x.size(1)}, x.options());
    Tensor y = at::empty_like(x);
    kernels::activate(job(x, gain, moments, y, dropout), data(shift));
    const auto rows = static_cast<double>(x.size(0));
    norm->mean.lerp_(moments[0], kNormMomentum);
    norm->variance.lerp_(moments[1] * (rows / std::max(rows - 1, 1.0)), kNormMomentum);
    context->save_for_backward({x, gain, moments, y});
    context->saved_data["rate"] = static_cast<double>(dropout.rate);
    return y;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const kernels::Dropout dropout{static_cast<float>(context->saved_data["rate"].toDouble()), 0};
    variable_list result{at::empty_like(saved[0]), at::empty_like(saved[1]), at::empty_like(saved[1]),
                         Tensor(), Tensor()};
    kernels::activate_backward(job(saved[0], saved[1], saved[2], saved[3], dropout),
                               data(gradients[0].contiguous()), data(result[0]), data(result[1]),
                               data(result[2]));
    return result;
  }
};

kernels::Dropout draw_dropout(const Pass& pass) {
  return {pass.dropout, static_cast<std::uint32_t>((*pass.random)())};
}

}  // namespace

Tensor linear(const Pass& pass, const Tensor& x, const Tensor& weight, const Tensor& bias) {
  if (x.dim() == 2) {
    return multiply(pass, x, weight, bias);
  }
  return multiply(pass, x.flatten(0, 1), weight, bias).view({x.size(0), x.size(1), -1});
}

Tensor batch_product(const Pass& pass, const Tensor& a, const Tensor& b) { return multiply(pass, a, b, {}); }

Tensor library_bilstm(const Tensor& x, const Tensor& weight, const Tensor& bias, bool sequence) {
  const std::int64_t inputs = x.size(2);
  const std::int64_t units = bias.size(1) / 4;
  // cuDNN wants one block: each direction's input and recurrent matrices, and then each direction's two
  // biases.
  std::vector<Tensor> pieces;
  for (const Tensor& matrix : weight.unbind()) {
    pieces.insert(pieces.end(),
                  {matrix.narrow(0, 0, inputs).t().flatten(), matrix.narrow(0, inputs, units).t().flatten()});
  }
  const Tensor no_bias = bias.new_zeros({4 * units});
  pieces.insert(pieces.end(), {bias[0], no_bias, bias[1], no_bias});
  std::vector<std::int64_t> sizes(pieces.size());
  std::ranges::transform(pieces, sizes.begin(), &Tensor::numel);
  pieces = at::cat(pieces).split_with_sizes(sizes);
  const auto matrix = [&](std::size_t index) { return pieces[index].view({4 * units, -1}); };
  const Tensor zero = x.new_zeros({2, x.size(0), units});
  const auto [all, last, cells] =
      at::lstm(x, {zero, zero},
               {matrix(0), matrix(1), pieces[4], pieces[5], matrix(2), matrix(3), pieces[6], pieces[7]},
               /*has_biases=*/true, /*num_layers=*/1, /*dropout=*/0, /*train=*/wants_gradient(weight),
               /*bidirectional=*/true, /*batch_first=*/true);
  return sequence ? all : last.transpose(0, 1).flatten(1);
}

Tensor bilstm(const Pass& pass, const Tensor& x, const Tensor& weight, const Tensor& bias, bool sequence) {
  if (!x.is_cpu()) {
    return library_bilstm(x, weight, bias, sequence);
  }
  const auto size = [](std::int64_t value) { return static_cast<std::size_t>(value); };
  const kernels::LstmShape shape{size(x.size(0)),        size(x.size(1)), size(x.size(2)),
                                 size(bias.size(1) / 4), sequence,        wants_gradient(weight)};
  return LstmFunction::apply(x.contiguous(), weight, bias, shape, pass.precision);
}

Tensor dropout(const Pass& pass, const Tensor& x) {
  if (!pass.training() || pass.dropout == 0) {
    return x;
  }
  const Tensor mask = at::empty(x.sizes(), x.options().requires_grad(false));
  if (x.is_cpu()) {
    kernels::dropout_mask(draw_dropout(pass), mask.numel(), data(mask));
  } else {
    mask.bernoulli_(1 - pass.dropout, pass.device_random).div_(1 - pass.dropout);
  }
  return x * mask;
}

Tensor normalised_layer(const Pass& pass, const Tensor& x, const Tensor& weight, const Tensor& bias,
                        const BatchNorm& norm) {
  if (!pass.training()) {  // With fixed statistics, the normalisation folds into the weights.
    const Tensor slope = norm.gain / (norm.variance + kernels::kNormEpsilon).sqrt();
    return linear(pass, x, weight * slope, (bias - norm.mean) * slope + norm.shift).relu_();
  }
  const Tensor sums = linear(pass, x, weight, bias);
  if (x.is_cpu()) {
    return ActivationFunction::apply(sums, norm.gain, norm.shift, &norm, draw_dropout(pass));
  }
  return dropout(pass,
                 at::batch_norm(sums, norm.gain, norm.shift, norm.mean, norm.variance, /*training=*/true,
                                kNormMomentum, kernels::kNormEpsilon, /*cudnn_enabled=*/true)
                     .relu());
}

}  // namespace heliocast::nn
