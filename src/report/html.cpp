#include "heliocast/report/html.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "heliocast/report/summary.h"
#include "report/assets.h"
#include "report/figures.h"

namespace heliocast::report {
namespace {

using verify::Evaluation;
using verify::Score;
using verify::ScoredHours;

// These limits keep a page small even with thousands of sites.
constexpr std::size_t kMostSentences = 12;
constexpr std::size_t kMostSites = 50;

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, html_text(text));
}

/// Nothing if `content` is empty. `classes` is never users' text.
std::string wrap(std::string_view tag, std::string_view classes, std::string_view content) {
  return content.empty() ? "" : fmt::format("<{0} class=\"{1}\">\n{2}</{0}>\n", tag, classes, content);
}

std::string section(std::string_view heading, std::string_view lede, const std::string& content) {
  return content.empty() ? "" : element("h2", heading) + (lede.empty() ? "" : element("p", lede)) + content;
}

std::string figures(const std::string& content) { return wrap("div", "figures", content); }

/// The title stands outside the part that scrolls sideways on a phone.
std::string table(const Table& content) {
  return content.rows.empty() ? "" : element("h3", content.title) + wrap("div", "table", to_html(content));
}

std::string folded(std::string_view summary, const std::string& content) {
  return content.empty() ? "" : wrap("details", "more", element("summary", summary) + content);
}

std::string notes(std::span<const std::string> sentences) {
  std::string items;
  for (const std::string& sentence : sentences.first(std::min(sentences.size(), kMostSentences))) {
    items += element("li", sentence);
  }
  if (sentences.size() > kMostSentences) {
    items += element("li", fmt::format("There are {} more notes.", sentences.size() - kMostSentences));
  }
  return wrap("ul", "notes", items);
}

std::string sites_summary(std::size_t count) {
  return count > kMostSites ? fmt::format("The first {} of {} sites", kMostSites, count) : "Each site";
}

Table decomposition_table(const verify::Diagnostics& diagnostics) {
  Table parts{"Murphy-Winkler, in (W/m²)²: MSE = variance + calibration − resolution",
              {{"model", false}, {"MSE"}, {"variance"}, {"calibration"}, {"resolution"}}};
  for (const verify::Decomposition& d : diagnostics.decompositions) {
    parts.rows.push_back(
        {d.model, fixed(d.mse, 0), fixed(d.variance, 0), fixed(d.calibration, 0), fixed(d.resolution, 0)});
  }
  return parts;
}

std::string diagnostic_sections(std::span<const ForecastBlock> sites) {
  const verify::Diagnostics found = verify::diagnose(sites);
  if (found.n == 0) {
    return "";
  }
  return section("Days",
                 fmt::format("This section and the next two show \"{}\" at lead {}, on {} daytime rows.",
                             found.model, found.lead, found.n),
                 figures(day_figures(found))) +
         section("Where the errors lie", "", figures(breakdown_figures(found))) +
         section("Calibration", "", figures(calibration_figures(found)) + table(decomposition_table(found)));
}

std::string page(std::string_view title, const std::string& body, const Exhibits& exhibits) {
  std::string facts;
  for (const auto& [name, value] : exhibits.facts) {
    facts += element("dt", name) + element("dd", value);
  }
  const std::string closing =
      diagnostic_sections(exhibits.sites) +
      section("Attention", "", figures(attention_figure(exhibits.attention, exhibits.attention_of))) +
      section("Sources", "", wrap("dl", "facts", facts));
  return fmt::format(fmt::runtime(asset("page.html")), fmt::arg("title", html_text(title)),
                     fmt::arg("style", asset("report.css")), fmt::arg("body", body + closing));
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

std::string verdicts(const verify::Findings& findings) {
  const std::vector<std::string> sentences = answers(findings);
  std::string items;
  for (std::size_t index = 0; index < sentences.size(); ++index) {
    const verify::Verdict verdict = findings.comparisons[index].verdict;
    items += wrap("li", verdict_style(verdict), html_text(sentences[index]));
  }
  return wrap("ul", "verdict", items.empty() ? element("li", "This study compares no arms.") : items);
}

std::string scope(const verify::Study& study) {
  const verify::Findings& all = study.overall;
  return fmt::format(
      "Forecasts at lead {} with a step of {}, scored on {} daytime rows in {} days, from {:.10} to {:.10}. "
      "{}",
      study.lead, format_duration(study.step), all.n, all.days, format_time(all.period.from),
      format_time(all.period.until - Seconds{1}),
      study.tuning_trials == 0 ? "No arm was tuned in this study."
                               : fmt::format("Each arm had {} tuning trials.", study.tuning_trials));
}

std::string site_findings(std::span<const verify::Findings> sites) {
  std::string tables;
  for (const verify::Findings& site : sites.first(std::min(sites.size(), kMostSites))) {
    tables += table(arm_table(site)) + table(comparison_table(site, ScoredHours::kDay));
  }
  return folded(sites_summary(sites.size()), tables);
}

}  // namespace

std::string evaluation_page(const Evaluation& evaluation, const Exhibits& exhibits) {
  const std::string pooled = evaluation.scores.empty() ? "" : evaluation.scores.back().site;
  const Evaluation overall = only(evaluation, {pooled});
  std::vector<Score> daytime = overall.scores;
  std::erase_if(daytime, [](const Score& score) { return score.rows != ScoredHours::kDay; });
  const std::string verdict = daytime.empty() ? "There is no daylight to score." : answers(overall).front();
  return page(
      "Forecast evaluation",
      wrap("ul", "verdict", element("li", verdict)) + notes(evaluation.notes) +
          section("Scores", "",
                  figures(forecaster_figure(daytime) + lead_figure(daytime)) + overall_tables(overall)) +
          site_section(evaluation, site_scores(evaluation, pooled)),
      exhibits);
}

std::string study_page(const verify::Study& study, const Exhibits& exhibits) {
  const verify::Findings& all = study.overall;
  return page("Study: " + study.name,
              verdicts(all) + notes(study.notes) + element("p", scope(study)) +
                  section("Differences", "",
                          figures(difference_figure(all, ScoredHours::kDay) +
                                  difference_figure(all, ScoredHours::kAll)) +
                              table(comparison_table(all, ScoredHours::kDay)) +
                              table(comparison_table(all, ScoredHours::kAll))) +
                  section("Arms", "", figures(seed_figure(all) + size_figure(all)) + table(arm_table(all))) +
                  section("Sites", "", site_findings(study.sites)) +
                  section("Learning curves",
                          "One line a seed. Each arm's error is over the rows that it trains on, so compare "
                          "the shapes and not the levels.",
                          figures(learning_figures(all))),
              exhibits);
}

}  // namespace heliocast::report
