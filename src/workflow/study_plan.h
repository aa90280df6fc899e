#pragma once

#include "heliocast/verify/significance.h"
#include "heliocast/workflow/studies.h"
#include "workflow/recipe.h"

namespace heliocast::workflow {

struct ArmPlan {
  std::string name;
  Recipe recipe;
};

/// A study's config, checked, with the command line's overrides.
struct StudyPlan {
  std::string name;
  model::Config references;  ///< A CLIPER model that gives the reference forecasts for all arms.
  std::vector<ArmPlan> arms;
  std::vector<verify::Pair> pairs;
  std::size_t seeds = 0;  ///< They count up from the config's.
  std::size_t lead = 1;
  bool pool_sites = false;
  double test_share = 0;  ///< Every arm's `split.test`. 0 if the options name the test data.
};

StudyPlan plan_study(const AblateOptions& options);

}  // namespace heliocast::workflow
