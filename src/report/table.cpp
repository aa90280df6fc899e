#include "heliocast/report/table.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/ranges.h>

#include "heliocast/core/output.h"

namespace heliocast::report {
namespace {

using Row = std::vector<std::string>;
using Escapes = std::map<std::string_view, std::string_view>;

/// The header and the rows, with each cell through `write(text, column)`.
template <typename Write>
std::vector<Row> cells(const Table& table, const Write& write) {
  std::vector<Row> rows(1);
  for (const Table::Heading& column : table.columns) {
    rows[0].push_back(column.header);
  }
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  for (Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = write(row[column], table.columns[column]);
    }
  }
  return rows;
}

std::string lines(std::span<const Row> rows, std::string_view start, std::string_view between,
                  std::string_view end) {
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("{}{}{}\n", start, fmt::join(row, between), end);
  }
  return text;
}

std::string escaped(std::string_view text, const Escapes& escapes) {
  std::string result;
  while (!text.empty()) {
    const auto match =
        std::ranges::find_if(escapes, [&](const auto& e) { return text.starts_with(e.first); });
    result += match == escapes.end() ? text.substr(0, 1) : match->second;
    text.remove_prefix(match == escapes.end() ? 1 : match->first.size());
  }
  return result;
}

std::string markdown_text(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    result += std::string_view("\\`*_[]<>|&~$").find(letter) == std::string_view::npos ? "" : "\\";
    result += letter;
  }
  return result;
}

std::string latex_text(std::string_view text) {
  // A row that starts with [ or * would be read as an argument of the line break before it.
  static const Escapes kEscapes{{"\\", "\\textbackslash{}"},
                                {"~", "\\textasciitilde{}"},
                                {"^", "\\textasciicircum{}"},
                                {"<", "\\textless{}"},
                                {">", "\\textgreater{}"},
                                {"|", "\\textbar{}"},
                                {"&", "\\&"},
                                {"%", "\\%"},
                                {"$", "\\$"},
                                {"#", "\\#"},
                                {"_", "\\_"},
                                {"{", "\\{"},
                                {"}", "\\}"},
                                {"[", "{[}"},
                                {"*", "{*}"},
                                {"±", "$\\pm$"},
                                {"²", "$^2$"}};
  return escaped(printable(text), kEscapes);
}

std::size_t characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string fixed(double value, int decimals) {
  if (!std::isfinite(value)) {
    return "";
  }
  const std::string text = fmt::format("{:.{}f}", value, decimals);
  return text.find_first_not_of("-0.") == std::string::npos ? fmt::format("{:.{}f}", 0.0, decimals) : text;
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; }, ' ');
  return result;
}

std::string html_text(std::string_view text) {
  static const Escapes kEscapes{
      {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}};
  return escaped(printable(text), kEscapes);
}

std::string to_terminal(const Table& table) {
  std::vector<Row> rows = cells(table, [](const std::string& text, const auto&) { return printable(text); });
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const auto length = [column](const Row& row) { return characters(row[column]); };
    const std::size_t width = length(*std::ranges::max_element(rows, {}, length));
    for (Row& row : rows) {
      const bool right = table.columns[column].numeric;
      if (right || column + 1 < row.size()) {
        row[column].insert(right ? 0 : row[column].size(), width - length(row), ' ');
      }
    }
  }
  return printable(table.title) + '\n' + lines(rows, "  ", "  ", "");
}

std::string to_csv(const Table& table) {
  const auto write = [](const std::string& text, const Table::Heading& column) {
    return column.numeric && text.find(',') == std::string::npos ? text : csv_text(text);
  };
  return lines(cells(table, write), "", ",", "");
}

std::string to_markdown(const Table& table) {
  std::vector<Row> rows =
      cells(table, [](const std::string& text, const auto&) { return markdown_text(text); });
  Row& rule = *rows.emplace(rows.begin() + 1);
  for (const Table::Heading& column : table.columns) {
    rule.emplace_back(column.numeric ? "---:" : "---");
  }
  return markdown_text(table.title) + "\n\n" + lines(rows, "| ", " | ", " |");
}

std::string to_latex(const Table& table) {
  const std::vector<Row> rows = cells(table, [](const std::string& text, const Table::Heading& column) {
    return column.numeric ? escaped(latex_text(text), {{"-", "$-$"}}) : latex_text(text);
  });
  std::string alignment;
  for (const Table::Heading& column : table.columns) {
    alignment += column.numeric ? 'r' : 'l';
  }
  return fmt::format(
      "\\begin{{table}}\n\\centering\n\\caption{{{}}}\n\\begin{{tabular}}{{{}}}\n\\toprule\n{}\\midrule\n{}"
      "\\bottomrule\n\\end{{tabular}}\n\\end{{table}}\n",
      latex_text(table.title), alignment, lines(std::span(rows).first(1), "", " & ", " \\\\"),
      lines(std::span(rows).subspan(1), "", " & ", " \\\\"));
}

std::string to_html(const Table& table) {
  const auto with_tag = [&](std::string_view tag) {
    return cells(table, [tag](const std::string& text, const Table::Heading& column) {
      return fmt::format("<{0}{1}>{2}</{0}>", tag, column.numeric ? " class=\"number\"" : "",
                         html_text(text));
    });
  };
  const std::vector<Row> head = with_tag("th");
  const std::vector<Row> body = with_tag("td");
  return fmt::format("<table>\n<caption>{}</caption>\n<thead>\n{}</thead>\n<tbody>\n{}</tbody>\n</table>\n",
                     html_text(table.title), lines(std::span(head).first(1), "<tr>", "", "</tr>"),
                     lines(std::span(body).subspan(1), "<tr>", "", "</tr>"));
}

}  // namespace heliocast::report
