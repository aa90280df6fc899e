#include "commands/scoring/score_sheet.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/report/summary.h"

#include "heliocast/core/json_list.h"

#include "commands/scoring/gates.h"
#include "heliocast/commands/output_checks.h"
#include "heliocast/model/model.h"
#include "heliocast/report/verdicts.h"

namespace heliocast::commands {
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

std::string as_json(const Evaluation& evaluation, const report::ScoreFacts& facts) {
  Json json{{"scores", json_list(evaluation.scores, score_json)},
            {"quantile_scores", json_list(evaluation.quantile_scores, quantile_json)},
            {"over_leads", json_list(evaluation.over_leads, score_json)},
            {"quantiles_over_leads", json_list(evaluation.quantiles_over_leads, quantile_json)},
            {"diebold_mariano", json_list(evaluation.tests, test_json)},
            {"trained_rows", evaluation.trained_rows}};
  report::add_contests(json, evaluation.contests);
  facts.add_to(json);
  json["notes"] = evaluation.notes;
  return json_text(json);
}

std::string as_tables(const Evaluation& evaluation, Leads leads, std::string (*write)(const report::Table&)) {
  std::string text = write(report::score_table(evaluation, leads));
  for (const report::Table& table :
       {report::quantile_table(evaluation, leads), report::contest_table(evaluation, leads)}) {
    text += table.rows.empty() ? "" : '\n' + write(table);
  }
  return text;
}

std::string as_text(const Evaluation& evaluation, bool over_leads) {
  std::string text = over_leads ? report::to_terminal(report::over_leads_table(evaluation))
                                : as_tables(evaluation, Leads::kFew, report::to_terminal);
  text += '\n';
  for (const auto& lines : {over_leads ? std::vector<std::string>{} : report::answers(evaluation),
                            report::contest_answers(evaluation), evaluation.notes}) {
    for (const std::string& line : lines) {
      text += report::printable(line) + '\n';
    }
  }
  return text;
}

std::string in_format(const Evaluation& evaluation, const report::ScoreFacts& facts,
                      const std::string& format, bool over_leads) {
  if (format == "text") {
    return as_text(evaluation, over_leads);
  }
  if (format == "json") {
    return as_json(evaluation, facts);
  }
  if (format == "csv") {
    report::Table table = report::score_table(evaluation, Leads::kAll);
    facts.add_to(table);
    return report::to_csv(table);
  }
  const auto write = format == "latex" ? report::to_latex : report::to_markdown;
  report::Table notes{"What the scores rest on", {{"note", false}}};
  for (const std::string& note : evaluation.notes) {
    notes.rows.push_back({note});
  }
  return as_tables(evaluation, Leads::kAll, write) + '\n' +
         (over_leads ? write(report::over_leads_table(evaluation)) + '\n' : "") + write(notes);
}

void erase_skill(Evaluation& evaluation) {
  const auto erase = [](auto& scores) {
    std::ranges::for_each(scores, [](auto& score) { score.skill = verify::kUndefined; });
  };
  erase(evaluation.scores);
  erase(evaluation.quantile_scores);
  erase(evaluation.over_leads);
  erase(evaluation.quantiles_over_leads);
  evaluation.tests.clear();
  evaluation.contests.clear();
}

/// Checks the path before it is opened.
std::filesystem::path checked(const std::filesystem::path& path, OutputKind kind,
                              std::span<const std::filesystem::path> inputs) {
  check_output(path, kind, inputs);
  return path;
}

}  // namespace

ScoreSheet::ScoreSheet(const ScoreOptions& options, const Schedule& schedule,
                       std::span<const std::filesystem::path> inputs)
    : options_(options),
      over_leads_(schedule.day.has_value()),
      format_(output_format(options.output, {"text", "json", "csv", "markdown", "latex"}, options.format)),
      output_(checked(options.output, OutputKind::kScores, inputs)) {
  if (!options.report.empty()) {
    check_output(options.report, OutputKind::kReport, inputs);
    output_format(options.report, {"html"});
    if (!options.output.empty() &&
        weakly_canonical(absolute(options.output)) == weakly_canonical(absolute(options.report))) {
      throw InputError("{}: is both -o and --report; give each its own path", options.report.string());
    }
    report_.emplace(options.report);
  }
  check_output(options.json_copy, OutputKind::kScores, inputs);
  if (const std::string chosen = schedule.describe(); !chosen.empty()) {
    note(fmt::format(
        "Only the forecasts that are {} are scored, or by a site's own clock if its list gives one.",
        chosen));
  }
}

void ScoreSheet::add(SiteScoring& site, std::span<const Period> trained) {
  facts_.add_references(site.series, site.scored, model::reference_period(site.series, site.scored));
  scorer_.add(site.scores, trained);
  if (site.chart) {
    charted_.push_back(std::move(*site.chart));
  }
}

void ScoreSheet::note_pretraining(const SiteScoring& site) {
  if (const std::size_t seen = site.scores.trained_rows(model::pretrained_periods(site.series)).count) {
    warn(fmt::format(
        "{}: the built-in model, global, was pretrained on {} of the scored rows, so the scores flatter it.",
        site.series.site.name, seen));
  }
}

void ScoreSheet::note_horizon(const Schedule& schedule, Seconds horizon) {
  if (schedule.day && schedule.daily.value_or(Seconds{0}) + horizon < (*schedule.day + 1) * kDay) {
    warn(fmt::format("The model's leads reach only {} ahead, so the later hours of day {} are not scored.",
                     format_duration(horizon), *schedule.day));
  }
}

void ScoreSheet::note_reading(const io::Reading& reading) {
  if (const Site& site = reading.series.site; reading.summary.place_is_assumed) {
    note(fmt::format(
        "{}: taken to be where the model was trained, at latitude {:g} and longitude {:g}, {:g} m up.",
        site.name, site.latitude, site.longitude, site.elevation));
  }
  for (const io::WeatherSummary& weather : reading.weather) {
    std::string text = fmt::format(
        "A run of '{0}' counts from {1} after its start, unless its file says when it arrived. raw_{0} is "
        "its own GHI, scored on the rows that it covers.",
        weather.name, format_duration(*weather.settings.delay));
    if (std::ranges::count(notes_, text) == 0) {
      note(std::move(text));
    }
  }
}

void ScoreSheet::note_inputs(std::string_view model, const model::ForecastSummary& summary) {
  for (const std::string& column : summary.read_ahead) {
    facts_.add_read_ahead(model, column);
  }
  if (const std::string shares = model::describe_bases(summary.by_basis); !shares.empty()) {
    note(fmt::format("{}: of the {}'s forecasts in daylight, {}.", summary.site, model, shares));
  }
  for (const model::MissingInput& input : summary.missing_inputs) {
    facts_.dropouts.push_back({summary.site, std::string(model), input.name, summary.share_of(input)});
  }
}

bool ScoreSheet::publish(report::Exhibits exhibits, std::vector<verify::LeadContest> contests) {
  Evaluation evaluation = scorer_.result();
  evaluation.contests = std::move(contests);
  if (evaluation.scores.empty()) {
    throw InputError(
        "nothing to score: a forecast needs an observation of its interval, a recent one at its issue time "
        "and every other forecaster's forecast from the same issue time; check the files' dates, --from, "
        "--until, --daily and --day");
  }
  if (!has_skill_) {
    erase_skill(evaluation);
  }
  const auto append = [](std::vector<std::string>& list, const std::vector<std::string>& more) {
    list.insert(list.end(), more.begin(), more.end());
  };
  append(evaluation.notes, facts_.warnings());
  append(evaluation.notes, warnings_);
  const std::size_t warnings = evaluation.notes.size();
  append(evaluation.notes, notes_);
  append(evaluation.notes, facts_.notes());
  // Only the text on a terminal is sure to be read. Otherwise the log says it too.
  for (std::size_t index = 0; (format_ != "text" || output_.is_file()) && index < evaluation.notes.size();
       ++index) {
    spdlog::log(index < warnings ? spdlog::level::warn : spdlog::level::info,
                report::printable(evaluation.notes[index]));
  }
  if (report_) {
    exhibits.sites = charted_;
    report_->write(report::evaluation_page(evaluation, exhibits));
    report_->commit();
  }
  if (!options_.json_copy.empty()) {
    write_output(options_.json_copy, as_json(evaluation, facts_));
  }
  output_.write(in_format(evaluation, facts_, format_, over_leads_));
  output_.commit();
  if (options_.least_skill && !gate_refusal_.empty()) {
    spdlog::error("--fail-under: {}", gate_refusal_);
    return false;
  }
  const bool skilful = !options_.least_skill || has_least_skill(evaluation, *options_.least_skill);
  return (!has_rival_ || beats_rival(evaluation)) && skilful;
}

}  // namespace heliocast::commands
