#pragma once

// What trees and the linear model share: one flat row of numbers for a pair, and one model for a group of
// leads.

#include <span>
#include <string>
#include <vector>

#include "heliocast/model/arrays.h"
#include "heliocast/model/forecasters/learner.h"

namespace heliocast::model {

/// Turns a pair into a flat row.
class RowMaker {
 public:
  /// Only the layout and the sizes of `windows` are used, so it may be empty.
  explicit RowMaker(const dataset::WindowSet& windows);

  [[nodiscard]] std::size_t width() const { return width_; }
  /// `present` is the pair's row of Batch::present, or one with more sensors dropped.
  void fill(const dataset::Batch& batch, std::size_t pair, std::span<const float> present, float* out) const;

 private:
  float* fill_alternatives(const dataset::Batch& batch, std::size_t pair, float* out) const;
  void fill_history(const dataset::Batch& batch, std::size_t pair, std::span<const float> present,
                    float* out) const;

  std::vector<std::size_t> ahead_levels_;
  std::vector<std::size_t> context_levels_;
  std::vector<std::size_t> weather_levels_;
  std::size_t lags_;
  std::size_t width_;
};

class Tabular : public Learner {
 public:
  explicit Tabular(const dataset::WindowSet& windows) : rows_(windows) {}

  [[nodiscard]] std::vector<float> predict(const dataset::Batch& batch) const final;
  [[nodiscard]] std::size_t width() const { return rows_.width(); }

  /// Adds one group's output for each of the rows to `outputs`.
  virtual void add_outputs(std::size_t group, const float* rows, std::span<float> outputs) const = 0;

 private:
  RowMaker rows_;
};

/// The name of a group's array.
std::string group_name(std::size_t group);

}  // namespace heliocast::model
