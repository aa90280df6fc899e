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
  const auto time_cell = [&](std::string& cell, std::size_t column, std::size_t row) {
    const std::string_view quote = output.is_json() ? "\"" : "";
    append_time((cell += prefixes[column]) += quote, block.grid.time(row));
    cell += quote;
  };
  std::vector<std::string> ends(block.issues.back() + set.leads + 1 - first_row);
  std::vector<std::string> skies(ends.size());
  for (std::size_t index = 0; index < ends.size(); ++index) {
    time_cell(ends[index], kPeriodStart, first_row + index);
    time_cell(ends[index], kPeriodEnd, first_row + index + 1);
    append_number(skies[index] = prefixes[kClearSky], block.clear_sky[first_row + index], kDecimals);
    skies[index] += prefixes[kSource] + text_cell(source, output.is_json());
  }
  std::vector<std::string> leads(set.leads);
  for (std::size_t lead = 1; lead <= set.leads; ++lead) {
    leads[lead - 1] = prefixes[kLead] + std::to_string(lead) + prefixes[kValue];
  }
  const std::string site = prefixes[kSite] + text_cell(block.site.name, output.is_json());
  for (std::size_t issue = 0; issue < block.issues.size(); ++issue) {
    std::string opening = site;
    time_cell(opening, kIssueTime, block.issues[issue] + 1);
    for (std::size_t lead = 1; lead <= set.leads; ++lead) {
      const std::size_t row = block.issues[issue] + lead;
      if (!period.contains(block.grid.time(row))) {
        continue;
      }
      append_number(text.append(opening).append(ends[row - first_row]).append(leads[lead - 1]),
                    set.values[set.at(issue, lead)], kDecimals);
      text += skies[row - first_row];
      for (std::size_t level = 0; level < set.levels.size(); ++level) {
        append_number(text += prefixes[kFirstQuantile + level],
                      set.quantiles[set.at(issue, lead) * set.levels.size() + level], kDecimals);
      }
      text += output.is_json() ? '}' : '\n';
    }
  }
}

}  // namespace heliocast::commands
