#pragma once

#include <random>
#include <string>
#include <vector>

#include "heliocast/forecast/arrays.h"
#include "nn/ops.h"

namespace heliocast::nn {

/// A network's arrays, in the order in which its layers asked for them. Names are `layer.array`.
class Parameters {
 public:
  enum class Kind {
    kWeight,
    kBias,
    kStatistic
  };  // Weights get the L2 penalty, and statistics are not trained.

  struct Entry {
    std::string name;
    Kind kind;
    Tensor tensor;
  };

  /// How a fresh array starts: `value`, plus noise that is uniform within ±`spread`, or normal with that
  /// deviation.
  struct Start {
    double value = 0;
    double spread = 0;
    bool normal = false;
  };

  /// Arrays come from `stored`, which must last while layers are being made. If it is empty they start
  /// afresh, from a generator of their own, because LibTorch's is shared with the runs on other threads.
  Parameters(const forecast::Arrays& stored, std::uint64_t seed, at::Device device)
      : stored_(stored.empty() ? nullptr : &stored), random_(seed), device_(device) {}

  Tensor add(const std::string& name, Kind kind, const forecast::Shape& shape, Start start);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] forecast::Arrays save() const;
  void restore(const forecast::Arrays& arrays) const;

 private:
  const forecast::Arrays* stored_;
  std::mt19937_64 random_;
  at::Device device_;
  std::vector<Entry> entries_;
};

forecast::Array to_array(const Tensor& tensor);
/// Copies the array `name`, which must have the tensor's shape, into it.
void copy_into(const Tensor& tensor, const forecast::Arrays& arrays, const std::string& name);

/// A fully connected layer.
struct Dense {
  /// The weights start within ±`gain`/√inputs.
  Dense(Parameters& parameters, const std::string& name, std::int64_t inputs, std::int64_t outputs,
        double gain = 1);

  Tensor operator()(const Pass& pass, const Tensor& x) const { return linear(pass, x, weight, bias); }

  Tensor weight;  ///< [inputs][outputs]
  Tensor bias;
};

}  // namespace heliocast::nn
