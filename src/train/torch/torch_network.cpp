#include "train/torch/torch_network.h"

#include <mutex>

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <c10/core/GradMode.h>

#include "heliocast/core/error.h"

namespace heliocast::train {
namespace {

/// LibTorch's own operators stay on one thread, because their sums would depend on the thread count.
at::Device open_device(Device device) {
  static std::once_flag once;
  std::call_once(once, [] {
    at::set_num_threads(1);
    at::globalContext().setAllowTF32CuDNN(false);  // Otherwise a GPU's LSTM rounds to 10 bits.
  });
  at::init_num_threads();
  require_device(device);
  return device == Device::kCuda ? at::Device(at::kCUDA, 0) : at::Device(at::kCPU);
}

}  // namespace

bool multiplies_in_bf16(Device device) { return device == Device::kCpu && kernels::has_bf16(); }

void require_device(Device device) {
  if (device == Device::kCuda && !at::hasCUDA()) {
    throw InputError(
        "--device cuda: no GPU can be used, because there is none or because this program was built with a "
        "CPU-only LibTorch; use --device cpu");
  }
}

model::NetworkLoader torch_networks(Device device) {
  require_device(device);
  return [device](const model::Arrays& arrays, const model::NetworkDesign& design) {
    return std::make_unique<TorchNetwork>(arrays, design, device, 0);
  };
}

model::NetworkLoader networks_on(Device device) {
  return device == Device::kCpu ? model::load_network : torch_networks(device);
}

TorchNetwork::TorchNetwork(const model::Arrays& stored, const model::NetworkDesign& design, Device device,
                           std::uint64_t seed)
    : NetworkOn({.precision = model::precision_of(design.options),
                 .dropout = design.options.dropout,
                 .device = open_device(device)},
                stored, design, seed) {}

std::vector<float> TorchNetwork::predict(const dataset::Batch& batch) const {
  at::init_num_threads();
  const c10::NoGradGuard no_gradients;
  return NetworkOn::predict(batch);
}

std::size_t TorchNetwork::batch_windows(std::size_t leads) const {
  constexpr std::size_t kToFillGpu = 4096;
  return pass().device.is_cpu() ? NetworkOn::batch_windows(leads) : kToFillGpu;
}

model::Arrays TorchNetwork::save() const {
  model::Arrays stored;
  for (const auto& entry : arrays().entries()) {
    stored[entry.name] = to_array(pass(), entry.tensor);
  }
  return stored;
}

void TorchNetwork::restore(const model::Arrays& stored) const {
  for (const auto& entry : arrays().entries()) {
    copy_into(entry.tensor, stored, entry.name);
  }
}

void copy_into(const Tensor& tensor, const model::Arrays& arrays, const std::string& name) {
  tensor.detach().copy_(make_parameter({}, model::expect(arrays, name, tensor.sizes().vec()), false));
}

}  // namespace heliocast::train
