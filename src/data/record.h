#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/rows.h"
#include "heliocast/data/reader.h"

namespace heliocast::data {

/// The rows of one or more files of a site: ascending, in UTC, with no time twice.
struct Record {
  struct File {
    std::string name;
    std::uint32_t lines_before = 0;  ///< A stamp's line counts on through the files.
  };

  std::vector<File> files;
  std::uint32_t line_count = 0;
  std::string format;
  ReadSettings settings;  ///< As stated, said by the file or remembered. No zone if the stamps carry offsets.
  std::string label_source;
  Seconds utc_offset{};           ///< Of the first stamp.
  std::optional<Seconds> period;  ///< The step, if rows give both ends of their intervals.
  std::vector<Field> fields;
  Rows rows;
  Texts notes;

  /// `file.csv: line 12`.
  [[nodiscard]] std::string where(std::size_t row) const;
  /// The step at which the rows begin. Throws InputError unless it divides `model_step`.
  [[nodiscard]] Seconds step(Seconds model_step) const;
  /// Sorts the rows and merges those that repeat a time. Throws InputError if their values differ.
  void order();
  /// Adds the rows of another file, which order() then sorts in. Throws InputError if it is of another site.
  void append(Record other);
};

/// Throws InputError.
Record read_record(Table& table, const Source& source, const ReadOptions& options);

/// The order of dates that `--column dmy=` or `mdy=` states, or kEither.
DateOrder date_order(const Headers& headers);

}  // namespace heliocast::data
