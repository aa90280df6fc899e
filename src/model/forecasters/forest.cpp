#include "heliocast/model/forecasters/forest.h"

#include <algorithm>
#include <cstring>

#include "heliocast/core/error.h"

namespace heliocast::model {
namespace {

static_assert(sizeof(Tree) == 3 * Tree::kLeaves * sizeof(float));

/// Walks kRows rows down a tree together, so that their loads overlap.
template <std::size_t kRows>
void add_leaves(const Tree& tree, const float* rows, std::size_t width, float* outputs) {
  std::array<std::size_t, kRows> nodes;
  nodes.fill(1);
#pragma GCC unroll 6
  for (int level = 0; level < Tree::kDepth; ++level) {
#pragma GCC unroll 8
    for (std::size_t row = 0; row < kRows; ++row) {
      const std::size_t node = nodes[row];
      const float value = rows[row * width + static_cast<std::int64_t>(tree.columns[node])];
      nodes[row] = 2 * node + (value > tree.thresholds[node] ? 1 : 0);
    }
  }
#pragma GCC unroll 8
  for (std::size_t row = 0; row < kRows; ++row) {
    outputs[row] += tree.leaves[nodes[row] - Tree::kLeaves];
  }
}

}  // namespace

Array to_array(const std::vector<Tree>& trees) {
  Array array{{std::ssize(trees), 3, Tree::kLeaves}, {}};
  for (const Tree& tree : trees) {
    for (const auto& part : {tree.columns, tree.thresholds, tree.leaves}) {
      array.values.insert(array.values.end(), part.begin(), part.end());
    }
  }
  return array;
}

Forest::Forest(const Arrays& arrays, const dataset::WindowSet& windows) : Tabular(windows) {
  for (std::size_t group = 0; group <= lead_group(windows.leads); ++group) {
    const std::string name = group_name(group);
    const Shape shape{kAnySize, 3, Tree::kLeaves};
    const Array& array = expect(arrays, name, shape);
    const float* next = array.values.data();
    for (Tree& tree : groups_.emplace_back(array.shape[0])) {
      for (auto* part : {&tree.columns, &tree.thresholds, &tree.leaves}) {
        std::copy_n(next, Tree::kLeaves, part->begin());
        next += Tree::kLeaves;
      }
      if (!std::ranges::all_of(tree.columns, [&](float column) { return column >= 0 && column < width(); })) {
        throw InputError("a tree of '{}' reads a column that its inputs do not have", group_name(group));
      }
    }
  }
}

void Forest::add_outputs(std::size_t group, const float* rows, std::span<float> outputs) const {
  constexpr std::size_t kTogether = 8;
  for (const Tree& tree : groups_[group]) {
    std::size_t row = 0;
    for (; row + kTogether <= outputs.size(); row += kTogether) {
      add_leaves<kTogether>(tree, rows + row * width(), width(), &outputs[row]);
    }
    for (; row < outputs.size(); ++row) {
      add_leaves<1>(tree, rows + row * width(), width(), &outputs[row]);
    }
  }
}

std::size_t Forest::parameters() const {
  std::size_t leaves = 0;
  for (const std::vector<Tree>& group : groups_) {
    for (Tree tree : group) {  // A leaf above the last level is stored as a run of equal ones.
      leaves += std::ranges::unique(tree.leaves).begin() - tree.leaves.begin();
    }
  }
  return leaves;
}

}  // namespace heliocast::model
