#include "workflow/score_sheet.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/report/summary.h"
#include "heliocast/verify/study.h"
#include "workflow/json_list.h"
#include "workflow/report_facts.h"

namespace heliocast::workflow {
namespace {

using report::Leads;
using verify::Evaluation;

Json score_json(const verify::Score& s) {
  return {{"site", s.site}, {"model", s.model}, {"lead", s.lead}, {"rows", rows_name(s.rows)},
          {"n", s.n},       {"rmse", s.rmse},   {"mae", s.mae},   {"mbe", s.mbe},
          {"r2", s.r2},     {"skill", s.skill}};
}

Json quantile_json(const verify::QuantileScore& s) {
  return {{"site", s.site},
          {"model", s.model},
          {"lead", s.lead},
          {"rows", "day"},
          {"n", s.n},
          {"pinball", s.pinball},
          {"crps", s.crps},
          {"nominal", s.nominal},
          {"coverage", s.coverage},
          {"width", s.width},
          {"skill", s.skill}};
}

Json test_json(const verify::SkillTest& t) {
  return {{"site", t.site}, {"model", t.model},         {"reference", verify::kSkillReference},
          {"lead", t.lead}, {"statistic", t.statistic}, {"p_value", t.p_value}};
}

std::string as_json(const Evaluation& evaluation) {
  return json_text({{"scores", json_list(evaluation.scores, score_json)},
                    {"quantile_scores", json_list(evaluation.quantile_scores, quantile_json)},
                    {"diebold_mariano", json_list(evaluation.tests, test_json)},
                    {"trained_rows", evaluation.trained_rows},
                    {"notes", evaluation.notes}});
}

std::string as_tables(const Evaluation& evaluation, Leads leads, std::string (*write)(const report::Table&)) {
  const report::Table quantiles = report::quantile_table(evaluation, leads);
  return write(report::score_table(evaluation, leads)) +
         (quantiles.rows.empty() ? "" : '\n' + write(quantiles));
}

std::string as_text(const Evaluation& evaluation) {
  std::string text = as_tables(evaluation, Leads::kFew, report::to_terminal) + '\n';
  for (const std::vector<std::string>& lines : {report::answers(evaluation), evaluation.notes}) {
    for (const std::string& line : lines) {
      text += report::printable(line) + '\n';
    }
  }
  return text;
}

std::string in_format(const Evaluation& evaluation, const std::string& format) {
  if (format == "text") {
    return as_text(evaluation);
  }
  for (const std::string& note : evaluation.notes) {
    spdlog::warn(report::printable(note));
  }
  if (format == "json") {
    return as_json(evaluation);
  }
  if (format == "csv") {
    return report::to_csv(report::score_table(evaluation, Leads::kAll));
  }
  return as_tables(evaluation, Leads::kAll, format == "latex" ? report::to_latex : report::to_markdown);
}

/// Of the first forecaster by day, over all sites' rows, as the mean over its leads.
double overall_skill(const Evaluation& evaluation) {
  std::vector<double> skills;
  for (const verify::Score& score : evaluation.scores) {
    if (score.site == evaluation.scores.back().site && score.model == evaluation.scores[0].model &&
        score.rows == verify::Rows::kDay) {
      skills.push_back(score.skill);
    }
  }
  return verify::spread(skills).mean;
}

bool meets(const Evaluation& evaluation, double least_skill) {
  if (evaluation.trained_rows > 0) {
    spdlog::error(
        "--fail-under: the skill cannot be judged on rows that were trained on; leave them out with --from");
    return false;
  }
  const double skill = overall_skill(evaluation);
  const bool enough = skill >= least_skill;
  spdlog::log(enough ? spdlog::level::info : spdlog::level::err,
              "the daytime skill, as the mean over the leads, is {:.2f}%, which is {} {:g}%", 100 * skill,
              enough ? "at least" : "not the required", 100 * least_skill);
  return enough;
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

ScoreSheet::ScoreSheet(const ScoreOptions& options, std::span<const std::filesystem::path> inputs)
    : options_(options), output_(options.output) {
  refuse_overwrite(options.output, inputs);
  if (!options.report.empty()) {
    refuse_overwrite(options.report, inputs);
    if (!options.output.empty() &&
        weakly_canonical(absolute(options.output)) == weakly_canonical(absolute(options.report))) {
      throw InputError("{}: is both -o and --report; give each its own path", options.report.string());
    }
    report_.emplace(options.report);
  }
}

void ScoreSheet::add(Hindcast hindcast) {
  scorer_.add(hindcast);
  if (report_) {
    charted_.push_back(std::move(hindcast));
  }
}

bool ScoreSheet::publish(report::Exhibits exhibits) {
  Evaluation evaluation = scorer_.result();
  if (evaluation.scores.empty()) {
    throw InputError(
        "nothing to score: no forecast has observations of its interval and, for the references, at its "
        "issue "
        "time; check the files' dates, --from and --until");
  }
  evaluation.notes.insert(evaluation.notes.begin(), notes_.begin(), notes_.end());
  if (report_) {
    exhibits.sites = charted_;
    report_->write(report::evaluation_page(evaluation, exhibits));
    report_->commit();
  }
  output_.write(in_format(evaluation, options_.format));
  output_.commit();
  return !options_.least_skill || meets(evaluation, *options_.least_skill);
}

bool evaluate(const EvaluateOptions& options) {
  const model::Model model = model::load_model(options.model);
  const std::vector<data::Source> sites = sources_for(model, options.data);
  ScoreSheet sheet(options.scores, input_paths(options.data, sites, {options.model}));
  const std::vector<data::Reading> readings = read_sites(options.data, sites, model.config.read_options());
  for (const data::Reading& site : readings) {
    sheet.add(model::hindcast(model, site.series, options.data.period, options.device));
  }
  report::Exhibits exhibits{.attention_of = "model", .facts = {{"Model", options.model.filename()}}};
  add_sources(exhibits, input_paths(options.data, sites));
  if (!options.scores.report.empty()) {
    exhibits.attention = model::attention_map(model, readings[0].series, options.data.period);
  }
  return sheet.publish(std::move(exhibits));
}

}  // namespace heliocast::workflow
