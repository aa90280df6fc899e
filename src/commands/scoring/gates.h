#pragma once

#include "heliocast/verify/scores.h"

// The tests that `--fail-under` and `--beats` set the exit code by. Each logs its result, and neither passes
// a model on rows that it was trained on.

namespace heliocast::commands {

/// The name, in the scores, of the model that `--beats` names.
inline constexpr std::string_view kRivalName = "other";

/// Whether the first forecaster's daytime skill, pooled over the sites and averaged over the leads, is at
/// least `least_skill`.
bool has_least_skill(const verify::Evaluation& evaluation, double least_skill);

/// Whether the first forecaster has a lower daytime RMSE than the rival, over all sites and leads together.

bool beats_rival(const verify::Evaluation& evaluation);

}  // namespace heliocast::commands
