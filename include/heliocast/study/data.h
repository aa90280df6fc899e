#pragma once

#include <map>
#include <memory>

#include "heliocast/study/plan.h"

namespace heliocast::study {

/// What one model learns from. Copies share their rows.
class TrainingData {
 public:
  /// If `from_start`, a limit keeps a site's first days, and otherwise its last.
  TrainingData(std::vector<io::Reading> readings, Period period, bool from_start = false);

  /// With only so many days of readings, or all if it is 0.
  [[nodiscard]] TrainingData limited_to(std::size_t days) const;
  /// The same rows, without those from `end` on. The hash does not tell the two apart.
  [[nodiscard]] TrainingData ending_at(Time end) const;

  [[nodiscard]] const std::vector<io::Reading>& all_sites() const { return *sites_; }
  /// The sites within the limit. The seed picks which, if there are several.
  [[nodiscard]] std::shared_ptr<const std::vector<io::Reading>> sites(std::uint64_t seed) const;
  [[nodiscard]] Period period() const { return period_; }
  /// A hash of the period's values, so it stays the same if the files are moved, converted or extended.
  [[nodiscard]] const std::string& hash() const { return hash_; }

 private:
  std::shared_ptr<const std::vector<io::Reading>> sites_;
  Period period_;
  bool from_start_;
  std::size_t days_ = 0;
  std::string hash_;
};

struct TestData {
  TimeSeries series;              ///< With the history that its forecasts need.
  std::vector<Period> periods;    ///< Those that are scored, in order.
  Grid span;                      ///< From the first of them to the end of the last.
  std::vector<std::size_t> rows;  ///< The periods' rows, as rows of `span`.
  /// With `--test`, the series with the rows of DATA before it. The references are fitted on those.
  std::optional<TimeSeries> joined;
  Schedule schedule;
  std::string group;  ///< The site's cell in the column of `--by`.
  /// The forecasts of `--forecast`, [lead][forecaster][row].
  std::map<std::size_t, std::vector<std::vector<float>>> outside;

  /// Puts one forecaster's values at `lead` into `by_row`, which has a place for each of `rows`. With both
  /// `--daily` and `--day` a row has only one forecast, and that is taken whatever its lead.
  void put_by_row(const ForecastBlock& block, const ForecastSet& set, std::size_t lead,
                  std::span<float> by_row) const;
};

/// How a group's rows were divided.
enum class Split { kLastRows, kLastYear, kDaysOfEachMonth, kNewSites };

/// The sites that share a model: one, or all of them if the study pools its sites.
struct SiteGroup {
  TrainingData training;
  std::vector<TestData> tests;
  std::string test_hash;
  Split split = Split::kLastRows;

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

  /// What a reader of the results must know of the files.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  /// By the columns that are known in advance, and those that are observed.
  std::map<std::pair<std::vector<std::string>, std::vector<std::string>>, std::vector<SiteGroup>> by_columns_;
  std::vector<std::filesystem::path> paths_;
  std::vector<std::string> notes_;
};

}  // namespace heliocast::study
