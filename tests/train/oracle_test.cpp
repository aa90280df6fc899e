// The fused kernels against LibTorch's own layers, on every instruction set that this machine has.

#include <gtest/gtest.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/nn/modules/rnn.h>

#include "heliocast/core/parallel.h"
#include "train/torch/torch_network.h"

namespace heliocast::train {
namespace {

using namespace model;
using kernels::Precision;
using Tensors = std::vector<Tensor>;

Tensor random_leaf(at::IntArrayRef shape, double scale = 1) {
  return (torch::randn(shape) * scale).requires_grad_();
}

/// The largest difference, as a share of the largest expected value.
double difference(const Tensor& actual, const Tensor& expected) {
  EXPECT_EQ(actual.sizes(), expected.sizes());
  return ((actual.cpu() - expected).abs().max() / (expected.abs().max() + 1e-6)).item<double>();
}

/// The output, and then its gradients for each input.
Tensors with_gradients(const Tensor& output, const Tensors& inputs) {
  const Tensor weights = torch::arange(output.numel(), output.options()).sin().view(output.sizes());
  Tensors all = torch::autograd::grad({output}, inputs, {weights});
  all.insert(all.begin(), output);
  return all;
}

void expect_close(const Tensors& actual, const Tensors& expected, double tolerance) {
  for (std::size_t index = 0; index < expected.size(); ++index) {
    EXPECT_LT(difference(actual[index], expected[index]), tolerance) << "tensor " << index;
  }
}

/// torch::nn::LSTM with our weights: its output, and its gradients in our layout.
Tensors torch_lstm(const Tensor& x, const Tensor& weight, const Tensor& bias, bool sequence) {
  const std::int64_t inputs = x.size(2);
  torch::nn::LSTM lstm(
      torch::nn::LSTMOptions(inputs, bias.size(1) / 4).bidirectional(true).batch_first(true));
  Tensors leaves = lstm->parameters();  // weight_ih, weight_hh, bias_ih and bias_hh of each direction.
  for (const int way : {0, 1}) {
    leaves[4 * way].detach().copy_(weight[way].slice(0, 0, inputs).t().detach());
    leaves[4 * way + 1].detach().copy_(weight[way].slice(0, inputs).t().detach());
    leaves[4 * way + 2].detach().copy_(bias[way].detach());
    leaves[4 * way + 3].detach().zero_();
  }
  leaves.insert(leaves.begin(), x);
  const auto [all, last] = lstm->forward(x);
  const Tensors got = with_gradients(sequence ? all : torch::cat(std::get<0>(last).unbind(), 1), leaves);
  return {got[0], got[1],
          torch::stack({torch::cat({got[2], got[3]}, 1).t(), torch::cat({got[6], got[7]}, 1).t()}),
          torch::stack({got[4], got[8]})};
}

class Kernels : public ::testing::TestWithParam<std::tuple<std::string, Precision>> {
 protected:
  void SetUp() override {
    kernels::use_instruction_set(std::get<0>(GetParam()));
    torch::manual_seed(1);
    pass_.precision = std::get<1>(GetParam());
  }
  void TearDown() override { kernels::use_instruction_set(kernels::instruction_sets()[0]); }

  std::int64_t size(std::int64_t most) {
    return std::uniform_int_distribution<std::int64_t>(1, most)(random_);
  }
  /// bf16 keeps 8 bits, and the sums behind a bias's gradient mostly cancel.
  [[nodiscard]] double tolerance() const { return pass_.precision == Precision::kAuto ? 0.05 : 2e-4; }

  TorchPass pass_;
  std::mt19937_64 random_{1};
};

TEST_P(Kernels, BiLstmMatchesTorchLstm) {
  std::vector<std::array<std::int64_t, 4>> shapes{
      {1, 1, 1, 1}, {1, 24, 15, 33}, {139, 3, 64, 210}, {5, 2, 333, 64}};
  for (int count = 0; count < 16; ++count) {
    shapes.push_back({size(19), size(9), size(40), size(70)});
  }
  for (const auto [batch, steps, inputs, units] : shapes) {
    SCOPED_TRACE(::testing::Message()
                 << batch << " x " << steps << " x " << inputs << ", " << units << " units");
    const Tensors leaves{random_leaf({batch, steps, inputs}),
                         random_leaf({2, inputs + units, 4 * units}, 1 / std::sqrt(inputs + units)),
                         random_leaf({2, 4 * units})};
    for (const bool sequence : {false, true}) {
      const Tensors expected = torch_lstm(leaves[0], leaves[1], leaves[2], sequence);
      const Tensors actual = with_gradients(bilstm(pass_, leaves[0], leaves[1], leaves[2], sequence), leaves);
      expect_close(actual, expected, tolerance());
      const torch::NoGradGuard forecasting;
      expect_close({bilstm(pass_, leaves[0], leaves[1], leaves[2], sequence)}, {expected[0]}, tolerance());
    }
  }
}

TEST_P(Kernels, OverlappingWindowsGiveTheBitsOfEachAlone) {
  const Tensor windows = torch::randn({156, 21}).unfold(0, 7, 1).transpose(1, 2).contiguous();
  windows[40][3] += 1;
  const Tensor weight = torch::randn({2, 21 + 19, 76}) * 0.2;
  const Tensor bias = torch::randn({2, 76});
  const Tensor together = bilstm(pass_, windows, weight, bias, true);
  for (std::int64_t window = 0; window < windows.size(0); ++window) {
    ASSERT_TRUE(bilstm(pass_, windows.narrow(0, window, 1), weight, bias, true)[0].equal(together[window]))
        << window;
  }
}

TEST_P(Kernels, ProductsMatchTorchInEveryLayout) {
  for (int count = 0; count < 24; ++count) {
    const std::int64_t most = count < 4 ? 900 : 70;
    const std::int64_t rows = size(most), depth = size(most), columns = size(most);
    const auto matrix = [&](std::int64_t height, std::int64_t width, bool flipped) {
      return flipped ? random_leaf({3, width, height}).mT() : random_leaf({3, height, width});
    };
    const Tensors leaves{matrix(rows, depth, count % 2 == 0), matrix(depth, columns, count % 4 < 2),
                         random_leaf({columns})};
    expect_close(with_gradients(linear(pass_, leaves[0][0], leaves[1][0], leaves[2]), leaves),
                 with_gradients(leaves[0][0].mm(leaves[1][0]) + leaves[2], leaves), tolerance());
    expect_close(with_gradients(multiply(pass_, leaves[0], leaves[1]), {leaves[0], leaves[1]}),
                 with_gradients(leaves[0].bmm(leaves[1]), {leaves[0], leaves[1]}), tolerance());
  }
}

TEST_P(Kernels, BitsDoNotDependOnTheThreadCount) {
  const Tensors leaves{random_leaf({150, 5, 20}), random_leaf({2, 120, 400}, 0.1), random_leaf({2, 400}),
                       random_leaf({200, 90})};
  const auto run = [&](int threads) {
    set_thread_budget(threads);
    return with_gradients(linear(pass_, bilstm(pass_, leaves[0], leaves[1], leaves[2], true), leaves[3]),
                          leaves);
  };
  const Tensors five = run(5);
  const Tensors one = run(1);
  EXPECT_TRUE(std::ranges::equal(five, one, [](const Tensor& a, const Tensor& b) { return a.equal(b); }));
}

TEST_P(Kernels, NormalisedLayerMatchesTorch) {
  pass_ = {Precision::kFloat32, 0.25F, &random_};
  const Tensors leaves{random_leaf({700, 9}), random_leaf({9, 37}), random_leaf({37}), random_leaf({37})};
  const Tensor bias = torch::randn({37}) * 10;
  const model::BatchNorm<Tensor> norm{leaves[2], leaves[3], torch::zeros({37}), torch::ones({37})};
  const Tensor mean = torch::zeros({37}), variance = torch::ones({37});
  const auto plain = [&](bool training) {
    return torch::batch_norm(leaves[0].mm(leaves[1]) + bias, leaves[2], leaves[3], mean, variance, training,
                             0.1, 1e-5, false)
        .relu();
  };
  const Tensor actual = model::normalised_layer(pass_, leaves[0], leaves[1], bias, norm);
  const Tensor undropped = plain(true);
  EXPECT_NEAR(((actual > 0).sum() / (undropped > 0).sum()).item<double>(), 0.75, 0.02);
  expect_close(with_gradients(actual, leaves), with_gradients(undropped * (actual > 0) / 0.75, leaves), 1e-3);
  expect_close({norm.mean, norm.variance}, {mean, variance}, 1e-4);
  pass_.random = nullptr;
  EXPECT_LT(difference(model::normalised_layer(pass_, leaves[0], leaves[1], bias, norm), plain(false)), 1e-4);
}

TEST_P(Kernels, DropoutKeepsTheMeanAndDiffersEachTime) {
  pass_ = {Precision::kAuto, 0.3F, &random_};
  const Tensor first = dropout(pass_, torch::ones({100001}));
  EXPECT_NEAR(first.mean().item<double>(), 1, 0.01);
  EXPECT_NEAR((first * dropout(pass_, torch::ones({100001}))).mean().item<double>(), 1, 0.02);
  EXPECT_NEAR((first * first.roll(1)).mean().item<double>(), 1, 0.02);
}

INSTANTIATE_TEST_SUITE_P(All, Kernels,
                         ::testing::Combine(::testing::ValuesIn(kernels::instruction_sets()),
                                            ::testing::Values(Precision::kAuto, Precision::kFloat32)),
                         [](const auto& info) {
                           return std::get<0>(info.param) +
                                  (std::get<1>(info.param) == Precision::kAuto ? "" : "_fp32");
                         });

TEST(GpuPath, BiLstmMatchesTorchLstm) {
  const at::Device device = at::hasCUDA() ? at::kCUDA : at::kCPU;
  at::globalContext().setAllowTF32CuDNN(false);
  const Tensors leaves{random_leaf({7, 5, 3}), random_leaf({2, 12, 36}, 0.3), random_leaf({2, 36})};
  for (const bool sequence : {false, true}) {
    expect_close(with_gradients(library_bilstm(leaves[0].to(device), leaves[1].to(device),
                                               leaves[2].to(device), sequence),
                                leaves),
                 torch_lstm(leaves[0], leaves[1], leaves[2], sequence), 1e-4);
  }
}

TEST(Attention, MatchesItsFormula) {
  const TorchPass pass{Precision::kFloat32};
  for (const std::int64_t heads : {1, 4}) {
    model::Parameters<TorchPass> parameters(pass, {}, 1);
    const model::Attention attention(parameters, "attention", 420, heads);
    Tensors leaves;  // Wq, Wk, Wv, b and X.
    for (const auto& entry : parameters.entries()) {
      leaves.push_back(entry.tensor);
    }
    leaves[3].detach().normal_();
    const Tensor x = leaves.emplace_back(random_leaf({3, 24, 420}, 2));
    const auto formula = [&] {
      Tensors outputs;
      for (std::int64_t head = 0; head < heads; ++head) {
        const auto slice = [&](const Tensor& all) { return all.chunk(heads, -1)[head]; };
        const Tensor scores =
            slice(x.matmul(leaves[0])).bmm(slice(x.matmul(leaves[1])).mT()) / std::sqrt(420 / heads);
        outputs.push_back(scores.softmax(-1).bmm(slice(x.matmul(leaves[2]) + leaves[3])));
      }
      return torch::cat(outputs, -1);
    };
    expect_close(with_gradients(attention.attend(pass, x, x), leaves), with_gradients(formula(), leaves),
                 1e-4);
    expect_close(with_gradients(attention.pooled(pass, x, x), leaves),
                 with_gradients(formula().mean(1), leaves), 1e-4);
    expect_close(with_gradients(attention.pooled(pass, x.slice(1, -1), x), leaves),
                 with_gradients(formula().select(1, -1), leaves), 1e-4);
  }
}

class Decoder : public ::testing::Test {
 protected:
  [[nodiscard]] Tensor masked_pass(const Tensor& steps) const {
    Tensors past;
    return transformer_.decode(pass_, steps, memory_, past);
  }

  TorchPass pass_{Precision::kFloat32};
  model::Parameters<TorchPass> parameters_{pass_, {}, 1};
  dataset::WindowSet inputs_{{.history = {{}, {}, {}}, .ahead = {{}, {}}}, {}};
  model::Transformer<TorchPass> transformer_{
      parameters_, {.units = 16, .dense = 32, .heads = 4, .blocks = 2}, {inputs_.layout, 1}, 2};
  Tensor memory_ = transformer_.encode(pass_, torch::randn({5, 24, 3}));
  Tensor steps_ = torch::randn({5, 6, 3});
};

TEST_F(Decoder, CannotSeeLaterTargets) {
  const Tensor changed = steps_.clone();
  changed.slice(1, 4).normal_();
  EXPECT_TRUE(masked_pass(changed).slice(1, 0, 4).equal(masked_pass(steps_).slice(1, 0, 4)));
  EXPECT_GT(difference(masked_pass(changed).select(1, 4), masked_pass(steps_).select(1, 4)), 0.01);
}

TEST_F(Decoder, StepByStepMatchesTheMaskedPass) {
  Tensors past;
  Tensors outputs;
  for (const Tensor& step : steps_.split(1, 1)) {
    outputs.push_back(transformer_.decode(pass_, step, memory_, past));
  }
  EXPECT_LT(difference(torch::cat(outputs, 1), masked_pass(steps_)), 1e-5);
}

}  // namespace
}  // namespace heliocast::train
