// Grows trees with LightGBM's C API, and copies them out.

#include <cmath>
#include <stdexcept>

#include <LightGBM/c_api.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "heliocast/model/forecasters/forest.h"
#include "train/example_table.h"
#include "train/learners.h"

namespace heliocast::train {
namespace {

using Handle = std::unique_ptr<void, int (*)(void*)>;

constexpr int kPatience = 40;  // Rounds with no gain on the validation rows.

void check(int status) {
  if (status != 0) {
    throw std::runtime_error(fmt::format("LightGBM: {}", LGBM_GetLastError()));
  }
}

// One thread, because the groups run side by side, and because sums then do not depend on the thread count.
std::string settings(const model::TreeOptions& options, std::uint64_t seed) {
  return fmt::format(
      "objective=regression metric=l2 verbosity=-1 num_threads=1 deterministic=true force_col_wise=true "
      "seed={} max_depth={} num_leaves={} min_data_in_leaf={} learning_rate={} max_bin=63 use_missing=false "
      "extra_trees=true feature_fraction=0.4 bagging_fraction=0.7 bagging_freq=1 lambda_l2=2",
      seed % (1U << 30), model::Tree::kDepth, options.leaves, options.min_examples, options.learning_rate);
}

Handle make_dataset(const ExampleTable& table, const std::string& settings, void* bins_from) {
  const auto size = static_cast<int>(table.size());
  void* handle = nullptr;
  check(LGBM_DatasetCreateFromMat(table.rows.data(), C_API_DTYPE_FLOAT32, size, static_cast<int>(table.width),
                                  /*is_row_major=*/1, settings.c_str(), bins_from, &handle));
  Handle dataset(handle, LGBM_DatasetFree);
  check(LGBM_DatasetSetField(handle, "label", table.targets.data(), size, C_API_DTYPE_FLOAT32));
  check(LGBM_DatasetSetField(handle, "weight", table.weights.data(), size, C_API_DTYPE_FLOAT32));
  return dataset;
}

void copy_node(const nlohmann::json& from, model::Tree& tree, std::size_t node) {
  if (node >= model::Tree::kLeaves) {
    tree.leaves[node - model::Tree::kLeaves] = from.at("leaf_value");
    return;
  }
  const bool splits = from.contains("threshold");
  if (splits) {
    // LightGBM compares in double, so take the last float that is not above its threshold.
    const double threshold = from["threshold"];
    const auto rounded = static_cast<float>(threshold);
    tree.thresholds[node] = rounded > threshold ? std::nextafter(rounded, -INFINITY) : rounded;
    tree.columns[node] = from["split_feature"];
  }
  copy_node(splits ? from["left_child"] : from, tree, 2 * node);
  copy_node(splits ? from["right_child"] : from, tree, 2 * node + 1);
}

void append_trees(void* booster, int rounds, std::vector<model::Tree>& trees) {
  std::string text(std::size_t{1} << 16, '\0');
  for (std::int64_t length = rounds * std::int64_t{1 << 14}; length > std::ssize(text) || text[0] == '\0';) {
    text.assign(std::max<std::size_t>(length, text.size()), '\0');
    check(LGBM_BoosterDumpModel(booster, 0, rounds, C_API_FEATURE_IMPORTANCE_SPLIT, std::ssize(text), &length,
                                text.data()));
  }
  const auto model = nlohmann::json::parse(text.c_str());
  for (const auto& tree : model.at("tree_info")) {
    copy_node(tree.at("tree_structure"), trees.emplace_back(), 1);
  }
}

/// Boosts until the validation error stops falling, and returns the number of trees at its least. A round
/// that finds no split adds no tree, but the next draws other rows, columns and thresholds, and may find one.
int boost(void* booster, int most, const Supervision& supervision) {
  double least = INFINITY;
  int best_round = 1;
  int trees = 1;
  for (int round = 1; round <= std::min(most, best_round + kPatience) && !supervision.stopping(); ++round) {
    int empty = 0;
    check(LGBM_BoosterUpdateOneIter(booster, &empty));
    int metrics = 0;
    double error = 0;
    check(LGBM_BoosterGetEval(booster, /*data_idx=*/1, &metrics, &error));
    if (error < least) {
      least = error;
      best_round = round;
      check(LGBM_BoosterGetCurrentIteration(booster, &trees));
    }
  }
  return trees;
}

}  // namespace

model::Arrays train_trees(const dataset::WindowSet& windows, const model::TreeOptions& options,
                          const LearnerJob& job) {
  const auto earlier = job.start.empty() ? nullptr : std::make_unique<model::Forest>(job.start, windows);
  const std::string text = settings(options, job.seed);
  return fit_groups(windows, job, earlier.get(),
                    [&](std::size_t group, const ExampleTable& training, const ExampleTable& validation) {
                      std::vector<model::Tree> trees =
                          earlier ? earlier->trees(group) : std::vector<model::Tree>{};
                      if (training.size() > 0 && validation.size() > 0 && !job.supervision.stopping()) {
                        const Handle training_set = make_dataset(training, text, nullptr);
                        const Handle validation_set = make_dataset(validation, text, training_set.get());
                        void* handle = nullptr;
                        check(LGBM_BoosterCreate(training_set.get(), text.c_str(), &handle));
                        const Handle booster(handle, LGBM_BoosterFree);
                        check(LGBM_BoosterAddValidData(handle, validation_set.get()));
                        append_trees(handle, boost(handle, options.rounds, job.supervision), trees);
                      }
                      return to_array(trees);
                    });
}

model::Arrays shrink_added_trees(const model::Arrays& start, model::Arrays continued, double share) {
  constexpr std::size_t kTreeSize = 3 * model::Tree::kLeaves;
  if (share == 0) {
    return start;
  }
  for (auto& [name, array] : continued) {
    for (std::size_t tree = start.at(name).values.size(); tree < array.values.size(); tree += kTreeSize) {
      for (float& leaf : std::span(array.values).subspan(tree, kTreeSize).last(model::Tree::kLeaves)) {
        leaf *= static_cast<float>(share);
      }
    }
  }
  return continued;
}

}  // namespace heliocast::train
