#include "heliocast/train/provenance.h"

#include <fmt/format.h>

#include "heliocast/core/version.h"
#include "heliocast/train/device.h"

namespace heliocast::train {

Provenance Provenance::current(Device device) {
  return {fmt::format("{}-r{}", version(), kResultsRevision), multiplies_in_bf16(device)};
}

std::string Provenance::tag(const model::Config& config) const {
  const bool bf16 = has_bf16 && config.networks > 0 && !config.network.float32;
  return code.empty() ? "" : code + (bf16 ? "-bf16" : "-fp32");
}

}  // namespace heliocast::train
