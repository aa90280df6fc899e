#pragma once

#include "heliocast/model/forecasters/tabular.h"

namespace heliocast::model {

/// One linear model for each group of leads.
class Linear : public Tabular {
 public:
  /// Throws InputError if the arrays do not fit the inputs of `windows`, which may be empty.
  Linear(const Arrays& arrays, const dataset::WindowSet& windows);

  void add_outputs(std::size_t group, const float* rows, std::span<float> outputs) const override;
  [[nodiscard]] std::size_t parameters() const override { return groups_.size() * (width() + 1); }

 private:
  std::vector<std::vector<float>> groups_;  ///< A coefficient for each column, and then the intercept.
};

}  // namespace heliocast::model
