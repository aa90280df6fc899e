#pragma once

#include <filesystem>
#include <span>

#include <memory>
#include <string>
#include <vector>

#include "heliocast/core/forecast_block.h"
#include "heliocast/dataset/input_layout.h"
#include "heliocast/io/reader.h"
#include "heliocast/model/arrays.h"
#include "heliocast/model/config.h"
#include "heliocast/model/site_profile.h"

namespace heliocast::model {

/// A trained forecaster with all that it needs: config, sites, scalers, weights and references' constants.
struct Model {
  Config config;
  dataset::InputLayout layout;
  std::vector<SiteProfile> sites;
  Arrays arrays;  ///< Under each member's name, and the blend's own under `blend`.
  /// With Prior::kGlobal, its own copy of the built-in model, so that a later release cannot change it.
  std::shared_ptr<const Model> pretrained;

  /// Whether it is `global` itself, which has no site of its own and reads any weather model.
  [[nodiscard]] bool is_global() const { return sites.empty() && pretrained != nullptr; }
  /// Whether a learner was trained. On a few days none is, and the prior forecasts alone.
  [[nodiscard]] bool has_learners() const;
  /// The weather models that it was trained with.
  [[nodiscard]] std::vector<std::string> weather_names() const;
  /// Those that it reads at a site, whether or not the site has their runs.
  [[nodiscard]] std::vector<std::string> weather_names_at(const TimeSeries& series) const;
  [[nodiscard]] bool reads_weather() const { return is_global() || !weather_names().empty(); }
  /// How far back a forecast compares runs with readings.
  [[nodiscard]] Seconds run_memory() const;
  /// Trainable parameters. Trees count their leaves.
  [[nodiscard]] std::size_t parameters() const;
  /// How to read the files for this model.
  [[nodiscard]] io::ReadOptions read_options() const;
};

/// For a site to which nothing is fitted.
SiteCalibration usual_calibration(const Config& config);

std::string serialize(const Model& model);
/// Checks everything, so that a model which loads can be used. Throws InputError.
Model deserialize(std::string_view bytes, std::string_view source);
/// `global` is the built-in model, unless a file has that name.
Model load_model(const std::filesystem::path& path);

inline constexpr std::string_view kGlobalName = "global";
/// Whether a path names the built-in model.
bool names_global(const std::filesystem::path& path);
/// The built-in network, with the sites that it was trained on. See docs/global.md.
std::shared_ptr<const Model> built_in_network();
/// That network made ready for any site, as `global` is.
Model global_model();
/// The periods in which the built-in network learned from the weather of `series`.
std::vector<Period> pretrained_periods(const TimeSeries& series);

}  // namespace heliocast::model
