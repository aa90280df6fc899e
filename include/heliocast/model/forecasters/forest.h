#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "heliocast/model/forecasters/tabular.h"

namespace heliocast::model {

/// A complete binary tree, which needs no links and is walked with no branch. Node 1 is the root, node n has
/// the children 2n and 2n + 1, and node kLeaves + i is leaf i. A value above the threshold goes to the second
/// child.
struct Tree {
  static constexpr int kDepth = 6;
  static constexpr std::size_t kLeaves = 1 << kDepth;

  /// The column that each node tests: a whole number, stored as a float.
  std::array<float, kLeaves> columns{};
  std::array<float, kLeaves> thresholds{};
  std::array<float, kLeaves> leaves{};
};

/// [tree][3][kLeaves]
Array to_array(const std::vector<Tree>& trees);

/// The stored trees of every group of leads. Neither loading them nor forecasting uses LightGBM.
class Forest : public Tabular {
 public:
  /// Throws InputError if the arrays do not fit the inputs of `windows`, which may be empty.
  Forest(const Arrays& arrays, const dataset::WindowSet& windows);

  void add_outputs(std::size_t group, const float* rows, std::span<float> outputs) const override;
  [[nodiscard]] std::size_t parameters() const override;
  [[nodiscard]] const std::vector<Tree>& trees(std::size_t group) const { return groups_[group]; }

 private:
  std::vector<std::vector<Tree>> groups_;
};

}  // namespace heliocast::model
