#pragma once

#include <optional>
#include <span>
#include <vector>

#include "heliocast/core/site.h"
#include "io/weather/run_rows.h"

namespace heliocast::io {

/// Rows whose valid times follow one another, for one member.
using Sequence = std::vector<std::uint32_t>;

/// A run, or else the values that lie a fixed time after their issues, as an archive by lead gives them.
struct RunGroup {
  bool is_one_run = true;
  std::vector<Sequence> members;
};

/// `rows` must be in order.
std::vector<RunGroup> group_rows(const RunRows& rows);

/// The commonest time from one row of a sequence to the next. An hour if no sequence has two rows.
Seconds usual_gap(const RunRows& rows, std::span<const RunGroup> groups);

/// Whether a variable counts up from each run's start.
bool looks_accumulated(const RunRows& rows, const RunRows::Variable& variable,
                       std::span<const RunGroup> groups);

/// The interval that each row stands for. A run's step may grow with its lead.
std::vector<Period> row_spans(const RunRows& rows, std::span<const RunGroup> groups, Seconds usual,
                              Label label);

/// Turns an accumulated variable into each span's share, or into NaN where the row before it is missing.
void take_differences(const RunRows& rows, std::span<const RunGroup> groups, std::span<const Period> spans,
                      std::vector<float>& values);

}  // namespace heliocast::io
