#pragma once

#include "heliocast/verify/scores.h"

// The tests that `--fail-under` and `--beats` set the exit code by. Each logs its result, and neither passes
// a model on rows that it was trained on.

namespace heliocast::commands {

/// The name, in the scores, of the model that `--beats` names.
inline constexpr std::string_view kRivalName = "other";

/// By the first forecaster's daytime skill over all sites, as the mean over its leads.
bool has_least_skill(const verify::Evaluation& evaluation, double least_skill);

/// By the daytime RMSE over all sites and leads together. True if there is no rival.
bool beats_rival(const verify::Evaluation& evaluation);

}  // namespace heliocast::commands
