#pragma once

#include <functional>

#include "heliocast/study/folder.h"

namespace heliocast::study {

struct Trial {
  std::vector<std::string> assignments;  ///< KEY=VALUE, for each dimension of the space.
  RunRecord record;
};

/// A search's trials, which the folder keeps. The same recipe and data always give the same trials.
class Tuning {
 public:
  /// Takes in the trials that the folder already has. The folder must outlive the object.
  Tuning(Recipe recipe, TrainingData data, const StudyFolder& folder, std::size_t budget,
         train::Device device);

  /// The trials still to do. 0 for a recipe with nothing to tune.
  [[nodiscard]] std::size_t remaining() const { return budget_ - trials_.size(); }
  /// Runs the remaining trials. `on_trial` is called after each, from any thread, with a line for the log.
  void finish(const std::function<void(const std::string&)>& on_trial);

  /// The first is the recipe as it stands.
  [[nodiscard]] const std::vector<Trial>& trials() const { return trials_; }
  /// The index of the trial with the lowest validation RMSE.
  [[nodiscard]] std::size_t best() const;
  /// The recipe's config, with the best trial's settings if there are any.
  [[nodiscard]] model::Config best_config() const;

 private:
  struct Proposal {
    Point point;
    std::vector<std::string> assignments;
    model::Config config;
    std::string record;
  };

  [[nodiscard]] Proposal proposal(Point point, bool as_given) const;
  /// Takes in the folder's stored trials, a batch at a time, and stops at the first incomplete batch.
  void replay();
  [[nodiscard]] RunRecord attempt(const model::Config& config) const;

  Recipe recipe_;
  TrainingData data_;
  const StudyFolder& folder_;
  std::size_t budget_;
  train::Device device_;
  std::vector<Trial> trials_;
  std::vector<Observation> history_;
  std::vector<Proposal> batch_;
  std::vector<double> limits_;  ///< By epoch: a trial whose best validation RMSE is still above this stops.
};

/// Writes the trials and the best config to the folder, and prints them.
void publish_tuning(const Tuning& tuning, const Recipe& recipe, const StudyFolder& folder);

}  // namespace heliocast::study
