#pragma once

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "heliocast/model/arrays.h"

namespace heliocast::model {

/// Weights get the L2 penalty, and statistics are not trained.
enum class ParameterKind { kWeight, kBias, kStatistic };

/// How a fresh array starts: `value`, plus noise that is uniform within ±`spread`, or normal with that
/// deviation.
struct Initialiser {
  double value = 0;
  double spread = 0;
  bool normal = false;

  [[nodiscard]] Array draw(const Shape& shape, std::mt19937_64& random) const;
};

/// A network's arrays, in the order in which its layers asked for them. Names are `layer.array`.
template <typename Pass>
class Parameters {
 public:
  using Tensor = typename Pass::Tensor;

  struct Entry {
    std::string name;
    ParameterKind kind;
    Shape shape;
    Tensor tensor;
  };

  /// Arrays come from `stored`, which must last while layers are being made. If it is empty, they start
  /// afresh from `seed`.
  Parameters(const Pass& pass, const Arrays& stored, std::uint64_t seed)
      : pass_(pass), stored_(stored.empty() ? nullptr : &stored), random_(seed) {}

  Tensor add(const std::string& name, ParameterKind kind, const Shape& shape, Initialiser start) {
    const bool trainable = kind != ParameterKind::kStatistic;
    Tensor tensor = stored_ == nullptr ? make_parameter(pass_, start.draw(shape, random_), trainable)
                                       : make_parameter(pass_, expect(*stored_, name, shape), trainable);
    entries_.push_back({name, kind, shape, tensor});
    return tensor;
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  Pass pass_;
  const Arrays* stored_;
  std::mt19937_64 random_;
  std::vector<Entry> entries_;
};

/// x · weight + bias, over the last axis of x. The bias may be undefined.
template <typename Pass, typename Tensor>
Tensor linear(const Pass& pass, const Tensor& x, const Tensor& weight, const Tensor& bias = {}) {
  if (x.dim() == 2) {
    return multiply(pass, x, weight, bias);
  }
  return multiply(pass, x.reshape({-1, x.size(2)}), weight, bias).reshape({x.size(0), x.size(1), -1});
}

/// Side by side along the last axis, passing over undefined tensors. Undefined if all are.
template <typename Pass>
typename Pass::Tensor join(const Pass& pass, std::vector<typename Pass::Tensor> columns) {
  std::erase_if(columns, [](const auto& column) { return !column.defined(); });
  columns.resize(std::max<std::size_t>(columns.size(), 1));
  return columns.size() == 1 ? columns[0] : concatenate(pass, columns, columns[0].dim() - 1);
}

/// A fully connected layer.
template <typename Pass>
struct Dense {
  using Tensor = typename Pass::Tensor;

  /// The weights start within ±`gain`/√inputs.
  Dense(Parameters<Pass>& parameters, const std::string& name, std::int64_t inputs, std::int64_t outputs,
        double gain = 1)
      : weight(parameters.add(name + ".weight", ParameterKind::kWeight, {inputs, outputs},
                              {.spread = gain / std::sqrt(inputs)})),
        bias(parameters.add(name + ".bias", ParameterKind::kBias, {outputs}, {})) {}

  Tensor operator()(const Pass& pass, const Tensor& x) const { return linear(pass, x, weight, bias); }

  Tensor weight;  ///< [inputs][outputs]
  Tensor bias;
};

template <typename Tensor>
struct BatchNorm {
  Tensor gain;
  Tensor shift;
  Tensor mean;  ///< Running averages, which are not trained.
  Tensor variance;
};

}  // namespace heliocast::model
