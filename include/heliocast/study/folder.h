#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "heliocast/report/score_facts.h"
#include "heliocast/report/table.h"
#include "heliocast/study/data.h"
#include "heliocast/train/provenance.h"
#include "heliocast/train/train.h"
#include "heliocast/verify/study.h"

namespace heliocast::study {

/// What one training left: a run of a study, or a trial of a search.
struct RunRecord {
  std::string version;  ///< The version of the program that made it.
  std::size_t parameters = 0;
  double seconds = 0;
  double validation_rmse = verify::kUndefined;  ///< Undefined for a trial that failed.
  bool stopped = false;                         ///< A trial that was given up as hopeless.
  verify::LearningCurve curve;
  /// Of a run: [lead][site][each of TestData::rows], in W/m².
  std::map<std::size_t, std::vector<std::vector<float>>> forecasts;
  double attention_distance = verify::kUndefined;  ///< As verify::Arm has it.
  /// The inputs that dropped out of a run's test windows. Their `model` is empty.
  std::vector<report::ScoreFacts::DroppedInput> dropouts;
};

/// Trains, and fills a record's figures.
std::pair<model::Model, RunRecord> train_and_record(const model::Config& config, const TrainingData& data,
                                                    train::Device device, train::EpochCallback on_epoch);

/// What a study is run on.
struct StudyInputs {
  std::string study;  ///< Its config's name.
  std::string config_file;
  std::vector<std::filesystem::path> files;  ///< The site list, if any, and then the data.
  std::string data_hash;
};

/// `runs/STUDY-DATA`, after the study and its first file.
std::filesystem::path usual_folder(const std::string& study, const std::filesystem::path& first_file);

/// A folder with no manifest counts as current. Throws InputError if the folder is of a newer format, or its
/// manifest is not a study's.
StudyFormat format_of(const std::filesystem::path& folder);

/// By arm, the whole configs that a folder's runs were made with. Null if it has none.
Json stored_configs(const std::filesystem::path& folder);

/// The output of `ablate` or `tune`. Each file is written whole, so any number of processes can share it.
class StudyFolder {
 public:
  /// An empty `path` is the usual folder or, if that holds a study of other data, one beside it with the
  /// data's hash in its name. It creates nothing, and throws InputError if the folder is of a newer format,
  /// or holds files that would be lost.
  StudyFolder(std::filesystem::path path, StudyInputs inputs, train::Device device);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// The code and the precision whose records are looked for. At first they are this program's.
  [[nodiscard]] const train::Provenance& provenance() const { return provenance_; }
  [[nodiscard]] bool is_of_this_program() const { return provenance_ == train::Provenance::current(device_); }
  void look_for(train::Provenance provenance) { provenance_ = std::move(provenance); }
  /// The provenances that the stored runs may have, the most recently written first.
  [[nodiscard]] std::vector<train::Provenance> stored_provenances() const;

  /// A name that changes with anything that could change a training's result. `more` is whatever else could.
  [[nodiscard]] std::string record_name(const model::Config& config, const TrainingData& data,
                                        train::Device device, std::string_view more) const;

  /// Refuses to write over an input.
  void write(const std::string& name, std::string_view bytes) const;
  /// As CSV, Markdown and LaTeX, under `tables/`. Returns the files' names.
  std::vector<std::string> write_table(const std::string& name, const report::Table& table) const;
  /// Records the versions, the configs and the input files' hashes.
  void write_manifest(std::span<const ArmPlan> arms) const;

  [[nodiscard]] bool has(const std::string& record) const;
  /// A record of format 1 holds one lead, and does not say which. It is taken for `named_lead`.
  [[nodiscard]] RunRecord load(const std::string& record, std::size_t named_lead = 1) const;
  void save(const std::string& name, const model::Config& config, const RunRecord& record) const;

 private:
  std::filesystem::path path_;
  std::vector<std::filesystem::path> inputs_;
  std::string data_hash_;
  train::Device device_;
  train::Provenance provenance_;
};

}  // namespace heliocast::study
