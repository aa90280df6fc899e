#include "heliocast/model/forecasters/mixture.h"

#include <algorithm>
#include <cmath>

#include "heliocast/core/error.h"
#include "heliocast/model/forecasters/learner.h"
#include "heliocast/model/forecasters/pretrained.h"

namespace heliocast::model {

Mixture::Mixture(std::unique_ptr<Forecaster> own, std::unique_ptr<Forecaster> prior, const Arrays& arrays,
                 std::size_t leads)
    : own_(std::move(own)),
      prior_(std::move(prior)),
      groups_(lead_group(leads) + 1),
      weights_(expect(arrays, kMixtureWeights, {std::ssize(kBasisNames), static_cast<std::int64_t>(groups_)})
                   .values) {
  std::ranges::for_each(weights_, [](float& weight) { weight = std::clamp(weight, 0.0F, 1.0F); });
}

DayCorrelations Mixture::day_correlations() const {
  DayCorrelations mixed = prior_->day_correlations();
  for (std::size_t basis = 0; basis < mixed.size(); ++basis) {
    mixed.at(basis) =
        std::lerp(mixed.at(basis), own_->day_correlations().at(basis), weights_[(basis + 1) * groups_ - 1]);
  }
  return mixed;
}

void Mixture::mix(ForecastSet& own, const ForecastSet& prior) const {
  if (own.bases.empty()) {
    own.bases = prior.bases;
  }
  const std::size_t levels = own.levels.size();
  for (std::size_t index = 0; index < own.values.size(); ++index) {
    const float weight =
        weights_[static_cast<std::size_t>(own.basis(index)) * groups_ + lead_group(index % own.leads + 1)];
    own.values[index] = std::lerp(prior.values[index], own.values[index], weight);
    for (std::size_t place = index * levels; place < (index + 1) * levels; ++place) {
      own.quantiles[place] = std::lerp(prior.quantiles[place], own.quantiles[place], weight);
    }
  }
}

std::vector<ForecastAnswer> Mixture::forecast(std::span<const ForecastRequest> requests,
                                              bool with_parts) const {
  std::vector<ForecastAnswer> answers = own_->forecast(requests, with_parts);
  std::vector<ForecastRequest> answered(requests.begin(), requests.end());
  for (std::size_t site = 0; site < answers.size(); ++site) {
    answered[site].issues = answers[site].issues;
  }
  std::vector<ForecastAnswer> priors = prior_->forecast(answered, false);
  for (std::size_t site = 0; site < answers.size(); ++site) {
    ForecastSet& prior = priors[site].sets[0];
    if (priors[site].issues != answers[site].issues) {
      throw InputError("the model's prior needs an input that the data lacks; train it again");
    }
    if (answers[site].sets[0].bases.empty()) {
      std::ranges::move(priors[site].missing_inputs, std::back_inserter(answers[site].missing_inputs));
    }
    mix(answers[site].sets[0], prior);
    if (with_parts && dynamic_cast<const Pretrained*>(prior_.get()) != nullptr) {
      answers[site].sets.push_back({std::string(kGlobalName), prior.leads, std::move(prior.values)});
    }
  }
  return answers;
}

}  // namespace heliocast::model
