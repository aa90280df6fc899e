#pragma once

#include "heliocast/model/model.h"
#include "heliocast/train/train.h"

namespace heliocast::train {

/// A copy of the model's pretrained networks that was trained a little further on the sites' rows, and then
/// moved back part of the way: the further, the fewer `days` there are.
std::shared_ptr<const model::Model> fine_tune(const model::Model& model,
                                              std::span<const dataset::TrainingFrame> sites, double days,
                                              const TrainOptions& options);

}  // namespace heliocast::train
