#pragma once

#include <map>
#include <span>
#include <tuple>

#include "heliocast/commands/scoring.h"
#include "heliocast/io/forecast_file.h"

namespace heliocast::commands {

/// The forecast files of `verify`, read once for each clock that the sites' observations use.
class Archive {
 public:
  /// Without `--step`, the forecasts keep the first file's step if every site was observed that finely.
  /// `options` must outlive the object. Throws InputError.
  Archive(const VerifyOptions& options, std::span<const io::Reading> sites);

  [[nodiscard]] Seconds step() const { return step_; }
  /// The quantiles' probabilities, which all files share.
  [[nodiscard]] const std::vector<double>& levels() const { return by_clock_.begin()->second[0].levels; }
  /// What a reader of the scores must know of the files.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  /// Why the forecasts may have known more than the references do. Empty if they cannot have.
  [[nodiscard]] const std::string& unfairness() const { return unfairness_; }

  /// The site's forecasts on the schedule, for intervals that its observations and the options' period cover.
  std::vector<io::FiledRun> forecasts_for(const io::Reading& site, const Schedule& schedule);

 private:
  using Files = std::vector<io::ForecastFile>;
  /// The zone, the label, and whether the day or the month comes first.
  using Clock = std::tuple<std::optional<std::string>, std::optional<Label>, bool, bool>;

  const Files& read(const io::Reading& site, std::optional<Seconds> finest = {});
  void check_averaging(const Files& files);
  [[nodiscard]] std::span<const io::ForecastRun> runs_of(const io::ForecastFile& file,
                                                         const std::string& site) const;

  const VerifyOptions& options_;
  std::size_t sites_;
  Seconds step_;
  std::map<Clock, Files> by_clock_;
  std::vector<std::string> notes_;
  std::string unfairness_;
};

}  // namespace heliocast::commands
