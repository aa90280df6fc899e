#pragma once

#include "heliocast/core/json.h"

namespace heliocast::model {

/// configs/default.json, which has every key.
Json default_config();

/// The keys that the first release did not have, each with the value under which the program behaves as it
/// did before that key came.
Json added_keys();

/// `overrides` over `defaults`. A config that has every key of the first release was stored whole, in a model
/// or by `tune`, so the keys that it lacks come from `added`, and a new default cannot change it.
Json complete_config(const Json& overrides, const Json& defaults, const Json& added);

/// `config` without the keys of `added` that are at their values there. Adding a key does not change it.
Json without_unused_keys(Json config, const Json& added);

}  // namespace heliocast::model
