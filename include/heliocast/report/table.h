#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heliocast::report {

/// Cells hold plain text, which each format escapes. An empty cell is a missing value.
struct Table {
  struct Heading {
    std::string header;
    bool numeric = true;  ///< Aligned right. Never holds users' text, so CSV leaves its minus signs alone.
  };

  std::string title;
  std::vector<Heading> columns;
  std::vector<std::vector<std::string>> rows;
};

/// With exactly `decimals` decimals. Empty for NaN.
std::string fixed(double value, int decimals);

/// Control characters become spaces, so that users' text cannot steer a terminal or break a line.
std::string printable(std::string_view text);
/// Safe in an element or a quoted attribute.
std::string html_text(std::string_view text);

std::string to_terminal(const Table& table);
/// The table's title is left out.
std::string to_csv(const Table& table);
std::string to_markdown(const Table& table);
/// A `table` environment that needs the booktabs package.
std::string to_latex(const Table& table);
/// A `<table>` with a caption. Numeric cells have the class `number`.
std::string to_html(const Table& table);

}  // namespace heliocast::report
