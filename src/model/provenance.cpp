#include "heliocast/model/provenance.h"

#include <fmt/format.h>

#include "heliocast/core/version.h"
#include "heliocast/nn/network.h"

namespace heliocast::model {

Provenance Provenance::current(forecast::Device device) {
  return {fmt::format("{}-r{}", version(), kResultsRevision), nn::multiplies_in_bf16(device)};
}

std::string Provenance::tag(const Config& config) const {
  const bool bf16 = has_bf16 && config.networks > 0 && !config.network.float32;
  return code.empty() ? "" : code + (bf16 ? "-bf16" : "-fp32");
}

}  // namespace heliocast::model
