#include <nlohmann/json.hpp>

#include "heliocast/core/json_list.h"
#include "heliocast/core/version.h"
#include "heliocast/report/verdicts.h"
#include "study/results.h"

namespace heliocast::study {
namespace {

Json arm_json(const verify::Arm& arm) {
  Json runs = Json::array();
  for (const verify::SeedRun& run : arm.runs) {
    runs.push_back({{"seed", run.seed},
                    {"rmse", run.rmse},
                    {"rmse_all", run.rmse_all},
                    {"seconds", run.seconds},
                    {"models", run.models}});
  }
  return {{"name", arm.name},
          {"parameters", arm.parameters},
          {"rmse", arm.rmse.mean},
          {"rmse_sd", arm.rmse.deviation},
          {"rmse_all", arm.rmse_all.mean},
          {"rmse_all_sd", arm.rmse_all.deviation},
          {"skill", arm.skill},
          {"attention_distance", arm.attention_distance},
          {"runs", arm.is_outside ? Json::array() : runs}};
}

Json reference_json(const verify::ReferenceScore& r) {
  return {{"name", r.name}, {"rmse", r.rmse}, {"rmse_all", r.rmse_all}, {"skill", r.skill}};
}

Json subset_json(const verify::Subset& subset, const verify::Findings& findings) {
  Json rmse;
  for (std::size_t arm = 0; arm < subset.rmse.size(); ++arm) {
    rmse[findings.arms[arm].name] = subset.rmse[arm];
  }
  return {{"by", subset.by},
          {"name", subset.name},
          {"n", subset.n},
          {"rmse", rmse},
          {"cliper_rmse", subset.reference_rmse},
          {"effects", json_list(subset.effects, report::effect_json)}};
}

Json findings_json(const verify::Findings& findings) {
  Json json{{"site", findings.site},
            {"from", format_time(findings.period.from)},
            {"until", format_time(findings.period.until)},
            {"days", findings.days},
            {"n", findings.n},
            {"n_all", findings.n_all}};
  if (!findings.effects.empty()) {
    json["effects"] = json_list(findings.effects, report::effect_json);
  }
  json["arms"] = json_list(findings.arms, arm_json);
  json["references"] = json_list(findings.references, reference_json);
  json["comparisons"] = json_list(findings.comparisons, report::comparison_json);
  for (std::size_t index = 0; index < findings.comparisons.size(); ++index) {
    json["comparisons"][index]["answer"] = report::answer(findings.comparisons[index]);
  }
  json["comparisons_all"] = json_list(findings.comparisons_all, report::comparison_json);
  if (!findings.subsets.empty()) {
    json["subsets"] = json_list(findings.subsets,
                                [&](const verify::Subset& subset) { return subset_json(subset, findings); });
  }
  return json;
}

Json lead_json(const verify::LeadFindings& found) {
  Json json{{"lead", found.lead}};
  json.update(findings_json(found.overall));
  json["sites"] = json_list(found.sites, findings_json);
  return json;
}

}  // namespace

std::string results_json(const Results& results) {
  const verify::Study& study = results.study;
  Json json{{"study", study.name},
            {"version", version()},
            {"step", format_duration(study.step)},
            {"tuning_trials", study.tuning_trials}};
  json.update(lead_json(study.leads[0]));
  if (study.leads.size() > 1) {
    json["leads"] = json_list(study.leads, lead_json);
  }
  results.facts.add_to(json);
  json["notes"] = study.notes;
  return json_text(json);
}

}  // namespace heliocast::study
