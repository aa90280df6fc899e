#pragma once

#include <memory>
#include <string>
#include <vector>

#include "heliocast/forecast/forecaster.h"
#include "heliocast/forecast/training.h"
#include "heliocast/nn/options.h"

namespace heliocast::nn {

/// All that decides a network's shape, apart from its inputs, and where it runs.
struct Design {
  NetworkOptions options;
  std::vector<double> levels;  ///< Of the quantiles that it gives.
  forecast::Device device = forecast::Device::kCpu;
};

struct Layer {
  std::string name;
  std::string shapes;  ///< Of its trainable arrays.
  std::size_t parameters = 0;
};

class Network : public forecast::Forecaster {
 public:
  [[nodiscard]] virtual std::vector<Layer> layers() const = 0;

  /// The self-attention weights, [window][window], averaged over heads and issues. Empty without attention.
  [[nodiscard]] virtual std::vector<float> attention_map(const features::WindowSet& windows,
                                                         std::span<const std::size_t> issues) const = 0;
};

/// Throws InputError if the arrays do not fit the design and the inputs of `windows`, which may be empty.
std::unique_ptr<Network> load_network(const forecast::Arrays& arrays, const features::WindowSet& windows,
                                      const Design& design);

struct TrainedNetwork {
  forecast::Arrays arrays;  ///< From the epoch with the least validation error.
  std::vector<forecast::Epoch> curve;
};

TrainedNetwork train_network(const features::WindowSet& windows, const Design& design,
                             const TrainingOptions& options, const forecast::Lesson& lesson);

/// Whether networks whose precision is `auto` multiply in bf16 on this device.
bool multiplies_in_bf16(forecast::Device device);

/// Throws InputError if this build or this machine lacks the device.
void require_device(forecast::Device device);

}  // namespace heliocast::nn
