#include "nn/parameters.h"

#include <cmath>

#include <ATen/ops/from_blob.h>
#include <c10/core/GradMode.h>

namespace heliocast::nn {
namespace {

Tensor view_of(const forecast::Array& array) {
  return at::from_blob(const_cast<float*>(array.values.data()), array.shape, at::kFloat);
}

}  // namespace

forecast::Array to_array(const Tensor& tensor) {
  const Tensor values = tensor.detach().cpu().contiguous();
  const float* first = values.const_data_ptr<float>();
  return {values.sizes().vec(), {first, first + values.numel()}};
}

void copy_into(const Tensor& tensor, const forecast::Arrays& arrays, const std::string& name) {
  tensor.detach().copy_(view_of(forecast::expect(arrays, name, tensor.sizes().vec())));
}

Tensor Parameters::add(const std::string& name, Kind kind, const forecast::Shape& shape, Start start) {
  forecast::Array fresh{shape, {}};
  if (stored_ == nullptr) {
    std::normal_distribution<double> normal;
    std::uniform_real_distribution<double> uniform(-1, 1);
    fresh.values.resize(c10::multiply_integers(shape));
    for (float& value : fresh.values) {
      value = static_cast<float>(start.value +
                                 start.spread * (start.normal ? normal(random_) : uniform(random_)));
    }
  }
  Tensor tensor = view_of(stored_ == nullptr ? fresh : forecast::expect(*stored_, name, shape))
                      .to(device_, at::kFloat, /*non_blocking=*/false, /*copy=*/true);
  entries_.push_back({name, kind, tensor.requires_grad_(kind != Kind::kStatistic)});
  return tensor;
}

forecast::Arrays Parameters::save() const {
  forecast::Arrays arrays;
  for (const Entry& entry : entries_) {
    arrays[entry.name] = to_array(entry.tensor);
  }
  return arrays;
}

void Parameters::restore(const forecast::Arrays& arrays) const {
  for (const Entry& entry : entries_) {
    copy_into(entry.tensor, arrays, entry.name);
  }
}

Dense::Dense(Parameters& parameters, const std::string& name, std::int64_t inputs, std::int64_t outputs,
             double gain)
    : weight(parameters.add(name + ".weight", Parameters::Kind::kWeight, {inputs, outputs},
                            {.spread = gain / std::sqrt(inputs)})),
      bias(parameters.add(name + ".bias", Parameters::Kind::kBias, {outputs}, {})) {}

}  // namespace heliocast::nn
