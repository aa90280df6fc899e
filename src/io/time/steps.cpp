#include "io/time/steps.h"

#include <algorithm>
#include <array>

namespace heliocast::io {
namespace {

using namespace std::chrono_literals;

// A new step is accepted after this many equal gaps in a row. Jittery stamps cannot give the same wrong gap
// three times running. A coarser step needs more proof, since missing rows look like one.
constexpr int kRowsForFinerStep = 3;
constexpr int kRowsForCoarserStep = 8;

/// Counts how many times running the same gap has come.
struct GapStreak {
  Seconds gap{};
  Seconds raw{};
  int length = 0;

  void add(Seconds next) {
    const Seconds step = next == raw ? gap : usual_step(next);
    length = step == gap ? length + 1 : 1;
    gap = step;
    raw = next;
  }
};

Time nearest(Time time, Seconds step) { return time + step / 2 - phase_of(time + step / 2, step); }

}  // namespace

Seconds usual_step(Seconds gap) {
  if (gap <= 0s || kHour % gap == 0s) {
    return gap;
  }
  for (const Seconds step :
       std::array<Seconds, 12>{10s, 30s, 1min, 2min, 5min, 10min, 15min, 20min, 30min, 1h, 2h, 3h}) {
    if (abs(gap - step) <= std::min<Seconds>(step / 5, step < 30min ? 2min : 5min)) {
      return step;
    }
  }
  return gap;
}

Seconds phase_of(Time time, Seconds step) {
  const Seconds rest = time.time_since_epoch() % step;
  return rest < 0s ? rest + step : rest;
}

Period span_of(Time stamp, Seconds step, Label label) {
  const Time from = stamp - (label == Label::kStart ? 0s : label == Label::kEnd ? step : step / 2);
  return {from, from + step};
}

Seconds first_step(std::span<const Stamp> stamps, Seconds coarsest) {
  GapStreak run;
  std::vector<Seconds> gaps;
  for (std::size_t row = 1; row < stamps.size(); ++row) {
    run.add(stamps[row].time - stamps[row - 1].time);
    if (run.length == kRowsForFinerStep && run.gap <= coarsest) {
      return run.gap;
    }
    gaps.push_back(run.gap);
  }
  if (gaps.empty()) {
    return coarsest;
  }
  std::ranges::sort(gaps);
  const std::size_t fine = std::ranges::upper_bound(gaps, coarsest) - gaps.begin();
  return gaps[((fine * 4 >= gaps.size() ? fine : gaps.size()) - 1) / 2];
}

std::vector<std::int32_t> row_steps(std::span<const Stamp> stamps, Seconds first, Seconds coarsest) {
  std::vector<std::int32_t> steps(stamps.size(), static_cast<std::int32_t>(first.count()));
  GapStreak run;
  for (std::size_t row = 1; row < stamps.size(); ++row) {
    run.add(stamps[row].time - stamps[row - 1].time);
    const int needed = run.gap.count() < steps[row - 1] ? kRowsForFinerStep : kRowsForCoarserStep;
    const bool changes = run.length == needed && coarsest % run.gap == 0s;
    steps[row] = changes ? static_cast<std::int32_t>(run.gap.count()) : steps[row - 1];
  }
  return steps;
}

Time snap(Time time, Seconds step) {
  // Every zone's offset is a whole number of quarter hours.
  if (step % 15min == 0s && abs(time - nearest(time, 15min)) <= 3min) {
    return nearest(time, 15min);
  }
  return nearest(time, step % 5min == 0s ? 5min : step);
}

}  // namespace heliocast::io
