#pragma once

#include "heliocast/report/html.h"
#include "heliocast/study/tasks.h"

namespace heliocast::study {

/// A run as the folder has it.
struct StoredRun {
  RunPlan plan;
  RunRecord record;
};

/// The runs of one group of sites: [arm][seed].
using GroupRuns = std::vector<std::vector<StoredRun>>;

struct Results {
  verify::Study study;
  report::ScoreFacts facts;
  /// By site, at the first lead: the first run of the best arm, and the references.
  std::vector<ForecastBlock> charted;
};

/// Scores the finished runs.
Results score_study(const StudyTasks& tasks);

/// Adds the facts, and the notes on how the runs were made and tested.
void add_notes(Results& results, const StudyTasks& tasks, std::span<const GroupRuns> groups);

/// The text of `results.json`.
std::string results_json(const Results& results);

/// What the report shows beside the findings. It points into `results`.
report::Exhibits exhibits_of(const StudyTasks& tasks, const Results& results);

}  // namespace heliocast::study
