#pragma once

#include <span>
#include <string>
#include <vector>

#include "heliocast/model/config.h"
#include "heliocast/study/optimiser.h"

namespace heliocast::study {

/// A model's config, and the ranges that tuning may move it in.
struct Recipe {
  model::Config config;
  std::vector<SearchRange> space;  ///< Empty if the model has nothing to tune.
  std::size_t training_days = 0;   ///< How many days of the training rows it learns from. 0 for all.
};

/// The space is that of the `search` key, or the usual one for the kind of model. Errors name `source`.
Recipe make_recipe(Json config, const std::string& source);

/// `config` with KEY=VALUE assignments.
model::Config with(const model::Config& config, const std::vector<std::string>& assignments);

/// The value of a dotted key. Null if there is none.
Json setting(const model::Config& config, std::string key);

/// Throws InputError, naming `source`, unless `json` is an object with no keys but `known`.
void check_keys(const Json& json, const std::vector<std::string_view>& known, const std::string& source);

}  // namespace heliocast::study
