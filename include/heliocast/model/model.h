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

namespace heliocast::model {

/// What a model knows of a site.
struct SiteProfile {
  Site site;
  data::ReadSettings settings;
  physics::Turbidity turbidity;
  forecast::Climate climate;
  Period trained{Time{}, Time{}};  ///< The span of the training and validation rows.
};

/// A trained forecaster with all that it needs: config, sites, scalers, weights and references' constants.
struct Model {
  Config config;
  features::Layout layout;
  std::vector<SiteProfile> sites;
  forecast::Arrays arrays;  ///< Under each member's name, and the blend's own under `blend`.

  /// The training site at that place, whatever its name. Null if there is none.
  [[nodiscard]] const SiteProfile* find(const Site& site) const;
  /// That site's profile, or else the mean of all the training sites'.
  [[nodiscard]] SiteProfile profile(const Site& site) const;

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
};

/// Training was stopped before any learner had a result.
struct NothingLearned : std::runtime_error {
  NothingLearned() : std::runtime_error("training was stopped before anything was learned") {}
};

/// Uses the caller's thread budget, and gives the same bytes with any. Safe to call from several threads.
Trained train(const Config& config, std::span<const data::Reading> sites, const TrainOptions& options);

/// Where the last `fraction` of a site's rows in `period` starts: the rows that `split.test` keeps from
/// training.
Time test_start(const TimeSeries& series, Period period, double fraction);

/// Forecasts from every usable window for the intervals that start in `period`. The sets are `model`; its
/// parts, if it is a blend; `persistence`, `smart_persistence`, `climatology` and `cliper`; and, with
/// quantiles, `ch_peen`.
Hindcast hindcast(const Model& model, const TimeSeries& series, Period period, forecast::Device device);

/// Appends those references to forecasts from elsewhere, and fills `observed`, `zenith` and `clear_sky`.
/// `forecasts.grid` is the series', and the references' constants come from its rows in `fit`.
void add_references(Hindcast& forecasts, const TimeSeries& series, Period fit,
                    const std::vector<double>& levels);

/// The mean attention weights over the usable windows of `period`, [window][window]. Empty without attention.
std::vector<float> attention_map(const Model& model, const TimeSeries& series, Period period);

}  // namespace heliocast::model
