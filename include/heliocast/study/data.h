#pragma once

#include <map>

#include "heliocast/study/plan.h"

namespace heliocast::study {

/// What one model learns from.
struct TrainingData {
  TrainingData(std::vector<io::Reading> readings, Period rows);

  std::vector<io::Reading> sites;
  Period period;
  /// A hash of the period's values, so it stays the same if the files are moved, converted or extended.
  std::string hash;
};

struct TestData {
  TimeSeries series;  ///< With the history that its forecasts need.
  Grid scored;
  /// With `--test`, the series with the rows of DATA before it. The references are fitted on those.
  std::optional<TimeSeries> joined;
  Schedule schedule;
};

/// The sites that share a model: one, or all of them if the study pools its sites.
struct SiteGroup {
  TrainingData training;
  std::vector<TestData> tests;
  std::string test_hash;

  [[nodiscard]] std::string name() const;
};

/// A study's files, read once for each set of columns that its configs ask for.
class StudyData {
 public:
  /// Throws InputError if test rows are also training rows, or there are none.
  StudyData(const AblateOptions& options, const StudyPlan& plan);

  [[nodiscard]] const std::vector<SiteGroup>& groups(const model::Config& config) const;
  /// A hash of the rows that are trained and tested on.
  [[nodiscard]] std::string hash(const StudyPlan& plan) const;
  /// Every file that was read, with those of `--test` last.
  [[nodiscard]] const std::vector<std::filesystem::path>& paths() const { return paths_; }

 private:
  /// By the columns that are known in advance, and those that are observed.
  std::map<std::pair<std::vector<std::string>, std::vector<std::string>>, std::vector<SiteGroup>> by_columns_;
  std::vector<std::filesystem::path> paths_;
};

}  // namespace heliocast::study
