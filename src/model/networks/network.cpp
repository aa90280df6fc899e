#include "heliocast/model/networks/network.h"

#include "heliocast/model/networks/network_on.h"
#include "heliocast/model/networks/plain_ops.h"

namespace heliocast::model {

std::size_t Network::parameters() const {
  std::size_t count = 0;
  for (const LayerSummary& layer : layers()) {
    count += layer.parameters;
  }
  return count;
}

std::unique_ptr<Network> load_network(const Arrays& arrays, const NetworkDesign& design) {
  return std::make_unique<NetworkOn<PlainPass>>(PlainPass{precision_of(design.options)}, arrays, design, 0);
}

}  // namespace heliocast::model
