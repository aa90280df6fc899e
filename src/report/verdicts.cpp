// Comparisons in words and as JSON.

#include "heliocast/report/verdicts.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace heliocast::report {
namespace {

using verify::Effect;
using verify::Verdict;

std::string with_sign(double value, int decimals) {
  const std::string text = fixed(value, decimals);
  return text.starts_with('-') || text.find_first_not_of("0.") == std::string::npos ? text : '+' + text;
}

/// Why there is no interval.
const char* what_is_missing(const Effect& effect) {
  return effect.sites.empty() ? "that needs 2 seeds and 4 days with daylight"
                              : "that needs 4 days with daylight, and 2 seeds if the sites share a model";
}

std::string verdict_words(const Effect& effect) {
  if (!std::isfinite(effect.p_value)) {
    return fmt::format("no verdict, as {}", what_is_missing(effect));
  }
  // Holm's method can withhold a verdict where the interval alone would give one.
  const bool withheld = effect.verdict == Verdict::kNoDetectableDifference && effect.low * effect.high > 0;
  return std::string(verdict_name(effect.verdict)) + (withheld ? ", allowing for the other comparisons" : "");
}

}  // namespace

std::string subject_of(const Effect& effect) {
  const verify::Change& change = effect.change;
  if (change.to.empty()) {
    return printable(fmt::format(R"("{}" against "{}")", effect.b, effect.a));
  }
  return printable(fmt::format(R"("{}" against "{}"{}{})", change.to, change.from,
                               change.held.empty() ? "" : ", with ", change.held));
}

std::string estimate_of(const Effect& effect) {
  const int decimals = effect.high - effect.low < 1 ? 2 : 1;
  return with_sign(effect.percent, decimals) + '%' +
         (std::isfinite(effect.low)
              ? fmt::format(" ({} to {})", with_sign(std::max(effect.low, -100.0), decimals),
                            with_sign(effect.high, decimals))
              : "");
}

std::string answer(const Effect& effect) {
  if (!std::isfinite(effect.percent)) {
    return subject_of(effect) + ": there is no daylight to score.";
  }
  const std::string size = effect.sites.empty()
                               ? fmt::format("or {} W/m²", with_sign(effect.difference, 2))
                               : fmt::format("higher at {} site{} and lower at {}", effect.higher,
                                             effect.higher == 1 ? "" : "s", effect.lower);
  return fmt::format("{}: {}. RMSE {}, {}.", subject_of(effect), verdict_words(effect), estimate_of(effect),
                     size);
}

std::string answer(const verify::Comparison& c) {
  const double scale = 100 / c.baseline;
  return answer(Effect{c.a, c.b, c.change, scale * c.difference, scale * c.low, scale * c.high, c.p_value,
                       c.verdict, c.difference});
}

std::string scope_of(const verify::Study& study, const verify::LeadFindings& found) {
  const Period period = found.overall.period;
  return printable(fmt::format("{}{} ahead, at {}, from {:.10} to {:.10}", study.spans_leads ? "up to " : "",
                               format_duration(study.step * found.lead), study.place,
                               format_time(period.from), format_time(period.until - Seconds{1})));
}

std::string interval_meaning(std::span<const Effect> effects) {
  if (effects.empty() || !std::isfinite(effects[0].low)) {
    return "There are no intervals.";
  }
  const std::size_t regions = effects[0].regions;
  if (regions == 0) {
    return "The 95% intervals are over seeds and days.";
  }
  return regions >= verify::kLeastRegions
             ? fmt::format("The 95% intervals are for sites in general, from {} regions.", regions)
             : fmt::format(
                   "The sites lie in only {} region{}, so the 95% intervals are for such sites there.",
                   regions, regions == 1 ? "" : "s");
}

std::string conclusion(const verify::Study& study, const verify::LeadFindings& found) {
  const verify::Findings& findings = found.overall;
  std::string text = fmt::format("Forecasting {}:\n", scope_of(study, found));
  for (std::size_t pair = 0; pair < findings.effects.size(); ++pair) {
    text += "  " + answer(findings.effects[pair]) + '\n';
    for (const verify::Subset& subset : findings.subsets) {
      if (const Effect& effect = subset.effects[pair]; subset.is_of_sites) {
        text += fmt::format("    {}: {}, {}\n", printable(subset.name), estimate_of(effect),
                            verdict_words(effect));
      }
    }
  }
  if (findings.effects.empty()) {
    return text + "  This study compares no arms.\n";
  }
  return &found == &study.leads.back()
             ? text + "The RMSE is of daytime rows. " + interval_meaning(findings.effects) + '\n'
             : text;
}

Json comparison_json(const verify::Comparison& c) {
  return {{"a", c.a},
          {"b", c.b},
          {"difference", c.difference},
          {"low", c.low},
          {"high", c.high},
          {"p_value", c.p_value},
          {"verdict", verdict_name(c.verdict)},
          {"detectable", c.detectable},
          {"seed_error", c.seed_error},
          {"day_error", c.day_error}};
}

Json effect_json(const Effect& e) {
  Json json{{"a", e.a},
            {"b", e.b},
            {"percent", e.percent},
            {"low", e.low},
            {"high", e.high},
            {"p_value", e.p_value},
            {"verdict", std::isfinite(e.p_value) ? verdict_name(e.verdict) : "none"},
            {"difference", e.difference},
            {"answer", answer(e)}};
  if (!e.sites.empty()) {
    json.update({{"sites", e.sites.size()},
                 {"regions", e.regions},
                 {"spread", e.spread},
                 {"higher", e.higher},
                 {"lower", e.lower}});
  }
  return json;
}

std::vector<std::string> contest_answers(const verify::Evaluation& evaluation) {
  std::vector<std::string> sentences;
  for (const verify::LeadContest& contest :
       std::span(evaluation.contests).first(evaluation.contests.empty() ? 0 : 1)) {
    for (const Effect& effect : contest.effects) {
      sentences.push_back(
          (contest.lead == 0 ? "Over all leads, " : fmt::format("At lead {}, ", contest.lead)) +
          answer(effect));
    }
    if (contest.effects[0].regions > 0) {
      sentences.push_back(interval_meaning(contest.effects));
    }
  }
  return sentences;
}

void add_contests(Json& json, std::span<const verify::LeadContest> contests) {
  for (const verify::LeadContest& contest : contests) {
    const auto add = [&](const char* key, const Json& members) {
      json[key].push_back({{"lead", contest.lead}});
      json[key].back().update(members);
    };
    for (std::size_t pair = 0; pair < contest.effects.size(); ++pair) {
      add("comparisons", comparison_json(contest.comparisons[pair]));
      add("effects", effect_json(contest.effects[pair]));
    }
  }
}

}  // namespace heliocast::report
