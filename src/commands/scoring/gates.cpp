#include "commands/scoring/gates.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "heliocast/commands/scoring.h"
#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/verify/study.h"

namespace heliocast::commands {
namespace {

using verify::Evaluation;

/// A forecaster's daytime scores over all sites' rows, one for each lead.
std::vector<verify::Score> overall_scores(const Evaluation& evaluation, std::string_view model) {
  std::vector<verify::Score> scores;
  std::ranges::copy_if(evaluation.scores, std::back_inserter(scores), [&](const verify::Score& score) {
    return score.site == evaluation.scores.back().site && score.model == model &&
           score.rows == verify::ScoredHours::kDay;
  });
  return scores;
}

double overall_rmse(const Evaluation& evaluation, std::string_view model) {
  const auto found = std::ranges::find_if(evaluation.over_leads, [&](const verify::Score& score) {
    return score.site == evaluation.scores.back().site && score.model == model;
  });
  return found == evaluation.over_leads.end() ? verify::kUndefined : found->rmse;
}

bool is_fair(const Evaluation& evaluation, std::string_view option) {
  if (evaluation.trained_rows > 0) {
    spdlog::error("{}: a model cannot be judged on rows that it was trained on; leave them out with --from",
                  option);
  }
  return evaluation.trained_rows == 0;
}

}  // namespace

double parse_least_skill(const std::string& text) {
  constexpr std::string_view kKey = "skill=";
  const std::string lower = lower_case(trim(text));
  const char* end = lower.data() + lower.size() - (lower.ends_with('%') ? 1 : 0);
  double value = NAN;
  if (!lower.starts_with(kKey) || std::from_chars(lower.data() + kKey.size(), end, value).ptr != end ||
      !std::isfinite(value)) {
    throw InputError("--fail-under {}: write skill=X, such as skill=0.05 or skill=5%", text);
  }
  if (value > 1 && !lower.ends_with('%')) {
    throw InputError("--fail-under {}: no skill is above 1; for a percentage, write skill={}%", text, value);
  }
  return lower.ends_with('%') ? value / 100 : value;
}

bool has_least_skill(const Evaluation& evaluation, double least_skill) {
  if (!is_fair(evaluation, "--fail-under")) {
    return false;
  }
  std::vector<double> skills;
  std::ranges::transform(overall_scores(evaluation, evaluation.scores[0].model), std::back_inserter(skills),
                         &verify::Score::skill);
  const double skill = verify::spread(skills).mean;
  if (!std::isfinite(skill)) {
    spdlog::error("--fail-under: these scores have no daytime skill to judge");
    return false;
  }
  const bool enough = skill >= least_skill;
  spdlog::log(enough ? spdlog::level::info : spdlog::level::err,
              "the daytime skill, as the mean over the leads, is {:.2f}%, which is {} {:g}%", 100 * skill,
              enough ? "at least" : "not the required", 100 * least_skill);
  return enough;
}

bool beats_rival(const Evaluation& evaluation) {
  if (!is_fair(evaluation, "--beats")) {
    return false;
  }
  const double ours = overall_rmse(evaluation, evaluation.scores[0].model);
  if (std::isnan(ours)) {
    spdlog::error("--beats: no daytime row was scored, so the models cannot be compared");
    return false;
  }
  const double theirs = overall_rmse(evaluation, kRivalName);
  spdlog::log(
      ours < theirs ? spdlog::level::info : spdlog::level::err,
      "the daytime RMSE over all leads is {:.2f} W/m², which is {}lower than the other model's {:.2f}", ours,
      ours < theirs ? "" : "not ", theirs);
  return ours < theirs;
}

}  // namespace heliocast::commands
