#pragma once

#include "heliocast/model/networks/network.h"

namespace heliocast::train {

enum class Device { kCpu, kCuda };

/// Throws InputError if this build or this machine lacks the device.
void require_device(Device device);

/// Whether networks whose precision is `auto` multiply in bf16 on this device.
bool multiplies_in_bf16(Device device);

/// Loads networks that run through LibTorch, as they did in training.
model::NetworkLoader torch_networks(Device device);

/// Loads networks to forecast with: on plain arrays for the CPU, and through LibTorch for a GPU.
model::NetworkLoader networks_on(Device device);

}  // namespace heliocast::train
