#include "heliocast/model/forecasters/blend.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/dataset/catalogue.h"

namespace heliocast::model {
namespace {

using dataset::Batch;
using dataset::IssueLead;
using dataset::WindowSet;

/// `predict` gives a member's outputs for `pairs` pairs.
template <typename Predict>
PartOutputs average_members(std::span<const BlendPart> parts, std::size_t pairs, std::size_t levels,
                            const Predict& predict) {
  PartOutputs result{{}, std::vector<float>(pairs * levels)};
  for (const BlendPart& part : parts) {
    std::vector<float>& points = result.points.emplace_back(pairs);
    const float share = 1.0F / static_cast<float>(part.members.size());
    for (const auto& member : part.members) {
      const std::vector<float> outputs = pairs == 0 ? std::vector<float>() : predict(*member);
      const std::size_t width = member->outputs();
      if (!std::ranges::all_of(outputs, [](float value) { return std::isfinite(value); })) {
        throw InputError("the model gave a forecast that is not finite; train it again");
      }
      for (std::size_t pair = 0; pair < pairs; ++pair) {
        points[pair] += share * outputs[pair * width];
        for (std::size_t level = 0; level + 1 < width; ++level) {
          result.spreads[pair * levels + level] += share * outputs[pair * width + level + 1];
        }
      }
    }
  }
  return result;
}

PartOutputs run_batch(std::span<const BlendPart> parts, const Batch& batch, std::size_t levels) {
  return average_members(parts, batch.pairs.size(), levels,
                         [&](const Learner& member) { return member.predict(batch); });
}

float to_forecast(const Batch& batch, std::size_t pair, float output) {
  return std::clamp(batch.start(pair) + output * batch.target(pair).scale, 0.0F, batch.target(pair).ceiling);
}

std::vector<MissingInput> missing_inputs(const WindowSet& windows, std::span<const std::size_t> issues) {
  std::vector<MissingInput> missing;
  for (const dataset::Input& input : windows.layout.history) {
    const auto lacks = [&](std::size_t issue) { return windows.present[issue][input.sensor] == 0; };
    missing.emplace_back(std::string(dataset::columns_behind(input.name)),
                         std::ranges::count_if(issues, lacks));
  }
  for (std::size_t model = 0; model < windows.layout.weather.size(); ++model) {
    const dataset::WeatherInputs& inputs = windows.layout.weather[model];
    missing.emplace_back(
        fmt::format("the runs of '{}'", inputs.name),
        std::ranges::count_if(issues, [&](std::size_t issue) { return windows.lacks_runs(issue, model); }),
        true);
    for (std::size_t variable = 0; variable < inputs.variables.size(); ++variable) {
      const auto lacks = [&](std::size_t issue) { return windows.lacks_variable(issue, model, variable); };
      missing.emplace_back(fmt::format("{} of '{}'", inputs.variables[variable].name, inputs.name),
                           std::ranges::count_if(issues, lacks));
    }
  }
  return missing;
}

ForecastSet some_issues(const ForecastSet& set, std::size_t first, std::size_t count) {
  const auto part = [&](const auto& values, std::size_t size) {
    return std::vector(values.begin() + first * size, values.begin() + (first + count) * size);
  };
  return {set.name,
          set.leads,
          part(set.values, set.leads),
          set.levels,
          part(set.quantiles, set.leads * set.levels.size()),
          1,
          part(set.bases, set.bases.empty() ? 0 : set.leads)};
}

}  // namespace

PartOutputs run_parts(std::span<const BlendPart> parts, const WindowSet& windows,
                      std::span<const IssueLead> pairs, std::size_t levels) {
  return average_members(parts, pairs.size(), levels,
                         [&](const Learner& member) { return predict_all(member, windows, pairs); });
}

double rmse_of(std::span<const float> errors) {
  double squares = 0;
  for (const double error : errors) {
    squares += error * error;
  }
  return std::sqrt(squares / static_cast<double>(errors.size()));
}

Blend::Blend(std::vector<BlendPart> parts, const Arrays& arrays, WindowSet inputs, std::vector<double> levels)
    : parts_(std::move(parts)),
      inputs_(std::move(inputs)),
      leads_(inputs_.leads),
      levels_(std::move(levels)),
      weights_(expect(arrays, "weights", {static_cast<std::int64_t>(lead_group(inputs_.leads) + 1)}).values),
      shifts_(expect(arrays, "quantile_shifts",
                     {static_cast<std::int64_t>(basis_count(inputs_.layout) * inputs_.leads),
                      std::ssize(levels_)})
                  .values) {
  if (arrays.contains("day_correlations")) {
    std::ranges::transform(expect(arrays, "day_correlations", {std::ssize(day_correlations_)}).values,
                           day_correlations_.begin(),
                           [](float value) { return std::clamp(value, 0.0F, 1.0F); });
  }
}

std::vector<float> Blend::errors(const Batch& batch) const {
  const PartOutputs outputs = run_batch(parts_, batch, levels_.size());
  std::vector<float> errors(batch.pairs.size());
  for (std::size_t pair = 0; pair < errors.size(); ++pair) {
    errors[pair] =
        to_forecast(batch, pair, outputs.blended(pair, weights_[lead_group(batch.pairs[pair].lead)])) -
        batch.target(pair).truth;
  }
  return errors;
}

std::vector<float> Blend::errors(const WindowSet& windows, std::span<const IssueLead> pairs) const {
  std::vector<float> all(pairs.size());
  const auto batches = dataset::batches_of(pairs, parts_[0].members[0]->batch_windows(windows.leads));
  parallel_for(batches.size(), [&](std::size_t index) {
    std::ranges::copy(errors({windows, batches[index]}), &all[batches[index].data() - pairs.data()]);
  });
  return all;
}

void Blend::forecast_chunk(const WindowSet& windows, std::span<const std::size_t> issues, RowRange chunk,
                           std::vector<ForecastSet>& sets) const {
  const std::size_t levels = levels_.size();
  std::vector<IssueLead> pairs;
  std::vector<std::size_t> places;
  for (std::size_t index = chunk.first; index < chunk.end; ++index) {
    for (IssueLead pair{static_cast<std::uint32_t>(issues[index]), 1}; pair.lead <= leads_; ++pair.lead) {
      if (!sets[0].bases.empty()) {
        sets[0].bases[sets[0].at(index, pair.lead)] = windows.basis(pair);
      }
      if (windows.open(pair)) {
        pairs.push_back(pair);
        places.push_back(sets[0].at(index, pair.lead));
      }
    }
  }
  const Batch batch(windows, pairs);
  const PartOutputs outputs = run_batch(parts_, batch, levels);
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    const std::size_t lead = pairs[pair].lead;
    const float point = outputs.blended(pair, weights_[lead_group(lead)]);
    sets[0].values[places[pair]] = to_forecast(batch, pair, point);
    for (std::size_t part = 1; part < sets.size(); ++part) {
      sets[part].values[places[pair]] = to_forecast(batch, pair, outputs.points[part - 1][pair]);
    }
    const std::span quantiles = std::span(sets[0].quantiles).subspan(places[pair] * levels, levels);
    const std::size_t shifts =
        (static_cast<std::size_t>(sets[0].basis(places[pair])) * windows.leads + lead - 1) * levels;
    for (std::size_t level = 0; level < levels; ++level) {
      quantiles[level] =
          to_forecast(batch, pair, point + outputs.spreads[pair * levels + level] + shifts_[shifts + level]);
    }
    std::ranges::sort(quantiles);
  }
}

std::vector<ForecastSet> Blend::forecast(const WindowSet& windows, std::span<const std::size_t> issues,
                                         bool with_parts) const {
  const std::size_t count = issues.size();
  const std::vector<float> zeros(count * leads_);
  std::vector<ForecastSet> sets{
      {"model", leads_, zeros, levels_, std::vector<float>(zeros.size() * levels_.size())}};
  sets[0].bases.resize(windows.layout.weather.empty() ? 0 : zeros.size());
  for (std::size_t part = 0; with_parts && parts_.size() > 1 && part < parts_.size(); ++part) {
    sets.push_back({parts_[part].name, leads_, zeros});
  }
  const std::size_t chunk = parts_[0].members[0]->batch_windows(windows.leads);
  parallel_for((count + chunk - 1) / chunk, [&](std::size_t number) {
    forecast_chunk(windows, issues, {number * chunk, std::min((number + 1) * chunk, count)}, sets);
  });
  return sets;
}

std::vector<ForecastAnswer> Blend::forecast(std::span<const ForecastRequest> requests,
                                            bool with_parts) const {
  WindowSet windows = inputs_;
  std::vector<ForecastAnswer> answers;
  for (const ForecastRequest& request : requests) {
    const std::size_t earlier = windows.issues.size();
    const std::size_t first_row = windows.append(*request.frame, request.issues);
    const std::span added = std::span(windows.issues).subspan(earlier);
    ForecastAnswer& answer = answers.emplace_back();
    std::ranges::transform(added, std::back_inserter(answer.issues),
                           [&](std::size_t row) { return row - first_row; });
    answer.missing_inputs = missing_inputs(windows, added);
  }
  std::vector<ForecastSet> sets = forecast(windows, windows.issues, with_parts);
  std::size_t first = 0;
  for (ForecastAnswer& answer : answers) {
    for (ForecastSet& set : sets) {
      answer.sets.push_back(answers.size() == 1 ? std::move(set)
                                                : some_issues(set, first, answer.issues.size()));
    }
    first += answer.issues.size();
  }
  return answers;
}

}  // namespace heliocast::model
