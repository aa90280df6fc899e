#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "heliocast/core/json.h"
#include "heliocast/dataset/options.h"
#include "heliocast/io/settings.h"
#include "heliocast/model/forecasters/references.h"

#include "heliocast/model/networks/options.h"

namespace heliocast::model {

/// A built-in config, such as `paper`, or a JSON file, as it is written. Throws InputError.
Json read_config(const std::string& name_or_path);

/// Applies `--set KEY=VALUE`, with dots between the parts of KEY. A VALUE that is not JSON is a string.
void set_key(Json& config, std::string_view assignment);

/// `base` with the keys of `overrides` put in. Objects merge, other values replace, and keys may be dotted.
Json merge_config(Json base, const Json& overrides);

/// The `trees` keys of docs/configuration.md.
struct TreeOptions {
  int rounds = 0;
  int leaves = 0;
  int min_examples = 0;
  double learning_rate = 0;
};

/// How many hours ahead the built-in model forecasts.
inline constexpr std::size_t kGlobalLeads = 48;

/// What a model's learners add to.
enum class Prior { kNone, kCliper, kGlobal };

/// A complete, checked config.
struct Config {
  /// The defaults with `overrides`. An unknown key or a bad value is an InputError that names it and
  /// `source`.
  Config(const Json& overrides, std::string_view source);

  std::string text;  ///< Every key, as JSON. Equal configs have equal texts.
  /// Like `text`, but without the keys added since the first release that the config makes no use of. Stored
  /// runs are named after it, so a new key does not rename them.
  std::string identity;
  Seconds step{};
  std::size_t leads = 0;
  std::uint64_t seed = 0;
  std::vector<double> levels;  ///< The quantiles' probabilities, ascending.

  // What `model` and `networks` ask for: some learners, or else one reference forecast.
  int networks = 0;
  bool with_trees = false;
  bool with_linear = false;
  std::optional<Reference> reference;
  Prior prior{};
  bool adapt_bands = false;

  dataset::FeatureOptions features;
  dataset::SplitOptions split;
  NetworkOptions network;
  TrainingOptions training;
  double sensor_dropout = 0;
  bool disguise_sites = false;
  TreeOptions trees;

  /// How to read the files for this config.
  [[nodiscard]] io::ReadOptions read_options() const;
};

}  // namespace heliocast::model
