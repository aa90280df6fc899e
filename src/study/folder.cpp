#include "heliocast/study/folder.h"

#include <chrono>
#include <cmath>

#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/json_list.h"
#include "heliocast/core/output.h"
#include "heliocast/core/text.h"
#include "heliocast/core/version.h"
#include "heliocast/io/text.h"

namespace heliocast::study {
namespace {

namespace fs = std::filesystem;

constexpr int kFormat = static_cast<int>(StudyFormat::kCurrent);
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

/// Rounds to 0.001 W/m², which keeps the JSON short.
Json rounded(const std::vector<float>& values) {
  Json list = Json::array();
  for (const double value : values) {
    list.push_back(std::round(value * 1000) / 1000);
  }
  return list;
}

/// A study writes its manifest first, so files of these names in a folder without one are the user's own.
void refuse_users_files(const fs::path& folder) {
  for (const char* name : {"results.json", "report.html", "config.json", "tables", "figures", "slurm"}) {
    if (fs::exists(folder / name) && !fs::exists(folder / kManifest)) {
      throw InputError("{}: is not from a study, and could be written over; choose another folder with -o",
                       (folder / name).string());
    }
  }
}

std::string file_hash(const fs::path& file) { return content_hash(read_bytes(file, fs::file_size(file))); }

/// Format 1 has no hash of the rows, so there its files' hashes decide.
bool holds_other_data(const fs::path& folder, const StudyInputs& inputs) {
  if (!fs::is_regular_file(folder / kManifest)) {
    return false;
  }
  const Json manifest = io::read_json(folder / kManifest);
  if (format_of(folder) != StudyFormat::kFirst) {
    return manifest.value("data", "") != inputs.data_hash;
  }
  const std::string listed = manifest.value("files", Json()).dump();
  return std::ranges::any_of(inputs.files, [&](const fs::path& file) {
    return !fs::is_regular_file(file) || listed.find(file_hash(file)) == std::string::npos;
  });
}

}  // namespace

fs::path usual_folder(const std::string& study, const fs::path& first_file) {
  return fs::path("runs") / file_name_for(study + '-' + io::plain_name(first_file));
}

StudyFormat format_of(const fs::path& folder) {
  const fs::path manifest = folder / kManifest;
  if (!fs::is_regular_file(manifest)) {
    return StudyFormat::kCurrent;
  }
  const Json json = io::read_json(manifest);
  if (!json.contains(kFormatKey)) {
    throw InputError("{}: is not a study's manifest, and would be lost; choose another folder with -o",
                     manifest.string());
  }
  const Json& format = json[kFormatKey];
  if (!format.is_number_unsigned() || format < 1 || format > kFormat) {
    throw InputError(
        "{}: has study format {}, but this version reads up to {}; upgrade heliocast or choose another "
        "folder",
        manifest.string(), format.dump(), kFormat);
  }
  return static_cast<StudyFormat>(format.get<int>());
}

Json stored_configs(const fs::path& folder) {
  const Json manifest = fs::is_regular_file(folder / kManifest) ? io::read_json(folder / kManifest) : Json();
  return manifest.contains("configs") ? manifest["configs"] : Json();
}

std::pair<model::Model, RunRecord> train_and_record(const model::Config& config, const TrainingData& data,
                                                    train::Device device, train::EpochCallback on_epoch) {
  const auto start = std::chrono::steady_clock::now();
  train::Trained trained =
      train::train_model(config, *data.sites(config.seed), {data.period(), device, {std::move(on_epoch)}});
  RunRecord record{.version = std::string(version()),
                   .parameters = trained.model.parameters(),
                   .seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                   .validation_rmse = trained.validation_rmse};
  for (const train::Epoch& epoch : trained.curve) {
    record.curve.training.push_back(epoch.training_rmse);
    record.curve.validation.push_back(epoch.validation_rmse);
  }
  return {std::move(trained.model), std::move(record)};
}

StudyFolder::StudyFolder(fs::path path, StudyInputs inputs, train::Device device)
    : path_(std::move(path)),
      data_hash_(inputs.data_hash),
      device_(device),
      provenance_(train::Provenance::current(device)) {
  std::erase(inputs.files, fs::path());
  if (path_.empty()) {
    path_ = usual_folder(inputs.study, inputs.files.at(0));
    const fs::path beside = fmt::format("{}-{:.8}", path_.string(), data_hash_);
    path_ = fs::exists(beside) || holds_other_data(path_, inputs) ? beside : path_;
  }
  inputs_ = std::move(inputs.files);
  inputs_.emplace_back(inputs.config_file);
  refuse_users_files(path_);
  format_of(path_);
}

std::vector<train::Provenance> StudyFolder::stored_provenances() const {
  // Each run's time of writing and its Provenance::code, which its name has between the hash and the
  // precision.
  std::vector<std::pair<fs::file_time_type, std::string>> runs;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_ / "runs", absent)) {
    if (const std::string name = entry.path().stem(); entry.path().extension() == ".json") {
      const std::size_t dash = name.find('-');
      runs.emplace_back(entry.last_write_time(),
                        dash == std::string::npos ? "" : name.substr(dash + 1, name.rfind('-') - dash - 1));
    }
  }
  std::ranges::sort(runs, std::greater{});
  std::vector<train::Provenance> found;
  for (const auto& [time, code] : runs) {
    if (std::ranges::count(found, code, &train::Provenance::code) == 0) {
      found.insert(found.end(), {{code, true}, {code, false}});
    }
  }
  return found;
}

std::string StudyFolder::record_name(const model::Config& config, const TrainingData& data,
                                     train::Device device, std::string_view more) const {
  const std::string hash = content_hash(
      fmt::format("{}\n{}\n{}\n{}", config.identity, data.hash(), static_cast<int>(device), more));
  const std::string tag = provenance_.tag(config);
  return fmt::format("{:.16}{}{}", hash, tag.empty() ? "" : "-", tag);
}

void StudyFolder::write(const std::string& name, std::string_view bytes) const {
  refuse_overwrite(path_ / name, inputs_);
  write_output(path_ / name, bytes);
}

std::vector<std::string> StudyFolder::write_table(const std::string& name, const report::Table& table) const {
  std::vector<std::string> files;
  for (const auto& [ending, text] : {std::pair{"csv", report::to_csv(table)},
                                     {"md", report::to_markdown(table)},
                                     {"tex", report::to_latex(table)}}) {
    write(files.emplace_back(fmt::format("tables/{}.{}", name, ending)), text);
  }
  return files;
}

void StudyFolder::write_manifest(std::span<const ArmPlan> arms) const {
  Json manifest{
      {kFormatKey, kFormat}, {"version", version()}, {"data", data_hash_}, {"files", Json::array()}};
  for (const fs::path& input : inputs_) {
    if (fs::is_regular_file(input)) {
      manifest["files"].push_back({{"path", input.string()}, {"xxh128", file_hash(input)}});
    }
  }
  for (const ArmPlan& arm : arms) {
    manifest["configs"][arm.name] = Json::parse(arm.recipe.config.text);
  }
  write(kManifest, json_text(manifest));
}

bool StudyFolder::has(const std::string& record) const { return fs::exists(path_ / (record + ".json")); }

RunRecord StudyFolder::load(const std::string& record, std::size_t named_lead) const {
  const fs::path file = path_ / (record + ".json");
  try {
    const Json json = Json::parse(read_bytes(file, fs::file_size(file)));
    RunRecord result{
        json.at("version"),
        json.at("parameters"),
        json.at("seconds"),
        number_or_nan(json.at("validation_rmse")),
        json.at("stopped"),
        {numbers<double>(json.at("training_curve")), numbers<double>(json.at("validation_curve"))}};
    const auto take = [&](std::size_t lead, const Json& sites) {
      std::ranges::transform(sites, std::back_inserter(result.forecasts[lead]), numbers<float>);
    };
    if (json.contains("forecasts")) {
      take(named_lead, json["forecasts"]);
    } else {
      for (const Json& lead : json.at("leads")) {
        take(lead.at("lead"), lead.at("forecasts"));
      }
    }
    result.attention_distance = number_or_nan(json.value("attention_distance", Json()));
    for (const Json& one : json.value("dropped_inputs", Json::array())) {
      result.dropouts.push_back({one.at("site"), "", one.at("input"), one.at("share")});
    }
    return result;
  } catch (const Json::exception&) {
    throw InputError("{}: is damaged; delete it, and the same command will train it again", file.string());
  }
}

void StudyFolder::save(const std::string& name, const model::Config& config, const RunRecord& record) const {
  Json json{{"version", record.version},
            {"config", Json::parse(config.text)},
            {"parameters", record.parameters},
            {"seconds", record.seconds},
            {"validation_rmse", record.validation_rmse},
            {"stopped", record.stopped},
            {"training_curve", record.curve.training},
            {"validation_curve", record.curve.validation},
            {"dropped_inputs",
             json_list(record.dropouts,
                       [](const report::ScoreFacts::DroppedInput& one) {
                         return Json{{"site", one.site}, {"input", one.input}, {"share", one.share}};
                       })},
            {"attention_distance", record.attention_distance},
            {"leads", Json::array()}};
  for (const auto& [lead, sites] : record.forecasts) {
    json["leads"].push_back({{"lead", lead}, {"forecasts", json_list(sites, rounded)}});
  }
  write(name + ".json", json.dump() + '\n');
}

}  // namespace heliocast::study
