#include "io/weather/run_spans.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "io/table/names.h"
#include "io/time/steps.h"

namespace heliocast::io {
namespace {

constexpr Seconds kCoarsestStep = 6 * kHour;

template <typename Visit>
void for_each_sequence(std::span<const RunGroup> groups, const Visit& visit) {
  for (const RunGroup& group : groups) {
    std::ranges::for_each(group.members, visit);
  }
}

}  // namespace

std::vector<RunGroup> group_rows(const RunRows& rows) {
  const std::vector<RunRows::Key>& keys = rows.keys;
  std::vector<RunGroup> groups;
  std::map<Seconds, std::map<std::uint32_t, Sequence>> by_lead;
  for (std::uint32_t first = 0, end = 0; first < keys.size(); first = end) {
    RunGroup run;
    bool has_steps = false;
    for (; end < keys.size() && keys[end].issue == keys[first].issue; ++end) {
      if (end == first || keys[end].member != keys[end - 1].member) {
        run.members.emplace_back();
      } else {
        has_steps = has_steps || keys[end].valid - keys[end - 1].valid <= kCoarsestStep;
      }
      run.members.back().push_back(end);
    }
    for (std::uint32_t row = first; row < end && !has_steps; ++row) {
      by_lead[keys[row].valid - keys[row].issue][keys[row].member].push_back(row);
    }
    if (has_steps) {
      groups.push_back(std::move(run));
    }
  }
  for (auto& [lead, members] : by_lead) {
    groups.push_back({.is_one_run = false});
    for (auto& [member, sequence] : members) {
      groups.back().members.push_back(std::move(sequence));
    }
  }
  return groups;
}

Seconds usual_gap(const RunRows& rows, std::span<const RunGroup> groups) {
  std::map<Seconds, std::size_t> counts{{kHour, 0}};
  for_each_sequence(groups, [&](const Sequence& sequence) {
    for (std::size_t index = 1; index < sequence.size(); ++index) {
      if (const Seconds gap = rows.keys[sequence[index]].valid - rows.keys[sequence[index - 1]].valid;
          gap <= kCoarsestStep) {
        ++counts[gap];
      }
    }
  });
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

bool looks_accumulated(const RunRows& rows, const RunRows::Variable& variable,
                       std::span<const RunGroup> groups) {
  const Words words = words_of(variable.header);
  // A morning's light or a day's pressure may well rise throughout, but neither starts near 0 and lasts a
  // day.
  const bool is_named_so = has_any(words, "acc accum accumulated cum cumulative acswdnb");
  // Packing leaves noise, also in the zeros of a run's first night.
  const float noise = 1e-6F * std::accumulate(variable.values.begin(), variable.values.end(), 0.0F, fmaxf);
  std::size_t rises = 0;
  std::size_t falls = 0;
  bool is_evident = false;
  for (const RunGroup& group : groups) {
    for (const Sequence& run : std::span(group.members).first(group.is_one_run ? group.members.size() : 0)) {
      float least = INFINITY;
      float before = kMissing;
      for (const std::uint32_t row : run) {
        if (const float value = variable.values[row]; !std::isnan(value)) {
          rises += value > before ? 1 : 0;
          falls += value < before - 1e-3F * std::abs(before) - noise ? 1 : 0;
          least = std::min(least, value);
          before = value;
        }
      }
      const bool is_long = rows.keys[run.back()].valid - rows.keys[run.front()].valid >= kDay - 2 * kHour;
      is_evident =
          is_evident || (before > 0 && (is_named_so || (is_long && std::abs(least) < 0.7F * before)));
    }
  }
  return is_evident && 50 * falls < rises;
}

std::vector<Period> row_spans(const RunRows& rows, std::span<const RunGroup> groups, Seconds usual,
                              Label label) {
  std::vector<Period> spans(rows.keys.size());
  for_each_sequence(groups, [&](const Sequence& sequence) {
    // The time from row `index` − 1 to that row, or 0 outside the sequence.
    const auto gap = [&](std::ptrdiff_t index) {
      const bool inside = index >= 1 && index < std::ssize(sequence);
      return inside ? rows.keys[sequence[index]].valid - rows.keys[sequence[index - 1]].valid : Seconds{0};
    };
    for (std::ptrdiff_t index = 0; index < std::ssize(sequence); ++index) {
      // A gap that its neighbours do not repeat is a missing row, and no longer step.
      const std::ptrdiff_t own = std::clamp<std::ptrdiff_t>(
          index + (label == Label::kStart ? 1 : 0), 1, std::max<std::ptrdiff_t>(std::ssize(sequence) - 1, 1));
      const Seconds length = gap(own);
      const bool is_step = length > Seconds{0} && length <= kCoarsestStep &&
                           (length < usual || length == gap(own - 1) || length == gap(own + 1));
      spans[sequence[index]] =
          span_of(rows.keys[sequence[index]].valid, rows.period.value_or(is_step ? length : usual), label);
    }
    // Around a change of step, samples would otherwise overlap or leave a gap.
    for (std::size_t index = 1; label == Label::kInstant && index < sequence.size(); ++index) {
      Period& earlier = spans[sequence[index - 1]];
      Period& later = spans[sequence[index]];
      if (later.from - earlier.until < (later.until - later.from) / 2) {
        earlier.until = later.from =
            rows.keys[sequence[index]].valid - gap(static_cast<std::ptrdiff_t>(index)) / 2;
      }
    }
  });
  return spans;
}

void take_differences(const RunRows& rows, std::span<const RunGroup> groups, std::span<const Period> spans,
                      std::vector<float>& values) {
  for_each_sequence(groups, [&](const Sequence& run) {
    Time counted_until = rows.keys[run[0]].issue;
    float total = 0;
    for (const std::uint32_t row : run) {
      const float share = spans[row].from == counted_until ? std::max(values[row] - total, 0.0F) : kMissing;
      // A run's first row may be blank, though nothing has accumulated by then.
      total = spans[row].until == rows.keys[row].issue ? 0 : values[row];
      counted_until = spans[row].until;
      values[row] = share;
    }
  });
}

}  // namespace heliocast::io
