#include "heliocast/report/summary.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>

namespace heliocast::report {
namespace {

using verify::Score;
using verify::ScoredHours;

constexpr std::size_t kFewLeads = 6;

std::string percent(double fraction) { return fixed(100 * fraction, 1); }

std::string p_clause(double p) { return p < 0.001 ? "p < 0.001" : "p = " + fixed(p, 3); }

/// What a daytime score puts in the table. Without daylight there is none.
std::vector<std::string> daytime_cells(const Score* s) {
  if (s == nullptr) {
    return {"0", "", "", "", "", ""};
  }
  return {std::to_string(s->n), fixed(s->rmse, 1), fixed(s->mae, 1),
          fixed(s->mbe, 1),     fixed(s->r2, 3),   percent(s->skill)};
}

std::string skill_answer(const Score& score, const verify::SkillTest* test) {
  std::string text = fmt::format(
      "{}: at lead {}, the daytime RMSE{} is {} W/m²", printable(score.site), score.lead,
      score.model == "model" ? "" : fmt::format(R"( of "{}")", printable(score.model)), fixed(score.rmse, 1));
  if (std::isfinite(score.skill)) {
    text +=
        fmt::format(", {}% {} CLIPER's", percent(std::abs(score.skill)), score.skill < 0 ? "above" : "below");
  }
  if (test != nullptr) {
    text += fmt::format(", which is {} chance (Diebold-Mariano {})",
                        test->p_value < 0.05 ? "beyond" : "within", p_clause(test->p_value));
  }
  return text + '.';
}

}  // namespace

std::set<std::size_t> shown_leads(const verify::Evaluation& evaluation, Leads leads) {
  std::set<std::size_t> all;
  for (const Score& score : evaluation.scores) {
    all.insert(score.lead);
  }
  if (leads == Leads::kAll || all.size() <= kFewLeads) {
    return all;
  }
  // Errors grow fastest at first. Of 24 leads this keeps 1, 3, 6, 12 and 24.
  const std::vector<std::size_t> list(all.begin(), all.end());
  std::set<std::size_t> few{list.front()};
  for (const std::size_t divisor : {8, 4, 2, 1}) {
    few.insert(list[(list.size() - 1) / divisor]);
  }
  return few;
}

Table score_table(const verify::Evaluation& evaluation, Leads leads) {
  Table table{"Errors by day, in W/m², with the RMSE over all hours beside them",
              {{"site", false},
               {"lead"},
               {"model", false},
               {"n"},
               {"RMSE"},
               {"MAE"},
               {"MBE"},
               {"R²"},
               {"skill %"},
               {"n, all"},
               {"RMSE, all"}}};
  const std::set<std::size_t> shown = shown_leads(evaluation, leads);
  std::map<std::tuple<std::string, std::size_t, std::string>, const Score*> daytime;
  for (const Score& s : evaluation.scores) {
    const Score*& day = daytime[{s.site, s.lead, s.model}];
    if (s.rows == ScoredHours::kDay) {
      day = &s;
    } else if (shown.contains(s.lead)) {
      std::vector<std::string>& row = table.rows.emplace_back(daytime_cells(day));
      row.insert(row.begin(), {s.site, std::to_string(s.lead), s.model});
      row.insert(row.end(), {std::to_string(s.n), fixed(s.rmse, 1)});
    }
  }
  return table;
}

Table quantile_table(const verify::Evaluation& evaluation, Leads leads) {
  Table table{"Quantiles by day, in W/m², with skill over CH-PeEn",
              {{"site", false},
               {"lead"},
               {"model", false},
               {"n"},
               {"pinball"},
               {"CRPS"},
               {"skill %"},
               {"band %"},
               {"coverage %"},
               {"width"}}};
  const std::set<std::size_t> shown = shown_leads(evaluation, leads);
  for (const verify::QuantileScore& s : evaluation.quantile_scores) {
    if (shown.contains(s.lead)) {
      table.rows.push_back({s.site, std::to_string(s.lead), s.model, std::to_string(s.n), fixed(s.pinball, 1),
                            fixed(s.crps, 1), percent(s.skill), fixed(100 * s.nominal, 0),
                            percent(s.coverage), fixed(s.width, 1)});
    }
  }
  return table;
}

Table over_leads_table(const verify::Evaluation& evaluation) {
  Table table{"Errors by day over all the chosen leads, in W/m²",
              {{"site", false},
               {"model", false},
               {"n"},
               {"RMSE"},
               {"MAE"},
               {"MBE"},
               {"R²"},
               {"skill %"},
               {"CRPS"},
               {"coverage %"}}};
  std::map<std::pair<std::string, std::string>, const verify::QuantileScore*> bands;
  for (const verify::QuantileScore& s : evaluation.quantiles_over_leads) {
    bands[{s.site, s.model}] = &s;
  }
  for (const Score& s : evaluation.over_leads) {
    std::vector<std::string>& row = table.rows.emplace_back(daytime_cells(&s));
    const verify::QuantileScore* band = bands[{s.site, s.model}];
    row.insert(row.begin(), {s.site, s.model});
    row.insert(row.end(),
               {band != nullptr ? fixed(band->crps, 1) : "", band != nullptr ? percent(band->coverage) : ""});
  }
  return table;
}

std::vector<std::string> answers(const verify::Evaluation& evaluation) {
  std::vector<std::string> sentences;
  std::set<std::string> answered;
  std::map<std::pair<std::string_view, std::size_t>, const verify::SkillTest*> tests;
  for (const verify::SkillTest& test : evaluation.tests) {
    tests[{test.site, test.lead}] = &test;
  }
  for (const Score& score : evaluation.scores) {
    if (score.rows == ScoredHours::kDay && answered.insert(score.site).second) {
      sentences.push_back(skill_answer(score, tests[{score.site, score.lead}]));
    }
  }
  return sentences;
}

}  // namespace heliocast::report
