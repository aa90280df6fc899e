#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "heliocast/model/arrays.h"
#include "heliocast/model/forecasters/learner.h"
#include "heliocast/model/networks/inputs.h"
#include "heliocast/model/networks/options.h"

namespace heliocast::model {

/// All that decides a network's shape.
struct NetworkDesign {
  NetworkOptions options;
  InputWidths widths;
  std::vector<double> levels;  ///< The probabilities of the quantiles that it gives.
};

struct LayerSummary {
  std::string name;
  std::string shapes;  ///< The shapes of the layer's trainable arrays.
  std::size_t parameters = 0;
};

class Network : public Learner {
 public:
  [[nodiscard]] virtual std::vector<LayerSummary> layers() const = 0;
  [[nodiscard]] std::size_t parameters() const final;

  /// The self-attention weights, [window][head][row][row]. Empty without attention.
  [[nodiscard]] virtual Array attention(const dataset::Batch& batch) const = 0;
};

/// A network that runs on plain arrays. Throws InputError if the arrays do not fit the design.
std::unique_ptr<Network> load_network(const Arrays& arrays, const NetworkDesign& design);

/// Where a model's networks run: load_network(), or the trainer's loader for a GPU.
using NetworkLoader = std::function<std::unique_ptr<Network>(const Arrays&, const NetworkDesign&)>;

}  // namespace heliocast::model
