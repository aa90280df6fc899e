#include "heliocast/dataset/batch.h"

#include <algorithm>
#include <cmath>

namespace heliocast::dataset {
namespace {

/// Drops and shifts one window's slow weather features, each alike at all its leads. A year holds only a few
/// dozen spells of weather, and a network would otherwise know each by heart.
void blur_weather(std::span<float> features, const InputLayout& layout, std::mt19937_64& random) {
  constexpr float kDropped = 0.5F;
  // The widths of the uniform shifts.
  constexpr float kErrorShift = 1;
  constexpr float kVariableShift = 1.7F;
  const std::size_t stride = weather_width(layout);
  std::size_t first = 0;
  for (const WeatherInputs& inputs : layout.weather) {
    for (std::size_t column = RunSource::kFirstSlowColumn; column < RunSource::width(inputs); ++column) {
      const bool is_error = column < RunSource::kGhiColumns;
      const float factor = is_error ? 1 : uniform(random) < kDropped ? 0 : 1 / (1 - kDropped);
      const float shift =
          (is_error ? kErrorShift : kVariableShift) * static_cast<float>(uniform(random) - 0.5);
      for (std::size_t index = first + column; index < features.size(); index += stride) {
        features[index] = features[index] == 0 ? 0 : factor * features[index] + shift;
      }
    }
    first += RunSource::width(inputs);
  }
}

}  // namespace

Batch::Batch(const WindowSet& from, std::span<const IssueLead> wanted, double sensor_dropout,
             std::mt19937_64* random)
    : windows(&from),
      context{from.context.columns, {}},
      present{from.present.columns, {}},
      weather{weather_width(from.layout), {}},
      pairs(wanted.begin(), wanted.end()),
      window_of(pairs.size()) {
  const auto append = [](Matrix& to, std::span<const float> row) {
    to.values.insert(to.values.end(), row.begin(), row.end());
  };
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    if (const std::size_t issue = pairs[pair].issue; pair == 0 || issue != pairs[pair - 1].issue) {
      history.push_back(from.history[issue + 1 - from.window].data());
      append(context, from.context[issue]);
      append(present, from.present[issue]);
      bases.push_back(from.intervals[issue].base);
      const std::size_t size = from.leads * weather.columns;
      weather.values.resize(weather.values.size() + size);
      from.read_weather(issue, std::span(weather.values).last(size));
      if (random != nullptr) {
        blur_weather(std::span(weather.values).last(size), from.layout, *random);
        drop_sensors(std::span(present.values).last(present.columns), sensor_dropout, *random);
      }
    }
    window_of[pair] = std::ssize(history) - 1;
  }
  read_ahead();
}

void Batch::read_ahead() {
  const std::vector<Input>& inputs = windows->layout.ahead;
  ahead = {inputs.size(), std::vector<float>(pairs.size() * inputs.size())};
  starting_points.resize(pairs.size());
  std::ranges::transform(pairs, starting_points.begin(),
                         [&](IssueLead pair) { return windows->starting_point(pair); });
  std::vector<float> by_lead(windows->leads);
  for (std::size_t first = 0, end = 0; first < pairs.size(); first = end) {
    while (end < pairs.size() && window_of[end] == window_of[first]) {
      ++end;
    }
    const std::span values = std::span(by_lead).first(pairs[end - 1].lead - pairs[first].lead + 1);
    for (std::size_t column = 0; column < inputs.size(); ++column) {
      if (present[window_of[first]][inputs[column].sensor] == 0) {
        continue;
      }
      windows->read_ahead(pairs[first], column, values);
      for (std::size_t pair = first; pair < end; ++pair) {
        if (const float value = values[pairs[pair].lead - pairs[first].lead]; !std::isnan(value)) {
          ahead.values[pair * inputs.size() + column] = value;
        }
      }
    }
  }
}

Batch Batch::with_leads(std::size_t last) const {
  Batch all = *this;
  if (pairs.size() == history.size() * last) {
    return all;
  }
  all.pairs.clear();
  all.window_of.clear();
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    for (std::uint32_t lead = 1; lead <= last && (pair == 0 || window_of[pair] != window_of[pair - 1]);
         ++lead) {
      all.pairs.push_back({pairs[pair].issue, lead});
      all.window_of.push_back(window_of[pair]);
    }
  }
  all.read_ahead();
  return all;
}

std::vector<std::span<const IssueLead>> batches_of(std::span<const IssueLead> pairs, std::size_t windows) {
  std::vector<std::span<const IssueLead>> batches;
  std::size_t first = 0;
  std::size_t count = 0;
  for (std::size_t next = 1; next <= pairs.size(); ++next) {
    const bool last = next == pairs.size();
    if (last || (pairs[next].issue != pairs[next - 1].issue && ++count == windows)) {
      batches.push_back(pairs.subspan(first, next - first));
      first = next;
      count = 0;
    }
  }
  return batches;
}

std::vector<IssueLead> first_leads(std::span<const std::size_t> issues) {
  std::vector<IssueLead> pairs(issues.size());
  std::ranges::transform(issues, pairs.begin(),
                         [](std::size_t issue) { return IssueLead{static_cast<std::uint32_t>(issue), 1}; });
  return pairs;
}

std::vector<IssueLead> examples(const WindowSet& windows, std::span<const std::size_t> issues, Role role,
                                std::size_t most_leads, std::mt19937_64& random) {
  const double share = static_cast<double>(most_leads) / static_cast<double>(windows.leads);
  std::vector<IssueLead> pairs;
  pairs.reserve(issues.size() * std::min(most_leads, windows.leads));
  for (const std::size_t issue : issues) {
    for (IssueLead pair{static_cast<std::uint32_t>(issue), 1}; pair.lead <= windows.leads; ++pair.lead) {
      if (windows.serves(pair, role) && (pair.lead == 1 || share >= 1 || uniform(random) < share)) {
        pairs.push_back(pair);
      }
    }
  }
  return pairs;
}

void drop_sensors(std::span<float> present, double share, std::mt19937_64& random) {
  if (present.size() == 1 || uniform(random) >= share) {
    return;
  }
  // A chance above 1 drops every sensor. That is made frequent because a GHI-only file is the commonest case.
  const double chance = 1.25 * uniform(random);
  for (float& sensor : present.subspan(1)) {
    if (uniform(random) < chance) {
      sensor = 0;
    }
  }
}

}  // namespace heliocast::dataset
