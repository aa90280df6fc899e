// Kernel speeds, in floating-point operations a second. The last argument is 0 for the default precision and
// 1 for fp32.

#include <random>
#include <vector>

#include <benchmark/benchmark.h>

#include "heliocast/kernels/kernels.h"

namespace heliocast::kernels {
namespace {

constexpr std::size_t kBatch = 128;
constexpr std::size_t kSteps = 24;

std::vector<float> noise(std::size_t count) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal(0, 0.1F);
  std::vector<float> values(count);
  for (float& value : values) {
    value = normal(random);
  }
  return values;
}

void count_operations(benchmark::State& state, std::size_t products) {
  state.counters["flops"] = {2.0 * static_cast<double>(products),
                             benchmark::Counter::kIsIterationInvariantRate};
}

void lstm(benchmark::State& state, bool training) {
  const std::size_t inputs = state.range(0);
  const std::size_t units = state.range(1);
  const auto x = noise(kBatch * kSteps * inputs);
  const auto weight = noise(8 * (inputs + units) * units);
  const auto bias = noise(8 * units);
  std::vector<float> out(kBatch * 2 * units);
  std::vector<float> d_x(2 * x.size());
  auto d_weight = weight;
  auto d_bias = bias;
  for ([[maybe_unused]] const auto iteration : state) {
    const auto pass =
        make_bilstm({kBatch, kSteps, inputs, units, false, training}, static_cast<Precision>(state.range(2)));
    pass->forward(x.data(), weight.data(), bias.data(), out.data());
    if (training) {
      pass->backward(out.data(), d_x.data(), d_weight.data(), d_bias.data());
    }
  }
  count_operations(state, kBatch * kSteps * weight.size() * (training ? 3 : 1));
}

void product(benchmark::State& state) {
  const std::size_t size = state.range(0);
  const auto a = noise(kBatch * kSteps * size);
  const auto b = noise(size * size);
  auto out = a;
  for ([[maybe_unused]] const auto iteration : state) {
    multiply({{a.data(), kBatch * kSteps, size, size, 1}, {b.data(), size, size, size, 1}},
             static_cast<Precision>(state.range(1)), out.data());
  }
  count_operations(state, a.size() * size);
}

void mask(benchmark::State& state) {
  std::vector<float> values(kBatch * kSteps * 64);
  for ([[maybe_unused]] const auto iteration : state) {
    dropout_mask({0.1F, 1}, values.size(), values.data());
  }
}

void lstm_shapes(benchmark::Benchmark* cases) {
  cases->Args({64, 210, 0})
      ->Args({64, 210, 1})
      ->Args({32, 32, 0})
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(lstm, forecast, false)->Apply(lstm_shapes);
BENCHMARK_CAPTURE(lstm, train, true)->Apply(lstm_shapes);
BENCHMARK(product)->ArgsProduct({{64, 420}, {0, 1}})->UseRealTime()->Unit(benchmark::kMicrosecond);
BENCHMARK(mask)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace heliocast::kernels
