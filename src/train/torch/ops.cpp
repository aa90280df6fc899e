#include "train/torch/ops.h"
#include "heliocast/model/networks/products.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/addmm.h>
#include <ATen/ops/batch_norm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/lstm.h>
#include <torch/csrc/autograd/custom_function.h>

namespace heliocast::train {
namespace {

using kernels::Precision;
using torch::autograd::AutogradContext;
using torch::autograd::Function;
using torch::autograd::variable_list;

constexpr double kNormMomentum = 0.1;

float* data(const Tensor& tensor) { return tensor.data_ptr<float>(); }

bool wants_gradient(const Tensor& weight) { return at::GradMode::is_enabled() && weight.requires_grad(); }

/// It records no gradient.
Tensor product(Precision precision, const Tensor& a, const Tensor& b, const Tensor& bias = {}) {
  return model::kernel_product(precision, a, b, bias, data,
                               [](const model::Shape& shape) { return at::empty(shape, at::kFloat); });
}

struct ProductFunction : Function<ProductFunction> {
  static Tensor forward(AutogradContext* context, const Tensor& a, const Tensor& b,
                        const std::optional<Tensor>& bias, Precision precision) {
    context->save_for_backward({a, b});
    context->saved_data["mode"] = static_cast<std::int64_t>(precision) * 2 + (bias ? 1 : 0);
    return product(precision, a, b, bias.value_or(Tensor()));
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const std::int64_t mode = context->saved_data["mode"].toInt();
    const auto precision = static_cast<Precision>(mode / 2);
    const Tensor& d_out = gradients[0];
    return {context->needs_input_grad(0) ? product(precision, d_out, saved[1].mT()) : Tensor(),
            context->needs_input_grad(1) ? product(precision, saved[0].mT(), d_out) : Tensor(),
            mode % 2 == 1 ? d_out.sum(0) : Tensor(), Tensor()};
  }
};

/// Holds a fused kernel from the forward pass to the backward one.
template <typename Kernel>
struct KeptKernel : torch::CustomClassHolder {
  std::unique_ptr<Kernel> kernel;

  static Kernel& keep(AutogradContext* context, std::unique_ptr<Kernel> kernel) {
    const auto holder = c10::make_intrusive<KeptKernel>();
    holder->kernel = std::move(kernel);
    context->saved_data["kernel"] = c10::IValue::make_capsule(holder);
    return *holder->kernel;
  }

  static std::unique_ptr<Kernel> take(AutogradContext* context) {
    const auto holder =
        c10::static_intrusive_pointer_cast<KeptKernel>(context->saved_data["kernel"].toCapsule());
    TORCH_CHECK(holder->kernel, "a fused kernel gives its gradients only once");
    return std::move(holder->kernel);
  }
};

struct AttentionFunction : Function<AttentionFunction> {
  using Kept = KeptKernel<kernels::MeanAttention>;

  static Tensor forward(AutogradContext* context, const Tensor& x, const Tensor& form,
                        const kernels::AttentionShape& shape, Precision precision) {
    Tensor out = at::empty({x.size(0), x.size(2)}, x.options());
    Kept::keep(context, kernels::make_mean_attention(shape, precision))
        .forward(data(x), data(form), data(out));
    context->save_for_backward({x, form});
    return out;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    variable_list result{at::empty_like(saved[0]), at::empty_like(saved[1]), Tensor(), Tensor()};
    Kept::take(context)->backward(data(saved[0]), data(saved[1]), data(gradients[0].contiguous()),
                                  data(result[0]), data(result[1]));
    return result;
  }
};

struct LstmFunction : Function<LstmFunction> {
  using Kept = KeptKernel<kernels::BiLstm>;

  static Tensor forward(AutogradContext* context, const Tensor& x, const Tensor& weight, const Tensor& bias,
                        const kernels::LstmShape& shape, Precision precision) {
    const std::int64_t width = bias.size(1) / 2;
    Tensor out = shape.sequence ? at::empty({x.size(0), x.size(1), width}, x.options())
                                : at::empty({x.size(0), width}, x.options());
    Kept::keep(context, kernels::make_bilstm(shape, precision))
        .forward(data(x), data(weight), data(bias), data(out));
    context->save_for_backward({x, weight, bias});

    return out;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const Tensor& x = saved[0];
    const Tensor d_x = at::empty({2, x.size(0), x.size(1), x.size(2)}, x.options());
    const Tensor d_weight = at::empty_like(saved[1]);
    const Tensor d_bias = at::empty_like(saved[2]);
    Kept::take(context)->backward(data(gradients[0].contiguous()), data(d_x), data(d_weight), data(d_bias));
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
                        const model::BatchNorm<Tensor>* norm, kernels::Dropout dropout) {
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

kernels::Dropout draw_dropout(const TorchPass& pass) {
  return {pass.dropout, static_cast<std::uint32_t>((*pass.random)())};
}

}  // namespace

Tensor filled(const TorchPass& pass, const model::Shape& shape, const std::function<void(float*)>& fill) {
  const Tensor tensor = at::empty(shape, at::kFloat);
  fill(data(tensor));
  return tensor.to(pass.device, /*non_blocking=*/true);
}

Tensor make_parameter(const TorchPass& pass, const model::Array& array, bool trainable) {
  return filled(pass, array.shape, [&](float* out) { std::ranges::copy(array.values, out); })
      .requires_grad_(trainable);
}

model::Array to_array(const TorchPass& /*pass*/, const Tensor& tensor) {
  const Tensor values = tensor.detach().cpu().contiguous();
  return {values.sizes().vec(), {data(values), data(values) + values.numel()}};
}

Tensor multiply(const TorchPass& pass, const Tensor& a, const Tensor& b, const Tensor& bias) {
  if (!a.is_cpu()) {
    return bias.defined() ? at::addmm(bias, a, b) : a.matmul(b);
  }
  if (!at::GradMode::is_enabled()) {
    return product(pass.precision, a, b, bias);
  }
  return ProductFunction::apply(a, b, bias.defined() ? std::optional(bias) : std::nullopt, pass.precision);
}

Tensor softmax(const TorchPass& /*pass*/, const Tensor& x) { return x.softmax(-1); }

Tensor layer_norm(const TorchPass& /*pass*/, const Tensor& x, const Tensor& gain, const Tensor& shift) {
  return at::layer_norm(x, gain.sizes(), gain, shift, kernels::kNormEpsilon);
}

Tensor take_rows(const TorchPass& pass, const Tensor& x, std::span<const std::int64_t> rows) {
  const Tensor indices = at::empty({std::ssize(rows)}, at::kLong);
  std::ranges::copy(rows, indices.data_ptr<std::int64_t>());
  return x.index_select(0, indices.to(pass.device, /*non_blocking=*/true));
}

Tensor concatenate(const TorchPass& /*pass*/, const std::vector<Tensor>& parts, std::int64_t axis) {
  return at::cat(parts, axis);
}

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

Tensor bilstm(const TorchPass& pass, const Tensor& x, const Tensor& weight, const Tensor& bias,
              bool sequence) {
  if (!x.is_cpu()) {
    return library_bilstm(x, weight, bias, sequence);
  }
  const kernels::LstmShape shape = model::lstm_shape(x, bias, sequence, wants_gradient(weight));
  return LstmFunction::apply(x.contiguous(), weight, bias, shape, pass.precision);
}

Tensor mean_attention(const TorchPass& pass, const Tensor& x, const Tensor& form) {
  if (!x.is_cpu()) {
    return x.matmul(form).bmm(x.mT()).softmax(-1).mean(1, /*keepdim=*/true).bmm(x).squeeze(1);
  }
  return AttentionFunction::apply(x.contiguous(), form.contiguous(),
                                  model::attention_shape(x, wants_gradient(form)), pass.precision);
}

Tensor dropout(const TorchPass& pass, const Tensor& x) {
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

Tensor normalise_batch(const TorchPass& pass, const Tensor& sums, const model::BatchNorm<Tensor>& norm) {
  if (sums.is_cpu()) {
    return ActivationFunction::apply(sums, norm.gain, norm.shift, &norm, draw_dropout(pass));
  }
  return dropout(pass,
                 at::batch_norm(sums, norm.gain, norm.shift, norm.mean, norm.variance, /*training=*/true,
                                kNormMomentum, kernels::kNormEpsilon, /*cudnn_enabled=*/true)
                     .relu());
}

}  // namespace heliocast::train
