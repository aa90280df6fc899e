#include "workflow/study_folder.h"

#include <chrono>
#include <cmath>

#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/output.h"
#include "heliocast/core/text.h"
#include "heliocast/core/version.h"

namespace heliocast::workflow {
namespace {

namespace fs = std::filesystem;

constexpr int kFormat = 1;
constexpr const char* kFormatKey = "heliocast_study_format";
constexpr const char* kManifest = "manifest.json";

double number_or_nan(const Json& value) { return value.is_null() ? verify::kUndefined : value.get<double>(); }

template <typename Number>
std::vector<Number> numbers(const Json& list) {
  std::vector<Number> values;
  for (const Json& value : list) {
    values.push_back(static_cast<Number>(number_or_nan(value)));
  }
  return values;
}

/// To 0.001 W/m², which keeps the text short.
Json rounded(const std::vector<float>& values) {
  Json list = Json::array();
  for (const double value : values) {
    list.push_back(std::round(value * 1000) / 1000);
  }
  return list;
}

/// A study writes its manifest first, so files of these names in a folder without one are the user's own.
void refuse_users_files(const fs::path& folder) {
  for (const char* name : {"results.json", "report.html", "config.json", "tables", "slurm"}) {
    if (fs::exists(folder / name) && !fs::exists(folder / kManifest)) {
      throw InputError("{}: is not from a study, and could be written over; choose another folder with -o",
                       (folder / name).string());
    }
  }
}

void check_format(const fs::path& manifest) {
  if (!fs::is_regular_file(manifest)) {
    return;
  }
  const Json json = read_json(manifest);
  if (!json.contains(kFormatKey)) {
    throw InputError("{}: is not a study's manifest, and would be lost; choose another folder with -o",
                     manifest.string());
  }
  if (json[kFormatKey] != kFormat) {
    throw InputError(
        "{}: has study format {}, but this version reads {}; upgrade heliocast or choose another folder",
        manifest.string(), json[kFormatKey].dump(), kFormat);
  }
}

}  // namespace

std::pair<model::Model, Record> train_and_record(const model::Config& config, const TrainingData& data,
                                                 forecast::Device device, forecast::EpochCallback on_epoch) {
  const auto start = std::chrono::steady_clock::now();
  model::Trained trained = model::train(config, data.sites, {data.period, device, {std::move(on_epoch)}});
  Record record{.version = std::string(version()),
                .parameters = trained.model.parameters(),
                .seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                .validation_rmse = trained.validation_rmse};
  for (const forecast::Epoch& epoch : trained.curve) {
    record.curve.training.push_back(epoch.training_rmse);
    record.curve.validation.push_back(epoch.validation_rmse);
  }
  return {std::move(trained.model), std::move(record)};
}

std::string record_name(const model::Config& config, const TrainingData& data, forecast::Device device,
                        std::string_view more) {
  return content_hash(fmt::format("{}\n{}\n{}\n{}", config.text, data.hash, static_cast<int>(device), more))
      .substr(0, 16);
}

StudyFolder::StudyFolder(fs::path path, const std::string& study, std::vector<fs::path> inputs,
                         const std::string& config_file)
    : path_(std::move(path)), inputs_(std::move(inputs)) {
  std::erase(inputs_, fs::path());
  if (path_.empty()) {
    path_ = fs::path("runs") / file_name_for(study + '-' + inputs_.at(0).stem().string());
  }
  inputs_.emplace_back(config_file);
  refuse_users_files(path_);
  check_format(path_ / kManifest);
}

void StudyFolder::write(const std::string& name, std::string_view bytes) const {
  refuse_overwrite(path_ / name, inputs_);
  write_output(path_ / name, bytes);
}

void StudyFolder::write_table(const std::string& name, const report::Table& table) const {
  write("tables/" + name + ".csv", report::to_csv(table));
  write("tables/" + name + ".md", report::to_markdown(table));
  write("tables/" + name + ".tex", report::to_latex(table));
}

void StudyFolder::write_manifest(std::span<const ArmPlan> arms) const {
  Json manifest{{kFormatKey, kFormat}, {"version", version()}, {"files", Json::array()}};
  for (const fs::path& input : inputs_) {
    if (fs::is_regular_file(input)) {
      manifest["files"].push_back(
          {{"path", input.string()}, {"xxh128", content_hash(read_bytes(input, fs::file_size(input)))}});
    }
  }
  for (const ArmPlan& arm : arms) {
    manifest["configs"][arm.name] = Json::parse(arm.recipe.config.text);
  }
  write(kManifest, json_text(manifest));
}

bool StudyFolder::has(const std::string& record) const { return fs::exists(path_ / (record + ".json")); }

Record StudyFolder::load(const std::string& record) const {
  const fs::path file = path_ / (record + ".json");
  try {
    const Json json = Json::parse(read_bytes(file, fs::file_size(file)));
    Record result{json.at("version"),
                  json.at("parameters"),
                  json.at("seconds"),
                  number_or_nan(json.at("validation_rmse")),
                  json.at("stopped"),
                  {numbers<double>(json.at("training_curve")), numbers<double>(json.at("validation_curve"))}};
    for (const Json& site : json.at("forecasts")) {
      result.forecasts.push_back(numbers<float>(site));
    }
    return result;
  } catch (const Json::exception&) {
    throw InputError("{}: is damaged; delete it, and the same command will train it again", file.string());
  }
}

void StudyFolder::save(const std::string& name, const model::Config& config, const Record& record) const {
  Json json{{"version", record.version},
            {"config", Json::parse(config.text)},
            {"parameters", record.parameters},
            {"seconds", record.seconds},
            {"validation_rmse", record.validation_rmse},
            {"stopped", record.stopped},
            {"training_curve", record.curve.training},
            {"validation_curve", record.curve.validation},
            {"forecasts", Json::array()}};
  for (const std::vector<float>& site : record.forecasts) {
    json["forecasts"].push_back(rounded(site));
  }
  write(name + ".json", json.dump() + '\n');
}

}  // namespace heliocast::workflow
