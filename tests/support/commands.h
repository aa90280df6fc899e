#pragma once

// For tests that run the program on the sample.

#include <fmt/ranges.h>
#include <map>
#include <nlohmann/json.hpp>

#include "heliocast/core/json.h"
#include "heliocast/io/text.h"
#include "support/csv.h"
#include "support/program.h"

namespace heliocast::testing {

using io::read_json;

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

inline const Words kSample{"--sites", source_dir() / "data/sites.csv"};
inline const Words kGreensboro{"--lat", "36.1", "--lon", "-79.95"};
inline const Words kTiny{"--until", "2001-03-01",      "--set", "training.epochs=1",
                         "--set",   "network.units=4", "--set", "network.filters=4"};

/// The header and `count` days of the sample.
inline std::string sample_days(std::size_t first, std::size_t count) {
  std::istringstream lines(contents(source_dir() / "data/greensboro.csv"));
  std::string text;
  std::string line;
  for (std::size_t number = 0; std::getline(lines, line); ++number) {
    text += number == 0 || (number > 24 * first && number <= 24 * (first + count)) ? line + '\n' : "";
  }
  return text;
}

/// Every value of a study's results but the times.
inline Json numbers(const std::filesystem::path& folder) {
  const Json flat = read_json(folder / "results.json").flatten();
  Json kept;
  for (const auto& [key, value] : flat.items()) {
    if (!key.ends_with("/seconds") && key != "/version") {
      kept[key] = value;
    }
  }
  return kept;
}

inline std::map<std::filesystem::path, std::filesystem::file_time_type> records(
    const std::filesystem::path& folder) {
  std::map<std::filesystem::path, std::filesystem::file_time_type> times;
  std::error_code absent;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder, absent)) {
    if (entry.path().extension() == ".json") {
      times[entry.path().filename()] = entry.last_write_time();
    }
  }
  return times;
}

/// Expects exit code 0, and gives the output.
inline std::string succeeds(const Words& words) {
  const Result result = run(words);
  EXPECT_EQ(result.code, 0) << result.err;
  return result.out;
}

/// Expects exit code 2, and gives the log.
inline std::string refusal(const Words& words) {
  const Result result = run(words);
  EXPECT_EQ(result.code, 2) << result.err;
  return result.err;
}

/// A table with each number of one column put through `change(row, value)`. Rows count from 0.
template <typename Change>
std::string with_column(const std::string& table, std::size_t column, const Change& change) {
  const std::vector<std::string> lines = split(table, '\n');
  std::string text = lines[0] + '\n';
  for (std::size_t line = 1; line < lines.size(); ++line) {
    std::vector<std::string> cells = split(lines[line], ',');
    cells[column] = fmt::format("{:.6g}", static_cast<double>(change(line - 1, std::stod(cells[column]))));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

/// The daytime RMSE of one forecaster in the JSON of `evaluate` or `verify`.
inline double daytime_rmse(const Json& scores, const std::string& model, int lead = 1) {
  for (const Json& score : scores.at("scores")) {
    if (score["model"] == model && score["lead"] == lead && score["rows"] == "day") {
      return score["rmse"];
    }
  }
  throw std::out_of_range("no score of " + model);
}

inline std::string stored_model(const std::string& kind) {
  return source_dir() / "tests/stored/format1" / (kind + ".model");
}

}  // namespace heliocast::testing
