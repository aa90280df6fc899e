// Writes a study's results, tables, figures and report, and prints its conclusion.

#include <spdlog/spdlog.h>

#include "heliocast/core/output.h"
#include "heliocast/report/summary.h"
#include "heliocast/report/verdicts.h"
#include "study/results.h"

namespace heliocast::study {
namespace {

using verify::ScoredHours;

void write_tables(const StudyFolder& folder, const verify::Findings& findings, const std::string& prefix) {
  folder.write_table(prefix + "arms", report::arm_table(findings, findings.site));
  folder.write_table(prefix + "comparisons", report::comparison_table(findings, ScoredHours::kDay));
  folder.write_table(prefix + "comparisons-all-hours", report::comparison_table(findings, ScoredHours::kAll));
}

/// The first lead's tables lie in `tables/` itself, and each later one's in a folder there.
void write_tables(const StudyFolder& folder, const verify::Study& study) {
  for (const verify::LeadFindings& found : study.leads) {
    const std::string prefix = &found == study.leads.data() ? "" : fmt::format("lead-{}/", found.lead);
    const std::string scope = report::scope_of(study, found);
    write_tables(folder, found.overall, prefix);
    folder.write_table(prefix + "effects", report::effect_table(found.overall.effects, scope));
    folder.write_table(prefix + "subsets", report::subset_table(found.overall, scope));
    folder.write_table(prefix + "subset-scores", report::subset_score_table(found.overall, scope));
    if (!found.sites.empty()) {
      folder.write_table(prefix + "sites", report::site_table(found, scope));
    }
    for (const verify::Findings& site : found.sites) {
      write_tables(folder, site, prefix + "sites/" + file_name_for(site.site) + '/');
    }
  }
}

}  // namespace

void collect_results(const StudyTasks& tasks) {
  const StudyFolder& folder = tasks.folder();
  const Results results = score_study(tasks);
  const verify::Study& study = results.study;
  folder.write("results.json", results_json(results));
  write_tables(folder, study);
  const report::StudyReport report = report::study_report(study, exhibits_of(tasks, results));
  folder.write("report.html", report.page);
  for (const auto& [name, svg] : report.figures) {
    folder.write("figures/" + name, svg);
  }

  std::string text;
  for (const verify::LeadFindings& found : study.leads) {
    text += report::conclusion(study, found) + '\n';
  }
  text += report::to_terminal(report::rmse_table(study)) + '\n';
  for (const std::string& note : study.notes) {
    text += report::printable(note) + '\n';
  }
  write_output("-", text);
  spdlog::info("{}: wrote report.html, results.json, figures/ and tables/", folder.path().string());
}

}  // namespace heliocast::study
