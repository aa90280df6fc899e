#pragma once

#include "heliocast/study/options.h"
#include "heliocast/study/recipe.h"
#include "heliocast/verify/study.h"

namespace heliocast::study {

struct ArmPlan {
  std::string name;
  Recipe recipe;
};

/// How a study's options are read. A folder of format 1 is collected as it was made: it scored lead 1
/// whatever `--leads` said, let one `features.remove` replace another, and split each pooled site by itself.
enum class StudyFormat { kFirst = 1, kCurrent = 2 };

/// A study's config, checked, with the command line's overrides.
struct StudyPlan {
  std::string name;
  /// The base config as a CLIPER model. It names the stored references, and says how to read their data.
  model::Config references;
  std::vector<ArmPlan> arms;
  std::vector<verify::ArmPair> pairs;  ///< The forecasters of `--forecast` are numbered after the arms.
  std::vector<verify::Sweep> sweeps;
  std::size_t seeds = 0;           ///< How many seeds each arm has. They count up from the config's seed.
  std::vector<std::size_t> leads;  ///< Those that are scored, ascending.
  bool pool_sites = false;
  std::optional<TestOn> test_on;  ///< If empty, the data decides.
  double test_share =
      0;  ///< Every arm's `split.test`, where the last rows are tested. 0 if the options name the test data.
  std::string grouped_by;
  StudyFormat format = StudyFormat::kCurrent;
};

/// The name of the study's config, without its folder and ending.
std::string study_name(const AblateOptions& options);

/// `stored` are the configs of a folder that is collected, or null. Its defaults hold in place of today's.
StudyPlan plan_study(const AblateOptions& options, StudyFormat format, const Json& stored);

}  // namespace heliocast::study
