#include "heliocast/forecast/forecaster.h"

#include <bit>

namespace heliocast::forecast {

std::size_t lead_group(std::size_t lead) { return std::bit_width(lead - 1); }

std::vector<features::Pair> examples(const features::WindowSet& windows, std::span<const std::size_t> issues,
                                     features::Role role, std::size_t most_leads, std::mt19937_64& random) {
  const double share = static_cast<double>(most_leads) / static_cast<double>(windows.leads);
  std::vector<features::Pair> pairs;
  for (const std::size_t issue : issues) {
    for (features::Pair pair{static_cast<std::uint32_t>(issue), 1}; pair.lead <= windows.leads; ++pair.lead) {
      if (windows.serves(pair, role) && (pair.lead == 1 || share >= 1 || uniform(random) < share)) {
        pairs.push_back(pair);
      }
    }
  }
  return pairs;
}

void drop_sensors(std::span<float> present, double share, std::mt19937_64& random) {
  if (present.size() == 1 || uniform(random) >= share) {
    return;
  }
  const double chance =
      1.25 * uniform(random);  // Past 1, every sensor goes: the commonest case is a GHI-only file.
  for (float& sensor : present.subspan(1)) {
    if (uniform(random) < chance) {
      sensor = 0;
    }
  }
}

}  // namespace heliocast::forecast
