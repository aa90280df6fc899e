#include "nn/torch_network.h"

#include <mutex>

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <c10/core/GradMode.h>
#include <fmt/ranges.h>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "nn/transformer.h"

namespace heliocast::nn {
namespace {

using features::Pair;

/// LibTorch's own operators stay on one thread, because their sums would depend on the thread count.
at::Device open_device(forecast::Device device) {
  static std::once_flag once;
  std::call_once(once, [] {
    at::set_num_threads(1);
    at::globalContext().setAllowTF32CuDNN(false);  // Otherwise a GPU's LSTM rounds to 10 bits.
  });
  at::init_num_threads();
  require_device(device);
  return device == forecast::Device::kCuda ? at::Device(at::kCUDA, 0) : at::Device(at::kCPU);
}

/// Windows that are forecast at once: what fits a core's cache, or fills a GPU.
std::size_t batch_size(at::Device device) { return device.is_cpu() ? 256 : 4096; }

}  // namespace

bool multiplies_in_bf16(forecast::Device device) {
  return device == forecast::Device::kCpu && kernels::has_bf16();
}

void require_device(forecast::Device device) {
  if (device == forecast::Device::kCuda && !at::hasCUDA()) {
    throw InputError(
        "--device cuda: no GPU can be used, because there is none or because this program was built with a "
        "CPU-only LibTorch; use --device cpu");
  }
}

TorchNetwork::TorchNetwork(const forecast::Arrays& stored, const features::WindowSet& windows,
                           const Design& design, std::uint64_t seed)
    : device_(open_device(design.device)),
      pass_{design.options.float32 ? kernels::Precision::kFloat32 : kernels::Precision::kAuto,
            design.options.dropout},
      outputs_(1 + design.levels.size()),
      parameters_(stored, seed, device_) {
  const auto outputs = static_cast<std::int64_t>(outputs_);
  if (design.options.architecture == Architecture::kTransformer) {
    layers_ = std::make_unique<Transformer>(parameters_, design.options, Widths(windows), outputs);
  } else {
    layers_ = make_recurrent(parameters_, design.options, Widths(windows), outputs);
  }
}

std::vector<float> TorchNetwork::predict(const features::WindowSet& windows,
                                         std::span<const Pair> pairs) const {
  return pairs.empty() ? std::vector<float>() : predict(Resident(windows, device_), pairs);
}

std::vector<float> TorchNetwork::predict(const Resident& data, std::span<const Pair> pairs) const {
  std::vector<float> outputs(pairs.size() * outputs_);
  const auto batches = batches_of(pairs, batch_size(device_));
  parallel_for(batches.size(), [&](std::size_t index) {
    at::init_num_threads();
    const kernels::FlushDenormals flush;
    const c10::NoGradGuard no_gradients;
    const forecast::Array result = to_array(forward(pass_, Batch(data, batches[index])));
    std::ranges::copy(result.values, &outputs[(batches[index].data() - pairs.data()) * outputs_]);
  });
  return outputs;
}

std::vector<float> TorchNetwork::attention_map(const features::WindowSet& windows,
                                               std::span<const std::size_t> issues) const {
  const c10::NoGradGuard no_gradients;
  const Resident data(windows, device_);
  std::vector<Pair> pairs;
  for (const std::size_t issue : issues) {
    pairs.push_back({static_cast<std::uint32_t>(issue), 1});
  }
  Tensor total;
  for (const std::span<const Pair> batch : batches_of(pairs, batch_size(device_))) {
    const Tensor weights = layers_->attention(pass_, Batch(data, batch));
    if (!weights.defined()) {
      break;
    }
    const Tensor share = weights.mean(1).sum(0).div_(static_cast<double>(pairs.size()));
    total = total.defined() ? total.add_(share) : share;
  }
  return total.defined() ? to_array(total).values : std::vector<float>();
}

std::vector<Layer> TorchNetwork::layers() const {
  std::vector<Layer> layers;
  for (const auto& [name, kind, tensor] : parameters_.entries()) {
    const std::size_t dot = name.find('.');
    if (layers.empty() || layers.back().name != name.substr(0, dot)) {
      layers.push_back({.name = name.substr(0, dot)});
    }
    if (Layer& layer = layers.back(); kind != Parameters::Kind::kStatistic) {
      layer.shapes += fmt::format("{}{} {}", layer.shapes.empty() ? "" : ", ", name.substr(dot + 1),
                                  fmt::join(tensor.sizes().vec(), "x"));
      layer.parameters += tensor.numel();
    }
  }
  return layers;
}

std::size_t TorchNetwork::parameters() const {
  std::size_t count = 0;
  for (const Layer& layer : layers()) {
    count += layer.parameters;
  }
  return count;
}

std::unique_ptr<Network> load_network(const forecast::Arrays& arrays, const features::WindowSet& windows,
                                      const Design& design) {
  if (arrays.empty()) {
    throw InputError("a network has no arrays");
  }
  return std::make_unique<TorchNetwork>(arrays, windows, design, 0);
}

}  // namespace heliocast::nn
