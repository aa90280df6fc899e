#include "heliocast/study/recipe.h"

#include <algorithm>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"

namespace heliocast::study {
namespace {

using Space = std::vector<SearchRange>;

constexpr std::size_t kMaxDimensions = 20;

/// Decoupled weight decay if the config uses it, and otherwise the paper's L2 penalty.
SearchRange penalty_range(const model::Config& config) {
  if (setting(config, "training.weight_decay") > 0) {
    return {"training.weight_decay", 0.03, 10, true};
  }
  return {"training.l2", 1e-5, 1e-3, true};
}

/// The space of Abdullah and Mohammed (arXiv:2604.13455). Their 100 to 250 units would make a small network
/// into another, so outside that range a network keeps within a factor of two of its own size.
Space network_space(const model::Config& config) {
  const auto units = static_cast<double>(config.network.units);
  const double dropout = setting(config, "network.dropout");
  const bool papers_size = 100 <= units && units <= 250;
  return {{"training.learning_rate", 1e-4, 1e-2, true},
          penalty_range(config),
          {"network.dropout", std::min(0.1, dropout), 0.5},
          papers_size ? SearchRange{"network.units", 100, 250, false, true}
                      : SearchRange{"network.units", std::ceil(units / 2), 2 * units, true, true}};
}

Space usual_space(const model::Config& config) {
  if (config.networks > 0) {
    return network_space(config);
  }
  if (config.with_trees) {
    return {{"trees.learning_rate", 0.01, 0.2, true},
            {"trees.leaves", 4, 64, true, true},
            {"trees.min_examples", 10, 200, true, true}};
  }
  return {};  // The linear model chooses its own penalty.
}

SearchRange read_dimension(const Json& entry, const model::Config& config, const std::string& source) {
  check_keys(entry, {"key", "low", "high", "log", "integer"}, source + ": search");
  SearchRange range;
  try {
    range = {entry.at("key"), entry.at("low"), entry.at("high"), entry.value("log", false),
             entry.value("integer", false)};
  } catch (const Json::exception&) {
    throw InputError(
        R"({}: search: write each range as {{"key": "training.l2", "low": 1e-5, "high": 1e-3, "log": true}})",
        source);
  }
  if (!setting(config, range.key).is_number()) {
    throw InputError("{}: search: '{}' is not a config key that holds a number", source, range.key);
  }
  if (range.low >= range.high || (range.log && range.low <= 0)) {
    throw InputError("{}: search: the range of '{}' needs low under high, and above 0 on a log scale", source,
                     range.key);
  }
  for (const double end : {range.low, range.high}) {
    with(config, {fmt::format("{}={}", range.key, end)});  // Refuses a bad range now, and not hours in.
  }
  return range;
}

}  // namespace

Recipe make_recipe(Json config, const std::string& source) {
  const Json ranges = config.value("search", Json());
  const Json days = config.value("training_days", Json(0U));
  if (!days.is_number_unsigned()) {
    throw InputError("{}: 'training_days' must be a whole number, or 0 for all", source);
  }
  config.erase("search");
  config.erase("training_days");
  Recipe recipe{.config = model::Config(config, source), .training_days = days};
  if (ranges.is_null()) {
    recipe.space = usual_space(recipe.config);
  } else if (!ranges.is_array() || ranges.size() > kMaxDimensions) {
    throw InputError("{}: 'search' must be a list of at most {} ranges", source, kMaxDimensions);
  }
  for (const Json& entry : ranges) {
    recipe.space.push_back(read_dimension(entry, recipe.config, source));
  }
  return recipe;
}

model::Config with(const model::Config& config, const std::vector<std::string>& assignments) {
  Json json = Json::parse(config.text);
  for (const std::string& assignment : assignments) {
    model::set_key(json, assignment);
  }
  return {json, fmt::to_string(fmt::join(assignments, " "))};
}

Json setting(const model::Config& config, std::string key) {
  std::ranges::replace(key, '.', '/');
  const Json json = Json::parse(config.text);
  try {
    return json.at(Json::json_pointer('/' + key));
  } catch (const Json::exception&) {
    return {};
  }
}

void check_keys(const Json& json, const std::vector<std::string_view>& known, const std::string& source) {
  if (!json.is_object()) {
    throw InputError("{}: must be an object, with keys from: {}", source, fmt::join(known, ", "));
  }
  for (const auto& [key, value] : json.items()) {
    if (std::ranges::find(known, key) == known.end()) {
      throw InputError("{}: unknown key '{}'; the keys here are {}", source, key, fmt::join(known, ", "));
    }
  }
}

}  // namespace heliocast::study
