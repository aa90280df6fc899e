#pragma once

#include "heliocast/core/json.h"

namespace heliocast::model {

/// configs/default.json, which has every key.
Json default_config();

}  // namespace heliocast::model
