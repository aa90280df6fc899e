#pragma once

#include <filesystem>
#include <span>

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

  /// Trainable parameters. Trees count their leaves.
  [[nodiscard]] std::size_t parameters() const;
  /// How to read the files for this model.
  [[nodiscard]] io::ReadOptions read_options() const;
};

std::string serialize(const Model& model);
/// Checks everything, so that a model which loads can be used. Throws InputError.
Model deserialize(std::string_view bytes, std::string_view source);
Model load_model(const std::filesystem::path& path);

}  // namespace heliocast::model
