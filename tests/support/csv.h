#pragma once

#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace heliocast::testing {

using CsvRow = std::map<std::string, std::string>;

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    parts.push_back(part);
  }
  return parts;
}

/// For tables with a header and no quotes.
inline std::vector<CsvRow> parse_csv(const std::string& text) {
  const std::vector<std::string> lines = split(text, '\n');
  const std::vector<std::string> names = split(lines.at(0), ',');
  std::vector<CsvRow> rows(lines.size() - 1);
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string> cells = split(lines[line], ',');
    for (std::size_t column = 0; column < cells.size(); ++column) {
      rows[line - 1][names.at(column)] = cells[column];
    }
  }
  return rows;
}

}  // namespace heliocast::testing
