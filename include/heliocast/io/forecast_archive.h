#pragma once

#include <map>
#include <span>
#include <tuple>

#include "heliocast/io/forecast_file.h"
#include "heliocast/io/sites.h"

namespace heliocast::io {

/// `--forecast`, and the options that say how to read its files.
struct ForecastOptions {
  std::vector<NamedFiles> forecasters;
  ReadSettings stated;

  /// Takes the words of one `--forecast`. Files with the same name, or with none, are one forecaster's.
  void add(std::span<const std::string> words);
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;
};

/// One forecaster's files, read once for each clock that the sites' observations use.
class ForecastArchive {
 public:
  /// Without `--step`, the forecasts keep the first file's step if every site was observed that finely.
  /// `data` must outlive the object. Throws InputError.
  ForecastArchive(NamedFiles forecaster, ReadSettings stated, const DataOptions& data,
                  std::span<const Reading> sites);

  [[nodiscard]] const std::string& name() const { return forecaster_.name; }

  [[nodiscard]] Seconds step() const { return step_; }
  /// The quantiles' probabilities, which all files share.
  [[nodiscard]] const std::vector<double>& levels() const { return by_clock_.begin()->second[0].levels; }
  /// What a reader of the scores must know of the files.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  /// Why the forecasts may have known more than the references do. Empty if they cannot have.
  [[nodiscard]] const std::string& unfairness() const { return unfairness_; }

  /// The site's forecasts on the schedule, for intervals that its observations and the options' period cover.
  std::vector<FiledRun> forecasts_for(const Reading& site, const Schedule& schedule);

 private:
  using Files = std::vector<ForecastFile>;
  /// The zone, the label, and whether the day or the month comes first.
  using Clock = std::tuple<std::optional<std::string>, std::optional<Label>, bool, bool>;

  const Files& read(const Reading& site, std::optional<Seconds> finest = {});
  void check_averaging(const Files& files);
  [[nodiscard]] std::span<const ForecastRun> runs_of(const ForecastFile& file, const std::string& site) const;

  NamedFiles forecaster_;
  ReadSettings stated_;
  const DataOptions& data_;
  std::size_t sites_;
  Seconds step_;
  std::map<Clock, Files> by_clock_;
  std::vector<std::string> notes_;
  std::string unfairness_;
};

}  // namespace heliocast::io
