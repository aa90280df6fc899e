#pragma once

#include "heliocast/model/forecasters/blend.h"
#include "heliocast/model/model.h"
#include "heliocast/model/networks/network.h"

namespace heliocast::model {

/// A model's pretrained network, joined with the runs of its weather models. It needs nothing that is fitted
/// to the site, and answers every issue that it is asked for.
class Pretrained : public Forecaster {
 public:
  /// `model` must have a pretrained model, and outlive the object.
  Pretrained(const Model& model, const NetworkLoader& networks);

  [[nodiscard]] std::vector<ForecastAnswer> forecast(std::span<const ForecastRequest> requests,
                                                     bool with_parts) const override;
  [[nodiscard]] DayCorrelations day_correlations() const override;

 private:
  const Model& model_;
  Blend network_;
};

}  // namespace heliocast::model
