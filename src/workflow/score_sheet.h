#pragma once

#include <optional>

#include "heliocast/core/output.h"
#include "heliocast/report/html.h"
#include "heliocast/workflow/scoring.h"

namespace heliocast::workflow {

/// Gathers the sites of `evaluate` or `verify`, and writes their scores and report.
class ScoreSheet {
 public:
  /// Opens the outputs, so that a bad path is refused before any work. `options` must outlive the object.
  ScoreSheet(const ScoreOptions& options, std::span<const std::filesystem::path> inputs);

  void add(Hindcast hindcast);
  void note(std::string text) { notes_.push_back(std::move(text)); }
  /// False if the skill is under the least asked for. Throws InputError if no row could be scored.
  bool publish(report::Exhibits exhibits);

 private:
  const ScoreOptions& options_;
  Output output_;
  std::optional<Output> report_;
  verify::Scorer scorer_;
  std::vector<Hindcast> charted_;
  std::vector<std::string> notes_;
};

}  // namespace heliocast::workflow
