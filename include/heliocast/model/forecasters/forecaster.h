#pragma once

#include <span>
#include <string>
#include <vector>

#include "heliocast/core/forecast_block.h"
#include "heliocast/dataset/frame.h"
#include "heliocast/model/day_totals.h"

namespace heliocast::model {

struct Climate;

/// The forecasts that are wanted at one site.
struct ForecastRequest {
  const dataset::Frame* frame;
  const Climate* climate;
  std::vector<std::size_t> issues;  ///< Rows of the frame, ascending.
  std::span<const Period> trained;  ///< When the model learned from this site's rows.
};

/// An optional column that dropped out.
struct MissingInput {
  std::string name;
  std::size_t windows = 0;  ///< How many windows were forecast without it.
  bool is_of_runs = false;  ///< It is a whole weather model.
};

struct ForecastAnswer {
  std::vector<std::size_t> issues;  ///< Those of the request that had every needed input.
  std::vector<ForecastSet> sets;    ///< `model`, and then any parts.
  /// One for each of the model's inputs and weather variables, in its order.
  std::vector<MissingInput> missing_inputs;
};

/// Whatever turns a site's rows into forecasts: a blend of learners, or a reference.
class Forecaster {
 public:
  virtual ~Forecaster() = default;

  /// Every lead of each request's issues. `with_parts` also asks for the forecasts of a blend's parts.
  [[nodiscard]] virtual std::vector<ForecastAnswer> forecast(std::span<const ForecastRequest> requests,
                                                             bool with_parts) const = 0;

  [[nodiscard]] virtual DayCorrelations day_correlations() const { return kUsualDayCorrelations; }
};

}  // namespace heliocast::model
