// The kernels against slow and obvious versions in double precision, on every instruction set that this
// machine has. They need no LibTorch, so they also run on other processors.

#include "heliocast/kernels/kernels.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include <gtest/gtest.h>

namespace heliocast::kernels {
namespace {

using Floats = std::vector<float>;

class SlowVersions : public ::testing::TestWithParam<std::tuple<std::string, Precision>> {
 protected:
  void SetUp() override { use_instruction_set(std::get<0>(GetParam())); }
  void TearDown() override { use_instruction_set(instruction_sets()[0]); }

  static Precision precision() { return std::get<1>(GetParam()); }
  /// bf16 keeps 8 bits.
  static double tolerance() { return precision() == Precision::kAuto && has_bf16() ? 0.05 : 1e-4; }

  std::size_t size(std::size_t most) { return 1 + random_() % most; }
  Floats normal(std::size_t count, float deviation = 1) {
    Floats values(count);
    std::ranges::generate(values, [&] { return std::normal_distribution<float>(0, deviation)(random_); });
    return values;
  }

  std::mt19937_64 random_{1};
};

TEST_P(SlowVersions, Product) {
  for (int trial = 0; trial < 16; ++trial) {
    const std::size_t rows = size(70), depth = size(70), columns = size(70);
    const Floats a = normal(rows * depth, 1 / std::sqrt(depth)), b = normal(depth * columns),
                 bias = normal(columns);
    const auto view = [](const Floats& values, std::size_t height, std::size_t width, bool flipped) {
      return View<float>{values.data(), height, width, flipped ? 1 : width, flipped ? height : 1};
    };
    const Product product{view(a, rows, depth, trial % 2 == 0), view(b, depth, columns, trial % 4 < 2),
                          bias.data()};
    Floats out(rows * columns);
    multiply(product, precision(), out.data());
    for (std::size_t index = 0; index < out.size(); ++index) {
      double sum = bias[index % columns];
      for (std::size_t k = 0; k < depth; ++k) {
        sum += double{*product.a.block(index / columns, 1, k, 1).data} *
               *product.b.block(k, 1, index % columns, 1).data;
      }
      ASSERT_NEAR(out[index], sum, tolerance());
    }
  }
}

/// [batch][steps][2 units]
std::vector<double> slow_bilstm(const LstmShape& shape, const Floats& x, const Floats& weight,
                                const Floats& bias) {
  const std::size_t units = shape.units;
  const auto sigmoid = [](double value) { return 1 / (1 + std::exp(-value)); };
  std::vector<double> out(shape.batch * shape.steps * 2 * units);
  for (std::size_t run = 0; run < 2 * shape.batch; ++run) {
    const std::size_t way = run % 2;
    std::vector<double> read(shape.inputs + units), cell(units);
    for (std::size_t step = 0; step < shape.steps; ++step) {
      const std::size_t row = run / 2 * shape.steps + (way == 0 ? step : shape.steps - 1 - step);
      std::copy_n(&x[row * shape.inputs], shape.inputs, read.begin());
      std::vector<double> gates(&bias[way * 4 * units], &bias[way * 4 * units] + 4 * units);
      for (std::size_t index = 0; index < read.size() * gates.size(); ++index) {
        gates[index % gates.size()] +=
            read[index / gates.size()] * weight[way * read.size() * gates.size() + index];
      }
      for (std::size_t unit = 0; unit < units; ++unit) {
        cell[unit] = sigmoid(gates[units + unit]) * cell[unit] +
                     sigmoid(gates[unit]) * std::tanh(gates[2 * units + unit]);
        out[(2 * row + way) * units + unit] = read[shape.inputs + unit] =
            sigmoid(gates[3 * units + unit]) * std::tanh(cell[unit]);
      }
    }
  }
  return out;
}

TEST_P(SlowVersions, BiLstmAndItsGradient) {
  for (int trial = 0; trial < 6; ++trial) {
    const LstmShape shape{size(30), size(6), size(20), size(40), true, true};
    const Floats x = normal(shape.batch * shape.steps * shape.inputs), bias = normal(8 * shape.units);
    Floats weight = normal(8 * (shape.inputs + shape.units) * shape.units, 0.2F);
    const std::vector<double> expected = slow_bilstm(shape, x, weight, bias);
    Floats out(expected.size());
    const auto kernel = make_bilstm(shape, precision());
    kernel->forward(x.data(), weight.data(), bias.data(), out.data());
    for (std::size_t index = 0; index < out.size(); ++index) {
      ASSERT_NEAR(out[index], expected[index], tolerance());
    }
    const Floats d_out = normal(out.size());
    Floats d_x(2 * x.size()), d_weight(weight.size()), d_bias(bias.size());
    kernel->backward(d_out.data(), d_x.data(), d_weight.data(), d_bias.data());
    const std::size_t nudged = size(weight.size()) - 1;
    const auto loss = [&](float change) {
      Floats moved = weight;
      moved[nudged] += change;
      return std::inner_product(d_out.begin(), d_out.end(), slow_bilstm(shape, x, moved, bias).begin(), 0.0);
    };
    EXPECT_NEAR(d_weight[nudged], (loss(1e-3F) - loss(-1e-3F)) / 2e-3, 5 * tolerance());
  }
}

std::vector<double> slow_attention(const AttentionShape& shape, const Floats& x, const Floats& form) {
  const auto [batch, rows, width, training] = shape;
  std::vector<double> out(batch * width);
  for (std::size_t query = 0; query < batch * rows; ++query) {
    const float* window = &x[query / rows * rows * width];
    std::vector<double> weights(rows);
    for (std::size_t key = 0; key < rows; ++key) {
      for (std::size_t cell = 0; cell < form.size(); ++cell) {
        weights[key] +=
            double{x[query * width + cell / width]} * form[cell] * window[key * width + cell % width];
      }
      weights[key] = std::exp(weights[key]);
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0) * static_cast<double>(rows);
    for (std::size_t cell = 0; cell < rows * width; ++cell) {
      out[query / rows * width + cell % width] += weights[cell / width] / total * window[cell];
    }
  }
  return out;
}

TEST_P(SlowVersions, MeanAttentionAndItsGradients) {
  for (int trial = 0; trial < 4; ++trial) {
    const AttentionShape shape{size(15), size(19), size(35), true};
    const Floats x = normal(shape.batch * shape.rows * shape.width);
    const Floats form = normal(shape.width * shape.width, 1.0F / static_cast<float>(shape.width));
    const std::vector<double> expected = slow_attention(shape, x, form);
    Floats out(expected.size());
    const auto kernel = make_mean_attention(shape, precision());
    kernel->forward(x.data(), form.data(), out.data());
    for (std::size_t index = 0; index < out.size(); ++index) {
      ASSERT_NEAR(out[index], expected[index], tolerance());
    }
    const Floats d_out = normal(out.size());
    Floats d_x(x.size()), d_form(form.size());
    kernel->backward(x.data(), form.data(), d_out.data(), d_x.data(), d_form.data());
    const std::size_t in_x = size(x.size()) - 1, in_form = size(form.size()) - 1;
    const auto loss = [&](float of_x, float of_form) {
      Floats moved_x = x, moved_form = form;
      moved_x[in_x] += of_x;
      moved_form[in_form] += of_form;
      return std::inner_product(d_out.begin(), d_out.end(),
                                slow_attention(shape, moved_x, moved_form).begin(), 0.0);
    };
    EXPECT_NEAR(d_x[in_x], (loss(1e-3F, 0) - loss(-1e-3F, 0)) / 2e-3, 5 * tolerance());
    EXPECT_NEAR(d_form[in_form], (loss(0, 1e-3F) - loss(0, -1e-3F)) / 2e-3, 5 * tolerance());
  }
}

TEST_P(SlowVersions, SoftmaxAndLayerNorm) {
  for (const std::size_t columns : {2, 7, 24, 65}) {
    Floats x = normal(columns, 5), out(columns);
    const Floats gain = normal(columns), shift = normal(columns);
    layer_norm(x.data(), 1, columns, gain.data(), shift.data(), out.data());
    const double mean = std::accumulate(x.begin(), x.end(), 0.0) / columns;
    const double variance = std::accumulate(x.begin(), x.end(), 0.0, [&](double sum, float value) {
      return sum + std::pow(value - mean, 2) / columns;
    });
    for (std::size_t index = 0; index < columns; ++index) {
      EXPECT_NEAR(out[index], (x[index] - mean) / std::sqrt(variance + 1e-5) * gain[index] + shift[index],
                  1e-4);
    }
    x[0] = -INFINITY;
    softmax(x.data(), 1, columns, out.data());
    const double total = std::accumulate(x.begin(), x.end(), 0.0,
                                         [](double sum, double value) { return sum + std::exp(value); });
    for (std::size_t index = 0; index < columns; ++index) {
      EXPECT_NEAR(out[index], std::exp(x[index]) / total, 1e-6);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, SlowVersions,
                         ::testing::Combine(::testing::ValuesIn(instruction_sets()),
                                            ::testing::Values(Precision::kAuto, Precision::kFloat32)),
                         [](const auto& info) {
                           return std::get<0>(info.param) +
                                  (std::get<1>(info.param) == Precision::kAuto ? "" : "_fp32");
                         });

}  // namespace
}  // namespace heliocast::kernels
