#include "heliocast/report/html.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "heliocast/report/summary.h"
#include "heliocast/report/verdicts.h"
#include "report/figures.h"
#include "report/page.h"

namespace heliocast::report {
namespace {

using verify::Evaluation;
using verify::Score;
using verify::ScoredHours;

// It keeps a page small even with thousands of sites.
constexpr std::size_t kMostSites = 50;

std::string sites_summary(std::size_t count) {
  return count > kMostSites ? fmt::format("The first {} of {} sites", kMostSites, count) : "Each site";
}

/// The part of `all` that is about these sites.
Evaluation only(const Evaluation& all, const std::set<std::string>& sites) {
  const auto keep = [&](const auto& from, auto& into) {
    std::ranges::copy_if(from, std::back_inserter(into),
                         [&](const auto& one) { return sites.contains(one.site); });
  };
  Evaluation part;
  keep(all.scores, part.scores);
  keep(all.quantile_scores, part.quantile_scores);
  keep(all.tests, part.tests);
  return part;
}

/// The tables of one site or of all pooled. Without the site's column, a phone has room for the RMSE.
std::string overall_tables(const Evaluation& overall) {
  std::string tables;
  for (Table scores : {score_table(overall, Leads::kFew), quantile_table(overall, Leads::kFew)}) {
    scores.columns.erase(scores.columns.begin());
    std::ranges::for_each(scores.rows, [](auto& row) { row.erase(row.begin()); });
    tables += table(scores);
  }
  return tables;
}

/// The first daytime score of each site but `pooled`, in the sites' order.
std::vector<Score> site_scores(const Evaluation& evaluation, const std::string& pooled) {
  std::vector<Score> scores;
  for (const Score& score : evaluation.scores) {
    if (score.rows == ScoredHours::kDay && score.site != pooled &&
        (scores.empty() || scores.back().site != score.site)) {
      scores.push_back(score);
    }
  }
  return scores;
}

std::string site_section(const Evaluation& evaluation, std::vector<Score> scores) {
  std::set<std::string> shown;
  for (const Score& score : std::span(scores).first(std::min(scores.size(), kMostSites))) {
    shown.insert(score.site);
  }
  Evaluation part = only(evaluation, shown);
  const auto later = [&](const auto& score) { return score.lead != scores.front().lead; };
  std::erase_if(part.scores, later);
  std::erase_if(part.quantile_scores, later);
  const std::string tables =
      folded(sites_summary(scores.size()),
             table(score_table(part, Leads::kAll)) + table(quantile_table(part, Leads::kAll)));
  std::erase_if(scores, [](const Score& score) { return std::isnan(score.skill); });
  std::ranges::stable_sort(scores, std::greater{}, &Score::skill);
  return section("Sites", "", figures(site_figure(scores)) + tables);
}

}  // namespace

std::string evaluation_page(const Evaluation& evaluation, const Exhibits& exhibits) {
  const std::string pooled = evaluation.scores.empty() ? "" : evaluation.scores.back().site;
  const Evaluation overall = only(evaluation, {pooled});
  std::vector<Score> daytime = overall.scores;
  std::erase_if(daytime, [](const Score& score) { return score.rows != ScoredHours::kDay; });
  const std::string verdict = daytime.empty() ? "There is no daylight to score." : answers(overall).front();
  std::string verdicts = element("li", verdict);
  for (const std::string& sentence : contest_answers(evaluation)) {
    verdicts += element("li", sentence);
  }
  return page("Forecast evaluation",
              wrap("ul", "verdict", verdicts) + notes(evaluation.notes) +
                  section("Scores", "",
                          figures(forecaster_figure(daytime) + lead_figure(daytime)) +
                              overall_tables(overall) + table(contest_table(evaluation, Leads::kFew))) +
                  site_section(evaluation, site_scores(evaluation, pooled)),
              exhibits);
}

}  // namespace heliocast::report
