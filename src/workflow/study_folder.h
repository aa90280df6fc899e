#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "heliocast/report/table.h"
#include "heliocast/verify/study.h"
#include "workflow/study_data.h"

namespace heliocast::workflow {

/// What one training left: a run of a study, or a trial of a search.
struct Record {
  std::string version;  ///< Of the program.
  std::size_t parameters = 0;
  double seconds = 0;
  double validation_rmse = verify::kUndefined;  ///< Undefined for a trial that failed.
  bool stopped = false;                         ///< A trial that was given up as hopeless.
  verify::LearningCurve curve;
  std::vector<std::vector<float>> forecasts;  ///< Of a run: [site][row of TestData::scored], in W/m².
};

/// Trains, and fills a record's figures.
std::pair<model::Model, Record> train_and_record(const model::Config& config, const TrainingData& data,
                                                 forecast::Device device, forecast::EpochCallback on_epoch);

/// A name that changes with anything that could change a training's result. `more` is whatever else could.
std::string record_name(const model::Config& config, const TrainingData& data, forecast::Device device,
                        std::string_view more);

/// The output of `ablate` or `tune`. Each file is written whole, so any number of processes can share it.
class StudyFolder {
 public:
  /// An empty `path` is made from the names of the study and the first of `inputs`. It creates nothing, and
  /// throws InputError if the folder is of a newer format, or holds files that would be lost.
  StudyFolder(std::filesystem::path path, const std::string& study, std::vector<std::filesystem::path> inputs,
              const std::string& config_file);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Refuses to write over an input.
  void write(const std::string& name, std::string_view bytes) const;
  /// As CSV, Markdown and LaTeX, under `tables/`.
  void write_table(const std::string& name, const report::Table& table) const;
  /// Records the versions, the configs and the input files' hashes.
  void write_manifest(std::span<const ArmPlan> arms) const;

  [[nodiscard]] bool has(const std::string& record) const;
  [[nodiscard]] Record load(const std::string& record) const;
  void save(const std::string& name, const model::Config& config, const Record& record) const;

 private:
  std::filesystem::path path_;
  std::vector<std::filesystem::path> inputs_;
};

}  // namespace heliocast::workflow
