#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "heliocast/report/verdicts.h"

namespace heliocast::report {
namespace {

using verify::Comparison;
using verify::Effect;
using verify::ScoredHours;
using Row = std::vector<std::string>;

std::string p_text(double p) { return p < 0.001 ? "<0.001" : fixed(p, 3); }

std::string with_spread(const verify::Spread& spread) {
  return fixed(spread.mean, 2) + (std::isfinite(spread.deviation) ? " ± " + fixed(spread.deviation, 2) : "");
}

/// Ends a table's headings with those of an effect.
Table for_effects(Table table, bool across_sites) {
  table.columns.insert(table.columns.end(),
                       {{"verdict", false}, {"change %"}, {"low"}, {"high"}, {"Holm p"}, {"W/m²"}});
  if (across_sites) {
    table.columns.insert(table.columns.end(), {{"spread %"}, {"higher"}, {"lower"}});
  }
  return table;
}

void add_effect(Table& table, Row row, const Effect& e) {
  row.insert(row.end(),
             {std::isfinite(e.p_value) ? std::string(verdict_name(e.verdict)) : "none", fixed(e.percent, 2),
              fixed(e.low, 2), fixed(e.high, 2), p_text(e.p_value), fixed(e.difference, 2)});
  if (!e.sites.empty()) {
    row.insert(row.end(), {fixed(e.spread, 2), std::to_string(e.higher), std::to_string(e.lower)});
  }
  row.resize(table.columns.size());
  table.rows.push_back(std::move(row));
}

bool is_across_sites(std::span<const Effect> effects) {
  return !effects.empty() && !effects[0].sites.empty();
}

void add_arm_columns(Table& table, const verify::Findings& findings) {
  for (const verify::Arm& arm : findings.arms) {
    table.columns.push_back({"RMSE of " + arm.name});
  }
}

}  // namespace

Table rmse_table(const verify::Study& study) {
  const verify::Findings& first = study.leads[0].overall;
  Table table{fmt::format("Daytime RMSE in W/m²{}",
                          first.arms[0].runs.size() > 1 ? ", ± its standard deviation over seeds" : ""),
              {{"arm", false}}};
  for (const verify::Arm& arm : first.arms) {
    table.rows.push_back({arm.name});
  }
  for (const verify::ReferenceScore& reference : first.references) {
    table.rows.push_back({reference.name});
  }
  for (const verify::LeadFindings& found : study.leads) {
    table.columns.push_back(
        {(study.spans_leads ? "up to " : "") + format_duration(study.step * found.lead) + " ahead"});
    auto row = table.rows.begin();
    for (const verify::Arm& arm : found.overall.arms) {
      (row++)->push_back(arm.is_outside ? fixed(arm.rmse.mean, 2) : with_spread(arm.rmse));
    }
    for (const verify::ReferenceScore& reference : found.overall.references) {
      (row++)->push_back(fixed(reference.rmse, 2));
    }
  }
  return table;
}

Table arm_table(const verify::Findings& findings, const std::string& scope) {
  Table table{
      fmt::format("{}: RMSE in W/m², mean ± standard deviation over seeds, on {} daytime rows of {}", scope,
                  findings.n, findings.n_all),
      {{"arm", false}, {"parameters"}, {"seeds"}, {"daytime"}, {"all hours"}, {"skill %"}, {"seconds"}}};
  const auto add_fixed = [&](const std::string& name, double rmse, double rmse_all, double skill) {
    table.rows.push_back({name, "", "", fixed(rmse, 2), fixed(rmse_all, 2), fixed(100 * skill, 1), "", ""});
  };
  bool attends = false;
  for (const verify::Arm& arm : findings.arms) {
    attends = attends || std::isfinite(arm.attention_distance);
    if (arm.is_outside) {
      add_fixed(arm.name, arm.rmse.mean, arm.rmse_all.mean, arm.skill);
    } else {
      table.rows.push_back({arm.name, std::to_string(arm.parameters), std::to_string(arm.runs.size()),
                            with_spread(arm.rmse), with_spread(arm.rmse_all), fixed(100 * arm.skill, 1),
                            fixed(arm.seconds, 1), fixed(arm.attention_distance, 3)});
    }
  }
  for (const verify::ReferenceScore& reference : findings.references) {
    add_fixed(reference.name, reference.rmse, reference.rmse_all, reference.skill);
  }
  if (attends) {
    table.columns.push_back({"attention from uniform"});
  }
  std::ranges::for_each(table.rows, [&](Row& row) { row.resize(table.columns.size()); });
  return table;
}

Table comparison_table(const verify::Findings& findings, ScoredHours rows) {
  Table table{fmt::format("{}: {} RMSE of b minus a in W/m², with its 95% interval over seeds and days",
                          findings.site, rows == ScoredHours::kDay ? "daytime" : "all-hours"),
              {{"a", false},
               {"b", false},
               {"difference"},
               {"low"},
               {"high"},
               {"Holm p"},
               {"detectable"},
               {"verdict", false}}};
  for (const Comparison& c : rows == ScoredHours::kDay ? findings.comparisons : findings.comparisons_all) {
    table.rows.push_back({c.a, c.b, fixed(c.difference, 2), fixed(c.low, 2), fixed(c.high, 2),
                          p_text(c.p_value), fixed(c.detectable, 2), std::string(verdict_name(c.verdict))});
  }
  return table;
}

Table effect_table(std::span<const Effect> effects, const std::string& scope) {
  Table table = for_effects(
      {"Change in daytime RMSE from a to b, with its 95% interval, " + scope, {{"a", false}, {"b", false}}},
      is_across_sites(effects));
  for (const Effect& effect : effects) {
    add_effect(table, {effect.a, effect.b}, effect);
  }
  return table;
}

Table subset_table(const verify::Findings& findings, const std::string& scope) {
  Table table = for_effects({"Change in daytime RMSE from a to b in each subset, " + scope,
                             {{"a", false}, {"b", false}, {"by", false}, {"subset", false}}},
                            is_across_sites(findings.effects));
  for (std::size_t pair = 0; pair < findings.effects.size(); ++pair) {
    for (const verify::Subset& subset : findings.subsets) {
      const Effect& effect = subset.effects[pair];
      add_effect(table, {effect.a, effect.b, subset.by, subset.name}, effect);
    }
  }
  return table;
}

Table subset_score_table(const verify::Findings& findings, const std::string& scope) {
  Table table{"Daytime RMSE in each subset, in W/m², " + scope, {{"by", false}, {"subset", false}, {"n"}}};
  add_arm_columns(table, findings);
  table.columns.push_back({"RMSE of cliper"});
  for (const verify::Subset& subset : findings.subsets) {
    Row& row = table.rows.emplace_back(Row{subset.by, subset.name, std::to_string(subset.n)});
    std::ranges::transform(subset.rmse, std::back_inserter(row), [](double rmse) { return fixed(rmse, 2); });
    row.push_back(fixed(subset.reference_rmse, 2));
  }
  return table;
}

Table site_table(const verify::LeadFindings& found, const std::string& scope) {
  Table table{"Daytime RMSE at each site, in W/m², " + scope, {{"site", false}, {"from", false}, {"n"}}};
  add_arm_columns(table, found.overall);
  for (const verify::Findings& site : found.sites) {
    Row& row = table.rows.emplace_back(
        Row{site.site, fmt::format("{:.10}", format_time(site.period.from)), std::to_string(site.n)});
    std::ranges::transform(site.arms, std::back_inserter(row),
                           [](const verify::Arm& arm) { return fixed(arm.rmse.mean, 2); });
  }
  return table;
}

Table contest_table(const verify::Evaluation& evaluation, Leads leads) {
  const std::set<std::size_t> shown = shown_leads(evaluation, leads);
  Table table = for_effects(
      {"Change in daytime RMSE from a to b, with its 95% interval", {{"lead"}, {"a", false}, {"b", false}}},
      !evaluation.contests.empty() && is_across_sites(evaluation.contests[0].effects));
  for (const verify::LeadContest& contest : evaluation.contests) {
    for (const Effect& effect : contest.effects) {
      if (contest.lead == 0 || shown.contains(contest.lead)) {
        add_effect(table, {contest.lead == 0 ? "all" : std::to_string(contest.lead), effect.a, effect.b},
                   effect);
      }
    }
  }
  return table;
}

}  // namespace heliocast::report
