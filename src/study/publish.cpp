// Writes a study's results, tables, figures and report, and prints its conclusion.

#include <algorithm>
#include <set>

#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/output.h"
#include "heliocast/io/text.h"
#include "heliocast/report/summary.h"
#include "heliocast/report/verdicts.h"
#include "study/results.h"

namespace heliocast::study {
namespace {

using verify::ScoredHours;

/// Writes the tables and figures, and removes those of the last results that these do not replace.
class ResultFiles {
 public:
  explicit ResultFiles(const StudyFolder& folder) : folder_(folder) {}

  void write_table(const std::string& name, const report::Table& table) {
    std::ranges::copy(folder_.write_table(name, table), std::inserter(names_, names_.end()));
  }

  void write_figure(const std::string& name, const std::string& svg) {
    folder_.write(*names_.insert("figures/" + name).first, svg);
  }

  void remove_stale() const {
    const std::filesystem::path list = folder_.path() / kList;
    for (const Json& entry : exists(list) ? io::read_json(list) : Json()) {
      const std::string name =
          entry.is_string() ? std::filesystem::path(entry.get<std::string>()).lexically_normal().string()
                            : "";
      if ((name.starts_with("tables/") || name.starts_with("figures/")) && !names_.contains(name)) {
        std::error_code absent;
        std::filesystem::remove(folder_.path() / name, absent);
      }
    }
    folder_.write(kList, json_text(Json(names_)));
  }

 private:
  static constexpr const char* kList = "written.json";

  const StudyFolder& folder_;
  std::set<std::string> names_;
};

void write_tables(ResultFiles& files, const verify::Findings& findings, const std::string& prefix) {
  files.write_table(prefix + "arms", report::arm_table(findings, findings.site));
  files.write_table(prefix + "comparisons", report::comparison_table(findings, ScoredHours::kDay));
  files.write_table(prefix + "comparisons-all-hours", report::comparison_table(findings, ScoredHours::kAll));
}

/// The first lead's tables lie in `tables/` itself, and each later one's in a folder there.
void write_tables(ResultFiles& files, const verify::Study& study) {
  for (const verify::LeadFindings& found : study.leads) {
    const std::string prefix = &found == study.leads.data() ? "" : fmt::format("lead-{}/", found.lead);
    const std::string scope = report::scope_of(study, found);
    write_tables(files, found.overall, prefix);
    files.write_table(prefix + "effects", report::effect_table(found.overall.effects, scope));
    files.write_table(prefix + "subsets", report::subset_table(found.overall, scope));
    files.write_table(prefix + "subset-scores", report::subset_score_table(found.overall, scope));
    if (!found.sites.empty()) {
      files.write_table(prefix + "sites", report::site_table(found, scope));
    }
    for (const verify::Findings& site : found.sites) {
      write_tables(files, site, prefix + "sites/" + file_name_for(site.site) + '/');
    }
  }
}

}  // namespace

void collect_results(const StudyTasks& tasks) {
  const StudyFolder& folder = tasks.folder();
  const Results results = score_study(tasks);
  const verify::Study& study = results.study;
  folder.write("results.json", results_json(results));
  ResultFiles files(folder);
  write_tables(files, study);
  const report::StudyReport report = report::study_report(study, exhibits_of(tasks, results));
  folder.write("report.html", report.page);
  for (const auto& [name, svg] : report.figures) {
    files.write_figure(name, svg);
  }
  files.remove_stale();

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
