#include "commands/output/forecast_output.h"
#include "heliocast/core/json.h"
#include "heliocast/core/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace heliocast::commands {
namespace {

enum ForecastColumn {
  kSite,
  kIssueTime,
  kPeriodStart,
  kPeriodEnd,
  kLead,
  kValue,
  kClearSky,
  kSource,
  kFirstQuantile
};

constexpr int kDecimals = 2;

std::string text_cell(const std::string& text, bool json) {
  return json ? std::string(trim(json_text(text))) : csv_text(text);
}

}  // namespace

ForecastOutput::ForecastOutput(const std::filesystem::path& path, bool json,
                               const std::vector<double>& levels)
    : output_(path), json_(json) {
  std::vector<std::string> names{"site", "issue_time", "period_start",  "period_end",
                                 "lead", "ghi",        "clear_sky_ghi", "source"};
  for (const double level : levels) {
    append_number(names.emplace_back("p"), 100 * level, 6);
  }
  for (const std::string& name : names) {
    const bool first = prefixes_.empty();
    prefixes_.push_back(json ? fmt::format("{}\"{}\": ", first ? ",\n  {" : ", ", name) : first ? "" : ",");
  }
  output_.preface(json ? R"({"forecasts": [)" : fmt::format("{}\n", fmt::join(names, ",")));
}

void ForecastOutput::write(std::string_view rows) {
  if (!rows.empty()) {
    output_.write(rows.substr(json_ && !has_rows_ ? 1 : 0));  // No comma stands before the first object.
    has_rows_ = true;
  }
}

void ForecastOutput::commit() {
  output_.write(json_ ? "\n]}\n" : "");
  output_.commit();
}

void append_lines(std::string& text, const ForecastBlock& block, const std::string& source, Period period,
                  const ForecastOutput& output) {
  const ForecastSet& set = block.forecasts[0];
  const std::vector<std::string>& prefixes = output.prefixes();
  const std::size_t first_row = block.issues[0] + 1;
  // Each interval and each lead stands in many lines, so its text is made once.
  const std::size_t rows = block.issues.back() + set.leads + 1 - first_row;
  const std::string_view quote = output.is_json() ? "\"" : "";
  std::string times;
  for (std::size_t row = first_row; row <= first_row + rows; ++row) {
    append_time(times += quote, block.grid.time(row));
    times += quote;
  }
  const auto time = [&, width = times.size() / (rows + 1)](std::size_t row) {
    return std::string_view(times).substr((row - first_row) * width, width);
  };
  const std::string source_cell = prefixes[kSource] + text_cell(source, output.is_json());
  std::vector<std::string> skies(rows);
  for (std::size_t index = 0; index < rows; ++index) {
    append_number(skies[index], block.clear_sky[first_row + index], kDecimals);
  }
  std::vector<std::string> leads(set.leads);
  for (std::size_t lead = 1; lead <= set.leads; ++lead) {
    leads[lead - 1] = prefixes[kLead] + std::to_string(lead) + prefixes[kValue];
  }
  const std::string site =
      prefixes[kSite] + text_cell(block.site.name, output.is_json()) + prefixes[kIssueTime];
  std::string opening;
  for (std::size_t issue = 0; issue < block.issues.size(); ++issue) {
    opening.assign(site).append(time(block.issues[issue] + 1)).append(prefixes[kPeriodStart]);
    for (std::size_t lead = 1; lead <= set.leads; ++lead) {
      const std::size_t row = block.issues[issue] + lead;
      if (!period.contains(block.grid.time(row))) {
        continue;
      }
      text.append(opening).append(time(row)).append(prefixes[kPeriodEnd]).append(time(row + 1));
      append_number(text += leads[lead - 1], set.values[set.at(issue, lead)], kDecimals);
      text.append(prefixes[kClearSky]).append(skies[row - first_row]).append(source_cell);
      for (std::size_t level = 0; level < set.levels.size(); ++level) {
        append_number(text += prefixes[kFirstQuantile + level],
                      set.quantiles[set.at(issue, lead) * set.levels.size() + level], kDecimals);
      }
      text += output.is_json() ? '}' : '\n';
    }
  }
}

}  // namespace heliocast::commands
