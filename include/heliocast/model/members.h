#pragma once

#include <string>
#include <vector>

#include "heliocast/model/forecasters/blend.h"
#include "heliocast/model/model.h"
#include "heliocast/model/networks/network.h"

namespace heliocast::model {

enum class LearnerKind { kNetwork, kTrees, kLinear };

/// One of the learners that a config asks for.
struct Member {
  LearnerKind kind;
  std::string name;  ///< `network1` and so on, `trees` or `linear`. Its arrays are stored under it.
};

std::vector<Member> members_of(const Config& config);

NetworkDesign network_design(const Model& model);

/// The members that have arrays, by kind. One that was interrupted early has none.
std::vector<BlendPart> load_parts(const Model& model, const NetworkLoader& networks = load_network);

/// Throws InputError if the model has no learner, or its arrays do not fit its config.
Blend load_blend(const Model& model, const NetworkLoader& networks = load_network);

/// What its learners add to: the pretrained model if it has one, and otherwise CLIPER.
std::unique_ptr<Forecaster> load_prior(const Model& model, const NetworkLoader& networks = load_network);

/// All of the model. It must not outlive it. Throws as load_blend() does.
std::unique_ptr<Forecaster> load_forecaster(const Model& model, const NetworkLoader& networks = load_network);

}  // namespace heliocast::model
