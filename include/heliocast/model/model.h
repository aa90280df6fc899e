#pragma once

#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "heliocast/core/forecast_set.h"
#include "heliocast/data/reader.h"
#include "heliocast/features/layout.h"
#include "heliocast/forecast/training.h"
#include "heliocast/model/config.h"
#include "heliocast/model/site_profile.h"

namespace heliocast::model {

/// A trained forecaster with all that it needs: config, sites, scalers, weights and references' constants.
struct Model {
  Config config;
  features::Layout layout;
  std::vector<SiteProfile> sites;
  forecast::Arrays arrays;  ///< Under each member's name, and the blend's own under `blend`.

  /// The nearest training site at the same_place(), whatever its name. Null if there is none.
  [[nodiscard]] const SiteProfile* find(const Site& site) const;
  /// That site's profile, or else the mean of all the training sites'.
  [[nodiscard]] SiteProfile profile(const Site& site) const;

  /// The periods in which the model learned from the weather of `series`: at the same place, or from the same
  /// readings.
  [[nodiscard]] std::vector<Period> trained_periods(const TimeSeries& series) const;
  /// Trainable parameters. Trees count their leaves.
  [[nodiscard]] std::size_t parameters() const;
};

std::string serialize(const Model& model);
/// Checks everything, so that a model which loads can be used. Throws InputError.
Model deserialize(std::string_view bytes, std::string_view source);
Model load_model(const std::filesystem::path& path);

struct TrainOptions {
  Period period;  ///< The rows to use. `split` divides them.
  forecast::Device device = forecast::Device::kCpu;
  forecast::Supervision supervision;
  const Model* start = nullptr;  ///< A model to continue from. Its inputs and scalers are kept.
};

struct Trained {
  Model model;
  std::vector<forecast::Epoch> curve;  ///< Of the first network. Empty without one.
  double validation_rmse = 0;          ///< Daytime, at lead 1, in W/m².
  /// With TrainOptions::start: how far the model moved from it towards what was trained, from 0 to 1.
  double step = 1;
};

/// Training was stopped before any learner had a result.
struct NothingLearned : std::runtime_error {
  NothingLearned() : std::runtime_error("training was stopped before anything was learned") {}
};

/// Uses the caller's thread budget, and gives the same bytes with any. Safe to call from several threads.
Trained train(const Config& config, std::span<const data::Reading> sites, const TrainOptions& options);

/// Where the last `fraction` of the sites' rows in `period` starts: the rows that `split.test` keeps from
/// training. It is one moment for all of them, so that no site is trained on the days that test another.
Time test_start(std::span<const data::Reading> sites, Period period, double fraction);

/// The mean attention weights over the usable windows of `period`, [window][window]. Empty without attention.
std::vector<float> attention_map(const Model& model, const TimeSeries& series, Period period);

}  // namespace heliocast::model
