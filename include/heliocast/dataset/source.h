#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace heliocast::dataset {

/// One input of one site, as it was known at an issue time. A forecast reads every input through a source, so
/// this is where look-ahead is ruled out.
class Source {
 public:
  virtual ~Source() = default;

  /// Fills `out` with the values for the rows from `first_row` on, as they were known at the end of row
  /// `issue`. A value that was missing or not yet known is NaN.
  virtual void read(std::size_t issue, std::size_t first_row, std::span<float> out) const = 0;

  /// Each row's value as it was known when that row ended. All windows share these, so none is copied.
  [[nodiscard]] virtual std::span<const float> as_each_row_ended() const = 0;
};

/// A source with one value for each row, which is known a fixed number of rows in advance and is never
/// revised.
class RowSource : public Source {
 public:
  static constexpr std::size_t kAlwaysKnown = std::numeric_limits<std::size_t>::max();

  /// `rows_in_advance` is 0 for an observation, and kAlwaysKnown for the sun.
  RowSource(std::vector<float> values, std::size_t rows_in_advance);

  void read(std::size_t issue, std::size_t first_row, std::span<float> out) const override;
  [[nodiscard]] std::span<const float> as_each_row_ended() const override { return values_; }

 private:
  std::vector<float> values_;
  std::size_t rows_in_advance_;
};

/// A source that gives a later row the value of the last known row at the same time of day.
class SameHourSource : public Source {
 public:
  SameHourSource(std::vector<float> values, std::size_t rows_a_day)
      : values_(std::move(values)), rows_a_day_(rows_a_day) {}

  void read(std::size_t issue, std::size_t first_row, std::span<float> out) const override;
  [[nodiscard]] std::span<const float> as_each_row_ended() const override { return values_; }

 private:
  std::vector<float> values_;
  std::size_t rows_a_day_;
};

}  // namespace heliocast::dataset
