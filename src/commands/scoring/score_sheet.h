#pragma once

#include <optional>

#include "commands/scoring/site_scoring.h"
#include "heliocast/commands/scoring.h"
#include "heliocast/core/output.h"
#include "heliocast/model/predictor.h"
#include "heliocast/report/html.h"
#include "heliocast/report/score_facts.h"

namespace heliocast::commands {

/// Gathers the sites of `evaluate` or `verify`, and writes their scores and report.
class ScoreSheet {
 public:
  /// Opens the outputs, so that a bad path is refused before any work. `options` must outlive the object.
  ScoreSheet(const ScoreOptions& options, const Schedule& schedule,
             std::span<const std::filesystem::path> inputs);

  [[nodiscard]] bool has_report() const { return report_.has_value(); }

  /// Takes a site whose blocks are all scored. The model learned from its rows in the periods `trained`.
  void add(SiteScoring& site, std::span<const Period> trained);

  /// Something that a reader of the scores should know.
  void note(std::string text) { notes_.push_back(std::move(text)); }
  /// Something that may make the scores mislead.
  void warn(std::string text) { warnings_.push_back(std::move(text)); }
  /// Records what was assumed of a site's place and of its runs' arrival.
  void note_reading(const io::Reading& reading);
  /// Warns if `global` learned from some of the scored rows.
  void note_pretraining(const SiteScoring& site);
  /// Warns if forecasts that reach this far end within the day that `--day` asks for.
  void note_horizon(const Schedule& schedule, Seconds horizon);
  /// Records the columns that a model read past the issue time, and those that it did without.
  void note_inputs(std::string_view model, const model::ForecastSummary& summary);
  /// Leaves skill out of the scores, for forecasts that may have known more than the references do.
  void withhold_skill() { has_skill_ = false; }

  /// Makes the first forecaster's passing depend on its beating the one named kRivalName.
  void expect_rival() { has_rival_ = true; }
  /// Makes `--fail-under` fail with this reason, whatever the skill.
  void refuse_gate(std::string reason) { gate_refusal_ = std::move(reason); }

  /// False if the skill is under the least asked for, or the rival is not beaten. Throws
  /// InputError if no row could be scored.
  bool publish(report::Exhibits exhibits, std::vector<verify::LeadContest> contests = {});

 private:
  const ScoreOptions& options_;
  bool over_leads_;
  std::string format_;
  Output output_;
  std::optional<Output> report_;
  verify::Scorer scorer_;
  std::vector<ForecastBlock> charted_;
  report::ScoreFacts facts_;
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
  bool has_skill_ = true;
  bool has_rival_ = false;
  std::string gate_refusal_;
};

}  // namespace heliocast::commands
