// Configs as JSON: finding, merging and overriding them.

#include <filesystem>
#include <map>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/io/text.h"
#include "heliocast/model/config.h"
#include "model/keys.h"

namespace heliocast::model {
namespace {

constexpr std::size_t kMaxKeyLength = 200;

const std::map<std::string, std::string_view>& built_in() {
  static const std::map<std::string, std::string_view> configs{
#include "configs.inc"
  };
  return configs;
}

void put(Json& base, std::string_view key, const Json& value) {
  if (key.size() > kMaxKeyLength) {
    throw InputError("the config key '{:.40}...' is longer than the limit of {} characters", key,
                     kMaxKeyLength);
  }
  if (!base.is_object()) {
    base = Json::object();
  }
  const std::size_t dot = key.find('.');
  Json& entry = base[lower_case(trim(key.substr(0, dot)))];
  if (dot != std::string_view::npos) {
    put(entry, key.substr(dot + 1), value);
  } else {
    entry = value.is_object() ? merge_config(entry, value) : value;
  }
}

bool has_first_keys(const Json& config, const Json& defaults, const Json& added) {
  const auto is_there = [&](const auto& item) {
    const Json none = Json::object();
    return item.value().is_object()
               ? has_first_keys(config.value(item.key(), none), item.value(), added.value(item.key(), none))
               : config.contains(item.key()) || added.contains(item.key());
  };
  const auto items = defaults.items();
  return config.is_object() && std::all_of(items.begin(), items.end(), is_there);
}

}  // namespace

Json added_keys() {
  return parse_json(R"({"prior": "none", "adapt_bands": false,
      "features": {"observed_columns": [], "mask_gaps": false, "weather_runs": true, "fit_sites": true},
      "network": {"run_units": 16, "recent_rows": 0}, "training": {"epochs_a_pass": 1, "quantile_weight": 0.02, "disguise_sites": false}})",
                    "added keys");
}

Json complete_config(const Json& overrides, const Json& defaults, const Json& added) {
  const Json given = merge_config(Json::object(), overrides);
  return merge_config(has_first_keys(given, defaults, added) ? merge_config(defaults, added) : defaults,
                      given);
}

Json without_unused_keys(Json config, const Json& added) {
  for (const auto& [key, value] : added.items()) {
    Json& entry = config.at(key);
    entry = value.is_object() ? without_unused_keys(entry, value) : entry;
    if (value.is_object() ? entry.empty() : entry == value) {
      config.erase(key);
    }
  }
  return config;
}

Json default_config() { return parse_json(built_in().at("default.json"), "default"); }

Json read_config(const std::string& name_or_path) {
  std::vector<std::string> names;
  std::error_code absent;
  const bool is_file =
      std::filesystem::exists(name_or_path, absent) && !std::filesystem::is_directory(name_or_path, absent);
  for (const auto& [file, text] : built_in()) {
    const std::string& name = names.emplace_back(std::filesystem::path(file).stem());
    if (lower_case(name_or_path) == name || (!is_file && name_or_path == file)) {
      return parse_json(text, name);
    }
  }
  if (!is_file) {
    throw InputError("{}: is neither a file nor a built-in config; those are {}", name_or_path,
                     fmt::join(names, ", "));
  }
  Json config = io::read_json(name_or_path);
  if (!config.is_object()) {
    throw InputError("{}: a config is a JSON object, such as {{\"leads\": 6}}", name_or_path);
  }
  return config;
}

void set_key(Json& config, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    throw InputError("--set {}: write KEY=VALUE, such as --set network.units=64", assignment);
  }
  const std::string_view value = trim(assignment.substr(equals + 1));
  // Expand dotted keys first, so that no dotted spelling of this key survives to override the new value.
  config = merge_config(Json::object(), config);
  put(config, assignment.substr(0, equals), Json::accept(value) ? parse_json(value, "--set") : Json(value));
}

Json merge_config(Json base, const Json& overrides) {
  if (!overrides.is_object() && !overrides.is_null()) {
    throw InputError("config keys belong in a JSON object, not in {:.60}", json_text(overrides));
  }
  if (!base.is_object()) {
    base = Json::object();
  }
  for (const auto& [key, value] : overrides.items()) {
    put(base, key, value);
  }
  return base;
}

}  // namespace heliocast::model
