#include "forecast/tabular.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

#include <fmt/format.h>

#include "heliocast/core/parallel.h"
#include "heliocast/features/catalogue.h"

namespace heliocast::forecast {
namespace {

using features::Pair;
using features::Role;
using features::WindowSet;

constexpr std::array<std::size_t, 2> kChangeSpans{1, 3};  // Rows over which each input's change is taken.
constexpr std::size_t kMaxLags = 24;
constexpr std::size_t kLeadsPerGroup =
    2;  // The leads of a group that an issue gives as examples, on average.
constexpr std::size_t kBatch = 4096;
constexpr std::size_t kBlock = 64;  // Rows that are scored together, and stay in L1.

/// Turns a pair into a flat row.
class Rows {
 public:
  explicit Rows(const WindowSet& windows)
      : windows_(windows),
        ahead_levels_(levels_of(windows.layout.ahead)),
        context_levels_(levels_of(windows.layout.context)) {}

  [[nodiscard]] std::size_t width() const {
    const features::Layout& layout = windows_.layout;
    return 2 + layout.ahead.size() + layout.context.size() + layout.sensors + ahead_levels_.size() +
           context_levels_.size() + layout.history.size() * (1 + kChangeSpans.size()) + lags();
  }

  void fill(Pair pair, std::span<const float> present, float* out) const {
    *out++ = static_cast<float>(pair.lead);
    const std::span ahead = windows_.ahead[pair.issue + pair.lead];
    for (std::size_t column = 0; column < ahead.size(); ++column) {
      *out++ = ahead[column] * present[windows_.layout.ahead[column].sensor];
    }
    out = std::ranges::copy(windows_.context[pair.issue], out).out;
    out = std::ranges::copy(present.subspan(1), out).out;
    fill_history(pair.issue, present, fill_alternatives(pair, out));
  }

 private:
  static std::vector<std::size_t> levels_of(const std::vector<features::Input>& inputs) {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < inputs.size(); ++column) {
      if (features::is_level(inputs[column].name)) {
        columns.push_back(column);
      }
    }
    return columns;
  }

  [[nodiscard]] std::size_t lags() const { return std::min(windows_.window, kMaxLags) - 1; }

  /// The start, and the output that each level would give if it held. Trees cannot form such differences
  /// themselves.
  float* fill_alternatives(Pair pair, float* out) const {
    const auto unscaled = [](float score, const features::Input& input) {
      return input.mean + score * input.deviation;
    };
    const float gain = windows_.target(pair).gain / windows_.target(pair).scale;
    const float start = gain * windows_.intervals[pair.issue].base;
    *out++ = start;
    for (const std::size_t column : ahead_levels_) {
      *out++ =
          unscaled(windows_.ahead[pair.issue + pair.lead][column], windows_.layout.ahead[column]) - start;
    }
    for (const std::size_t column : context_levels_) {
      *out++ = gain * unscaled(windows_.context[pair.issue][column], windows_.layout.context[column]) - start;
    }
    return out;
  }

  /// Each input's last value and recent changes, and the first input's lags.
  void fill_history(std::size_t issue, std::span<const float> present, float* out) const {
    const std::span latest = windows_.history[issue];
    for (std::size_t column = 0; column < latest.size(); ++column) {
      const float kept = present[windows_.layout.history[column].sensor];
      *out++ = latest[column] * kept;
      for (const std::size_t span : kChangeSpans) {
        *out++ = (latest[column] - windows_.history[issue - std::min(span, lags())][column]) * kept;
      }
    }
    for (std::size_t lag = 1; lag <= lags(); ++lag) {
      *out++ = windows_.history[issue - lag][0];
    }
  }

  const WindowSet& windows_;
  std::vector<std::size_t> ahead_levels_;
  std::vector<std::size_t> context_levels_;
};

std::vector<Pair> group_examples(const WindowSet& windows, std::size_t group, Role role,
                                 std::mt19937_64& random) {
  const std::size_t last = std::min(std::size_t{1} << group, windows.leads);
  const std::size_t first = (std::size_t{1} << group) / 2 + 1;
  const double share = static_cast<double>(kLeadsPerGroup) / static_cast<double>(last - first + 1);
  std::vector<Pair> pairs;
  for (const std::size_t issue : windows.issues) {
    for (Pair pair{static_cast<std::uint32_t>(issue), static_cast<std::uint32_t>(first)}; pair.lead <= last;
         ++pair.lead) {
      if (windows.serves(pair, role) && uniform(random) < share) {
        pairs.push_back(pair);
      }
    }
  }
  return pairs;
}

Table make_table(const WindowSet& windows, std::size_t group, Role role, const Lesson& lesson,
                 const Tabular* earlier) {
  std::mt19937_64 random(lesson.seed + group);
  const std::vector<Pair> pairs = group_examples(windows, group, role, random);
  const Rows rows(windows);
  Table table{.width = rows.width()};
  table.rows.resize(pairs.size() * table.width);
  std::vector<float> present;
  for (const Pair pair : pairs) {
    present.assign(windows.present[pair.issue].begin(), windows.present[pair.issue].end());
    drop_sensors(present, role == Role::kTraining ? lesson.sensor_dropout : 0, random);
    rows.fill(pair, present, &table.rows[table.size() * table.width]);
    table.targets.push_back(windows.wanted_output(pair));
    table.weights.push_back(std::pow(windows.target(pair).scale / 1000, 2.0F));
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

std::size_t row_width(const WindowSet& windows) { return Rows(windows).width(); }

std::string group_name(std::size_t group) { return fmt::format("group{}", group); }

std::vector<float> Tabular::predict(const WindowSet& windows, std::span<const Pair> pairs) const {
  const Rows maker(windows);
  const std::size_t width = maker.width();
  std::vector<float> outputs(pairs.size());
  parallel_for((pairs.size() + kBatch - 1) / kBatch, [&](std::size_t batch) {
    std::vector<std::vector<std::size_t>> groups(lead_group(windows.leads) + 1);
    for (std::size_t index = batch * kBatch; index < std::min((batch + 1) * kBatch, pairs.size()); ++index) {
      groups[lead_group(pairs[index].lead)].push_back(index);
    }
    std::vector<float> rows(kBlock * width);
    for (std::size_t group = 0; group < groups.size(); ++group) {
      for (std::span rest = groups[group]; !rest.empty();) {
        const std::size_t count = std::min(kBlock, rest.size());
        for (std::size_t row = 0; row < count; ++row) {
          maker.fill(pairs[rest[row]], windows.present[pairs[rest[row]].issue], &rows[row * width]);
        }
        std::array<float, kBlock> block{};
        add_outputs(group, rows.data(), std::span(block).first(count));
        for (std::size_t row = 0; row < count; ++row) {
          outputs[rest[row]] = block[row];
        }
        rest = rest.subspan(count);
      }
    }
  });
  return outputs;
}

Arrays fit_groups(const WindowSet& windows, const Lesson& lesson, const Tabular* earlier,
                  const GroupFit& fit) {
  const std::size_t groups = lead_group(windows.leads) + 1;
  Arrays arrays;
  std::mutex mutex;
  parallel_for(groups, [&](std::size_t group) {
    Array array = fit(group, make_table(windows, group, Role::kTraining, lesson, earlier),
                      make_table(windows, group, Role::kValidation, lesson, earlier));
    const std::scoped_lock lock(mutex);
    arrays[group_name(group)] = std::move(array);
    if (lesson.supervision.on_part) {
      lesson.supervision.on_part(
          fmt::format("{}: {} of {} groups of leads", lesson.member, arrays.size(), groups), 1.0 / groups);
    }
  });
  return lesson.supervision.stopping() ? Arrays{} : arrays;
}

}  // namespace heliocast::forecast
