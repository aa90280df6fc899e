#include "io/table/layout.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "heliocast/core/error.h"
#include "heliocast/core/time_series.h"
#include "io/table/column_names.h"
#include "io/table/numbers.h"

namespace heliocast::io {
namespace {

// A TOA5 file has two rows between its names and its data.
constexpr std::size_t kMaxRowsBetween = 3;
constexpr std::size_t kRowsToLater = 5;
constexpr std::size_t kMaxPreambleLines = 200;
constexpr std::size_t kMaxCandidates = 300;

struct Candidate {
  std::size_t header = 0;
  std::size_t body = 0;
  TableLayout layout;
  bool has_data = false;
  /// The first data row has a readable time.
  bool times_read = false;
  /// The second data row has a readable time too, or there is no second row.
  bool continues = false;
  bool has_values = false;  ///< The names hold irradiance, or a header that was asked for.

  [[nodiscard]] bool is_certain() const { return has_values && layout.time.named && has_data; }
  [[nodiscard]] auto merit() const {
    const auto count =
        std::ranges::count_if(layout.names, [](const std::string& name) { return !name.empty(); });
    return std::tuple(is_certain(), times_read, has_values && layout.time.named, continues, has_values,
                      layout.time.named, count);
  }
};

bool is_data(const Texts& cells) {
  const auto numbers =
      std::ranges::count_if(cells, [](const std::string& cell) { return parse_decimal(cell).has_value(); });
  return numbers > 1 || std::ranges::any_of(cells, [](const std::string& cell) {
           return cell.size() > 5 && parse_stamp(cell).has_value();
         });
}

bool has_values(const Texts& names, const Headers& headers) {
  return !match_columns(names, *find_quantity(quantity::kGhi)).empty() ||
         std::ranges::any_of(headers, [&](const auto& entry) {
           return !is_in(kTimeKeys, entry.first) && find_header(names, entry.second) >= 0;
         });
}

/// The first line from `first` on, within reach of a header, that starts the data. Else `first`.
std::size_t find_body(TextTable& table, std::size_t first, char separator) {
  for (std::size_t index = first; index <= first + kMaxRowsBetween && table.head(index) != nullptr; ++index) {
    if (!table.head(index)->starts_with('#') && is_data(table.head_cells(index, separator))) {
      return index;
    }
  }
  return first;
}

std::optional<Candidate> try_header(TextTable& table, std::size_t index, char separator,
                                    const Headers& headers) {
  Candidate found{.header = index,
                  .layout = {.separator = separator, .names = table.head_cells(index, separator)}};
  TableLayout& layout = found.layout;
  if (layout.names.size() < 2 || is_data(layout.names)) {
    return std::nullopt;
  }
  layout.names[0].erase(0, layout.names[0].find_first_not_of("# "));  // CAMS's names are a comment.
  found.body = find_body(table, index + 1, separator);
  if (table.head(found.body) != nullptr) {
    layout.first_row = table.head_cells(found.body, separator);
  }
  const auto time = find_time_columns(layout.names, layout.first_cells(), headers);
  if (!time) {
    return std::nullopt;
  }
  layout.time = *time;
  found.times_read = time->read(layout.first_cells()).has_value();
  found.continues = table.head(found.body + 1) == nullptr;
  if (!found.continues) {
    const Texts second_row = table.head_cells(found.body + 1, separator);
    found.continues = time->read({second_row.begin(), second_row.end()}).has_value();
  }
  // Open-Meteo puts the current conditions first, as a table of one row.
  const bool is_current = !found.continues && table.head(0)->find("utc_offset") != std::string::npos;
  found.has_data = is_data(layout.first_row) && !is_current;
  found.has_values = has_values(layout.names, headers);
  return found;
}

std::optional<Candidate> find_best(TextTable& table, const Headers& headers) {
  std::optional<Candidate> best;
  std::size_t tried = 0;
  for (std::size_t index = 0; tried < kMaxCandidates && table.head(index) != nullptr; ++index) {
    const std::string& line = *table.head(index);
    for (const char separator : is_mostly_digits(line) ? "" : kSeparators) {
      if (line.find(separator) == std::string::npos) {
        continue;
      }
      ++tried;
      auto found = try_header(table, index, separator, headers);
      if (found && (!best || found->merit() > best->merit())) {
        best = std::move(found);
      }
    }
    if (best && best->is_certain() && index + 1 >= best->body) {
      break;
    }
  }
  return best;
}

}  // namespace

bool is_mostly_digits(const std::string& line) {
  return std::ranges::count_if(line, is_digit) > std::ranges::count_if(line, is_letter);
}

TableLayout find_layout(TextTable& table, const Headers& headers, std::string_view column_option) {
  if (table.head(0) == nullptr) {
    throw InputError("{}: is empty; give a table with a header, a time column and GHI", table.name());
  }
  auto best = find_best(table, headers);
  if (!best) {
    throw InputError(
        "{}: has no header with a time column (it starts with {}); give a CSV table whose header names the "
        "time and GHI, or name the time column with {} time=HEADER",
        table.name(), shown(*table.head(0)), column_option);
  }
  TableLayout& layout = best->layout;
  for (std::size_t index = 0; index < std::min(best->header, kMaxPreambleLines); ++index) {
    layout.preamble.push_back(table.head_cells(index, layout.separator));
  }
  if (best->body > best->header + 1) {
    layout.units = table.head_cells(best->header + 1, layout.separator);
  }
  if (table.head(best->body + kRowsToLater) != nullptr) {
    layout.later_row = table.head_cells(best->body + kRowsToLater, layout.separator);
  }
  table.start(best->header + 1, layout.separator);
  return std::move(layout);
}

}  // namespace heliocast::io
