#include "train/memory.h"

#include <algorithm>
#include <cmath>
#include <fstream>

#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"

namespace heliocast::train {
namespace {

/// The least of the machine's memory with its swap, `ulimit -v`, and a container's limit, in bytes.
double allowed_bytes() {
  struct sysinfo machine{};
  sysinfo(&machine);
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  double bytes = std::min(static_cast<double>(machine.totalram + machine.totalswap) * machine.mem_unit,
                          static_cast<double>(address_space.rlim_cur));
  if (double of_container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> of_container) {
    bytes = std::min(bytes, of_container);
  }
  return bytes;
}

/// The floats that one network holds in a training step: its weights with their gradients and Adam's two
/// moments, and the activations of a batch.
double network_floats(const model::Config& config, double issues) {
  const model::NetworkOptions& network = config.network;
  const auto units = static_cast<double>(network.units);
  const auto rows = static_cast<double>(config.features.window);
  const double batch = std::min<double>(config.training.batch, issues / 4);
  const bool transformer = network.architecture == model::Architecture::kTransformer;
  const double layers = transformer ? static_cast<double>(network.blocks) : 1;
  const double attention =
      transformer || network.attention ? 2 * rows * rows * static_cast<double>(network.heads) : 0;
  return layers * (4 * 8 * units * units + batch * (8 * rows * units + attention));
}

}  // namespace

void require_memory(const model::Config& config, std::span<const io::Reading> sites,
                    const TrainOptions& options) {
  double rows = 0;
  for (const io::Reading& site : sites) {
    const Grid& grid = site.series.grid;
    rows +=
        static_cast<double>(grid.rows_before(options.period.until) - grid.rows_before(options.period.from)) *
        (1 - config.split.test);
  }
  // A row has its sun, its scales and its inputs. For trees, about half of the rows are also an example of 30
  // numbers or more.
  const double row_floats = 24 + static_cast<double>(config.features.inputs.size()) +
                            (config.with_trees || config.with_linear ? 15 : 0);
  const int networks_at_once =
      options.device == Device::kCpu ? std::min(config.networks, thread_budget()) : 0;
  const double needed = sizeof(float) * (rows * row_floats + networks_at_once * network_floats(config, rows));
  if (const double allowed = allowed_bytes(); needed > allowed) {
    throw InputError(
        "this training needs at least {:.1f} GB of memory, and only {:.1f} GB can be used; give fewer rows "
        "or a coarser --step, or lower --threads, training.batch, features.window or network.units",
        needed / 1e9, allowed / 1e9);
  }
}

}  // namespace heliocast::train
