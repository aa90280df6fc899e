#pragma once

#include <random>
#include <span>
#include <vector>

#include "heliocast/features/window_set.h"

namespace heliocast::forecast {

/// A trained learner: a network, trees or a linear model.
class Forecaster {
 public:
  virtual ~Forecaster() = default;

  /// [pair][outputs()], in the target's units (features::Interval). The pairs of an issue stand together.
  /// It uses the caller's thread budget, and a pair's result does not depend on the other pairs.
  [[nodiscard]] virtual std::vector<float> predict(const features::WindowSet& windows,
                                                   std::span<const features::Pair> pairs) const = 0;

  /// The first output is the point forecast. Any others are each quantile's distance from it.
  [[nodiscard]] virtual std::size_t outputs() const { return 1; }
  [[nodiscard]] virtual std::size_t parameters() const = 0;
};

/// Neighbouring leads that share trees, a linear model and a blend weight: 1, 2, 3-4, 5-8, 9-16 and so on.
std::size_t lead_group(std::size_t lead);

/// The examples of a role. Of the leads after the first, a random share is kept, so that the work for an
/// issue does not grow past that of `most_leads` leads.
std::vector<features::Pair> examples(const features::WindowSet& windows, std::span<const std::size_t> issues,
                                     features::Role role, std::size_t most_leads, std::mt19937_64& random);

/// Uniform on [0, 1). Unlike the standard distributions, it is the same in every library.
inline double uniform(std::mt19937_64& random) { return static_cast<double>(random() >> 11) * 0x1p-53; }

/// With the chance `share`, clears some or all of the optional sensors in one row of WindowSet::present.
void drop_sensors(std::span<float> present, double share, std::mt19937_64& random);

}  // namespace heliocast::forecast
