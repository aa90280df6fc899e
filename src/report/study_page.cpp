#include <fmt/format.h>

#include "heliocast/core/text.h"
#include "heliocast/report/verdicts.h"
#include "report/figures.h"
#include "report/page.h"

namespace heliocast::report {
namespace {

using verify::LeadFindings;
using verify::ScoredHours;

// These limits keep the page small. The files have every figure and every site.
constexpr std::size_t kMostLeads = 6;
constexpr std::size_t kMostComparisons = 12;
constexpr std::size_t kMostDots = 6000;  ///< In the forest plots of all leads.
constexpr std::size_t kMostSites = 500;

/// The letters and digits of a title, with dashes between its words.
std::string file_stem(std::string_view title) {
  constexpr std::size_t kLongest = 100;
  std::string stem;
  for (const char letter : lower_case(title.substr(0, kLongest))) {
    const bool plain = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
    stem += plain ? std::string{letter} : stem.empty() || stem.ends_with('-') ? "" : "-";
  }
  return stem.substr(0, stem.find_last_not_of('-') + 1);
}

class StudyPage {
 public:
  explicit StudyPage(const verify::Study& study) : study_(study) {}

  StudyReport write(const Exhibits& exhibits) && {
    const LeadFindings& first = study_.leads[0];
    std::string body;
    for (const LeadFindings& found :
         std::span(study_.leads).first(std::min(study_.leads.size(), kMostLeads))) {
      body += element("h3", "Forecasting " + scope_of(study_, found)) + verdicts(found.overall);
    }
    body += element("p", fmt::format("The RMSE is of {} daytime rows. {} {}", first.overall.n,
                                     interval_meaning(first.overall.effects),
                                     study_.tuning_trials == 0 ? "No arm was tuned in this study."
                                                               : fmt::format("Each arm had {} tuning trials.",
                                                                             study_.tuning_trials)));
    body += notes(study_.notes) + section("Leads", "", by_lead());
    for (std::size_t index = 0; index < study_.leads.size(); ++index) {
      const std::string sections = lead_sections(study_.leads[index]);
      const std::string summary = "The same, " + scope_of(study_, study_.leads[index]);
      body += index == 0 ? sections : index < kMostLeads ? folded(summary, sections) : "";
    }
    body += section("Learning curves",
                    "One line a seed, at the first site. Each arm's error is over the rows that it trains "
                    "on, so compare the shapes and not the levels.",
                    show(learning_figures(first.overall), first));
    report_.page = page("Study: " + study_.name, body, exhibits,
                        [&](Figures list) { return show(std::move(list), first); });
    return std::move(report_);
  }

 private:
  static std::string verdicts(const verify::Findings& findings) {
    std::string items;
    for (const verify::Effect& effect : findings.effects) {
      items += wrap("li", verdict_style(effect.verdict), html_text(answer(effect)));
    }
    return wrap("ul", "verdict", items.empty() ? element("li", "This study compares no arms.") : items);
  }

  /// Ends each caption with `scope`, keeps each figure as a file, and gives them as HTML.
  std::string show(Figures list, const std::string& scope, const std::string& suffix) {
    for (auto& [chart, title, caption] : list) {
      caption += fmt::format("{}Forecasts {}.", caption.empty() ? "" : " ", scope);
      std::string name = file_stem(title) + suffix;
      for (int copy = 2; report_.figures.contains(name + ".svg"); ++copy) {
        name = fmt::format("{}{}-{}", file_stem(title), suffix, copy);
      }
      report_.figures[name + ".svg"] = svg_file("study", {{chart.panel(title, {&caption, 1})}});
    }
    return figures(list);
  }

  std::string show(Figures list, const LeadFindings& found) {
    return show(std::move(list), scope_of(study_, found),
                study_.leads.size() > 1 ? fmt::format("-lead-{}", found.lead) : "");
  }

  /// A figure for each comparison, of which the page has at most `most`.
  template <typename Draw, typename Show>
  static std::string for_each_pair(std::size_t pairs, std::size_t most, const Draw& draw, const Show& show) {
    Figures shown;
    Figures others;
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      Figures& list = pair < most ? shown : others;
      list = std::move(list) + draw(pair);
    }
    const std::string more =
        others.empty() ? "" : element("p", fmt::format("The folder figures/ has {} more.", others.size()));
    const std::string html = show(std::move(shown));
    show(std::move(others));
    return html + more;
  }

  std::string by_lead() {
    const std::string scope = scope_of(study_, study_.leads[0]);
    const std::string content = for_each_pair(
        study_.leads[0].overall.effects.size(), kMostComparisons,
        [&](std::size_t pair) { return lead_effect_figure(study_, pair); },
        [&](Figures list) { return show(std::move(list), scope.substr(scope.find(", ") + 2), ""); });
    return study_.leads.size() > 1 ? content + table(rmse_table(study_)) : "";
  }

  std::string lead_sections(const LeadFindings& found) {
    const verify::Findings& all = found.overall;
    const std::string scope = scope_of(study_, found);
    const auto at_lead = [&](Figures list) { return show(std::move(list), found); };
    const std::size_t pairs = all.effects.size();
    const std::size_t forests = std::min(
        kMostComparisons, kMostDots / (found.sites.size() * std::min(study_.leads.size(), kMostLeads) + 1));
    Table sites = site_table(found, scope);
    sites.rows.resize(std::min(sites.rows.size(), kMostSites));
    std::string html = section(
        "Effects", "",
        at_lead(effect_figure(all) + sweep_figures(study_, all)) + table(effect_table(all.effects, scope)) +
            folded(found.sites.empty() ? "In W/m², and over all hours"
                                       : "In W/m², and over all hours, for these sites alone",
                   table(comparison_table(all, ScoredHours::kDay)) +
                       table(comparison_table(all, ScoredHours::kAll))));
    html += section("Sites", "",
                    for_each_pair(
                        pairs, forests, [&](std::size_t pair) { return forest_figure(all, pair); }, at_lead) +
                        folded(sites.rows.size() < found.sites.size()
                                   ? fmt::format("The first {} of {} sites", kMostSites, found.sites.size())
                                   : "Each site",
                               table(sites)));
    html += section(
        "Sky, season and ramp", "",
        for_each_pair(
            pairs, kMostComparisons, [&](std::size_t pair) { return subset_figure(all, pair); }, at_lead) +
            folded("As numbers", table(subset_score_table(all, scope)) + table(subset_table(all, scope))));
    return html +
           section("Arms", "", at_lead(seed_figure(all) + size_figure(all)) + table(arm_table(all, scope)));
  }

  const verify::Study& study_;
  StudyReport report_;
};

}  // namespace

StudyReport study_report(const verify::Study& study, const Exhibits& exhibits) {
  return StudyPage(study).write(exhibits);
}

}  // namespace heliocast::report
