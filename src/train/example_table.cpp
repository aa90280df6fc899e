#include "train/example_table.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include <fmt/format.h>

#include "heliocast/core/parallel.h"

namespace heliocast::train {
namespace {

using dataset::IssueLead;
using dataset::Role;
using dataset::WindowSet;

/// How many of a group's leads an issue gives as examples, on average. Neighbouring issues share their
/// targets, so with much data one is enough.
double leads_per_issue(const WindowSet& windows) {
  constexpr double kManyIssues = 400'000;
  return std::clamp(kManyIssues / static_cast<double>(windows.issues.size()), 1.0, 2.0);
}

std::vector<IssueLead> group_examples(const WindowSet& windows, std::size_t group, Role role,
                                      std::mt19937_64& random) {
  const std::size_t last = std::min(std::size_t{1} << group, windows.leads);
  const std::size_t first = (std::size_t{1} << group) / 2 + 1;
  const double share = leads_per_issue(windows) / static_cast<double>(last - first + 1);
  std::vector<IssueLead> pairs;
  for (const std::size_t issue : windows.issues) {
    for (IssueLead pair{static_cast<std::uint32_t>(issue), static_cast<std::uint32_t>(first)};
         pair.lead <= last; ++pair.lead) {
      if (windows.serves(pair, role) && dataset::uniform(random) < share) {
        pairs.push_back(pair);
      }
    }
  }
  return pairs;
}

ExampleTable make_table(const WindowSet& windows, std::size_t group, Role role, const LearnerJob& job,
                        const model::Tabular* earlier) {
  std::mt19937_64 random(job.seed + group);
  const std::vector<IssueLead> pairs = group_examples(windows, group, role, random);
  const model::RowMaker rows(windows);
  ExampleTable table{.width = rows.width()};
  table.rows.resize(pairs.size() * table.width);
  std::vector<float> present;
  for (const auto part : dataset::batches_of(pairs, 256)) {
    const dataset::Batch batch(windows, part);
    for (std::size_t pair = 0; pair < part.size(); ++pair) {
      const std::span sensors = batch.present[batch.window_of[pair]];
      present.assign(sensors.begin(), sensors.end());
      dataset::drop_sensors(present, role == Role::kTraining ? job.sensor_dropout : 0, random);
      rows.fill(batch, pair, present, &table.rows[table.size() * table.width]);
      table.targets.push_back(batch.wanted_output(pair));
      table.weights.push_back(std::pow(batch.target(pair).scale / 1000, 2.0F));
    }
  }
  // The level that a forecast starts from differs from itself only by rounding. Trees would split on that
  // noise, and the smallest change of input would then move their forecasts by percents.
  std::ranges::replace_if(table.rows, [](float value) { return std::abs(value) < 1e-5F; }, 0.0F);
  if (earlier != nullptr) {
    std::vector<float> explained(table.size());
    earlier->add_outputs(group, table.rows.data(), explained);
    std::ranges::transform(table.targets, explained, table.targets.begin(), std::minus());
  }
  return table;
}

}  // namespace

model::Arrays fit_groups(const WindowSet& windows, const LearnerJob& job, const model::Tabular* earlier,
                         const GroupFit& fit) {
  const std::size_t groups = model::lead_group(windows.leads) + 1;
  model::Arrays arrays;
  std::mutex mutex;
  parallel_for(groups, [&](std::size_t group) {
    model::Array array = fit(group, make_table(windows, group, Role::kTraining, job, earlier),
                             make_table(windows, group, Role::kValidation, job, earlier));
    const std::scoped_lock lock(mutex);
    arrays[model::group_name(group)] = std::move(array);
    if (job.supervision.on_part) {
      job.supervision.on_part(fmt::format("{}: {} of {} groups of leads", job.member, arrays.size(), groups),
                              1.0 / groups);
    }
  });
  return job.supervision.stopping() ? model::Arrays{} : arrays;
}

}  // namespace heliocast::train
