#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "heliocast/dataset/window_set.h"

namespace heliocast::dataset {

/// All that a learner may read for some leads of some issues. Training, a live forecast and `--all` get it
/// from the same code. It must not outlive its WindowSet.
struct Batch {
  /// In `wanted`, the pairs of an issue must be adjacent, with their leads ascending. Given `random`,
  /// optional sensors are dropped from the fraction `sensor_dropout` of the windows, and the weather is
  /// blurred.
  Batch(const WindowSet& from, std::span<const IssueLead> wanted, double sensor_dropout = 0,
        std::mt19937_64* random = nullptr);

  const WindowSet* windows;

  // These have one entry for each window, that is, for each issue.
  std::vector<const float*> history;  ///< Each points to [row][input], oldest first, whatever `present` says.
  Matrix context;
  Matrix present;            ///< By sensor: 1, or 0 if its inputs must be taken as 0.
  std::vector<float> bases;  ///< See Interval::base.
  Matrix weather;            ///< The runs' features, with a row for every lead of each window.

  // These have one entry for each pair.
  std::vector<IssueLead> pairs;
  std::vector<std::int64_t> window_of;
  Matrix ahead;  ///< The target interval's own inputs. They are 0, the mean, where masked.
  std::vector<StartingPoint> starting_points;

  [[nodiscard]] const Interval& target(std::size_t pair) const { return windows->target(pairs[pair]); }
  /// The forecast that a learner's output of 0 stands for.
  [[nodiscard]] float start(std::size_t pair) const {
    return target(pair).floor + target(pair).gain * starting_index(pair);
  }
  [[nodiscard]] float starting_index(std::size_t pair) const {
    return starting_points[pair].index(bases[window_of[pair]]);
  }
  /// The output that would be exactly right.
  [[nodiscard]] float wanted_output(std::size_t pair) const {
    return (target(pair).truth - start(pair)) / target(pair).scale;
  }
  /// The pair's row in `weather`.
  [[nodiscard]] std::size_t weather_row(std::size_t pair) const {
    return window_of[pair] * windows->leads + pairs[pair].lead - 1;
  }
  /// The same windows, each with the leads from 1 to `last`.
  [[nodiscard]] Batch with_leads(std::size_t last) const;

 private:
  void read_ahead();
};

/// Cuts pairs into runs of at most `windows` issues.
std::vector<std::span<const IssueLead>> batches_of(std::span<const IssueLead> pairs, std::size_t windows);

/// The pairs of `issues` that serve as examples for `role`. Lead 1 is always kept. Later leads are sampled at
/// random, so that an issue gives about `most_leads` pairs at most.
std::vector<IssueLead> examples(const WindowSet& windows, std::span<const std::size_t> issues, Role role,
                                std::size_t most_leads, std::mt19937_64& random);

/// Lead 1 of each issue.
std::vector<IssueLead> first_leads(std::span<const std::size_t> issues);

/// Uniform on [0, 1). Unlike the standard distributions, it is the same in every library.
inline double uniform(std::mt19937_64& random) { return static_cast<double>(random() >> 11) * 0x1p-53; }

/// With the chance `share`, clears some or all of the optional sensors in one row of Batch::present.
void drop_sensors(std::span<float> present, double share, std::mt19937_64& random);

}  // namespace heliocast::dataset
