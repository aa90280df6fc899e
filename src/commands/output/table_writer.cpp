#include "commands/output/table_writer.h"
#include "heliocast/core/json.h"
#include "heliocast/core/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace heliocast::commands {
TableWriter::TableWriter(const std::filesystem::path& path, bool json, std::vector<std::string> names,
                         const std::vector<double>& levels, Lines lines)
    : output_(path), json_(json), lines_(lines) {
  for (const double level : levels) {
    append_number(names.emplace_back("p"), 100 * level, 6);
  }
  for (const std::string& name : names) {
    const bool first = prefixes_.empty();
    prefixes_.push_back(json ? fmt::format("{}\"{}\": ", first ? ",\n  {" : ", ", name) : first ? "" : ",");
  }
  output_.preface(json ? R"({"forecasts": [)" : fmt::format("{}\n", fmt::join(names, ",")));
}

std::function<void()> TableWriter::take(const ChosenForecasts& forecasts) {
  return [this, rows = lines_(forecasts, *this)] {
    if (!rows.empty()) {
      output_.write(std::string_view(rows).substr(
          json_ && !has_rows_ ? 1 : 0));  // No comma stands before the first object.
      has_rows_ = true;
    }
  };
}

void TableWriter::commit() {
  output_.write(json_ ? "\n]}\n" : "");
  output_.commit();
}

std::string TableWriter::text_cell(std::string_view text) const {
  return json_ ? std::string(trim(json_text(text))) : csv_text(text);
}

}  // namespace heliocast::commands
