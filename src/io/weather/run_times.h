#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/providers/providers.h"
#include "io/weather/run_rows.h"

namespace heliocast::io {

/// Like find_layout(), for a table of runs. Its time column holds the valid times or, failing those, the
/// issue times.
TableLayout find_run_layout(TextTable& table, const Headers& stated);

/// Reads when each row's run was issued, and what the row is valid for, from whichever columns the table has.
class RunTimes {
 public:
  /// It may add a run's hour to the layout's time columns. `layout` must outlive the object.
  RunTimes(TableLayout& layout, const Headers& stated, std::string file);

  /// The columns that it reads.
  [[nodiscard]] std::vector<int> columns() const;
  [[nodiscard]] bool has_issues() const { return issue_ || lead_ >= 0 || available_; }
  /// The column whose time is nearest to the issue time, and is never more than a run's length from it.
  [[nodiscard]] const TimeColumns& anchor() const { return issue_ ? *issue_ : layout_.time; }

  /// Takes the table's next row. Throws InputError.
  void read(const Cells& cells, std::uint32_t line);
  /// The keys of the rows read, whose time column gave `stamps`. A table with only arrivals is taken to have
  /// been issued `delay` earlier.
  std::vector<RunRows::Key> keys(std::vector<Stamp> stamps, const ReadSettings& settings, Seconds delay,
                                 Texts& notes);

 private:
  struct Lead {
    double count = 0;
    Seconds unit{};  ///< 0 if neither the cell nor the header states one.
  };

  [[noreturn]] void refuse(const Cells& cells, int column, std::uint32_t line, std::string_view form) const;
  void settle(std::vector<Stamp>& stamps, const TimeColumns& columns, const ReadSettings& settings) const;
  [[nodiscard]] Seconds lead_unit(const std::vector<Stamp>& stamps) const;
  void apply_leads(std::vector<RunRows::Key>& keys, Seconds unit) const;

  const TableLayout& layout_;
  std::string file_;
  std::optional<TimeColumns> issue_;
  std::optional<TimeColumns> available_;
  int lead_ = -1;
  int run_hour_ = -1;
  std::vector<Stamp> issues_;
  std::vector<Lead> leads_;
  std::vector<Stamp> arrivals_;
  std::vector<std::size_t> rows_with_arrival_;
  std::size_t rows_ = 0;
};

/// The date and hour in a file's name, as in `gfs_2024060112.csv`, or else in its path, as in
/// `20240601/gfs.t12z.csv`. It is in UTC unless it has an offset. Empty unless there is exactly one date.
std::optional<Time> time_in_name(const std::string& file);

}  // namespace heliocast::io
