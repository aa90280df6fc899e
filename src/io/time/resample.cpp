#include "io/time/resample.h"

#include <algorithm>
#include <cmath>

#include "heliocast/core/time_series.h"
#include "io/time/steps.h"

namespace heliocast::io {
namespace {

// An interval needs readings for this share of its length. If a fifth of a morning hour is missing, the mean
// is already off by up to about 20 W/m².
constexpr int kLeastPercent = 80;

/// An edge of the grid, not after the first row. Finer rows fill whole UTC intervals where they can.
/// A logger's first row may be from the moment it was switched on, so the phase is that of the first two rows
/// that are a step apart.
Time first_edge(std::span<const Stamp> stamps, Seconds row_step, Label label, Seconds step) {
  const auto regular = std::ranges::adjacent_find(
      stamps, [&](const Stamp& one, const Stamp& next) { return next.time - one.time == row_step; });
  const Time stamp = regular != stamps.end() ? regular->time : stamps[0].time;
  const bool on_edges =
      label == Label::kInstant && row_step < step && phase_of(stamp, row_step) == Seconds{0};
  const Seconds phase = on_edges ? Seconds{0} : phase_of(span_of(stamp, row_step, label).from, row_step);
  const Time from = span_of(stamps[0].time, row_step, label).from;
  return from - phase_of(from - phase, step);
}

}  // namespace

Resampler::Resampler(std::span<const Stamp> stamps, std::span<const std::int32_t> steps, Label label,
                     Seconds step)
    : grid_{first_edge(stamps, Seconds{steps[0]}, label, step), step} {
  shares_.reserve(stamps.size() + stamps.size() / 16);
  Time covered = grid_.start;
  for (std::uint32_t row = 0; row < stamps.size(); ++row) {
    Period span = span_of(stamps[row].time, Seconds{steps[row]}, label);
    if (label == Label::kStart && row + 1 < stamps.size()) {
      span.until = std::min(span.until, stamps[row + 1].time);
    }
    span.from = std::max(span.from, covered);
    if (span.from < span.until && add(row, span, stamps[row].time, label)) {
      covered = span.until;
    }
  }
  keep_filled_intervals();
}

bool Resampler::add(std::uint32_t row, Period span, Time stamp, Label label) {
  const std::size_t interval = grid_.rows_in(span.from - grid_.start);
  const Time edge = grid_.time(interval + 1);
  // A sample on an edge counts half for each side, which is the trapezoid rule.
  if (span.until > edge && (label != Label::kInstant || stamp != edge)) {
    misfits_.push_back(row);
    return false;
  }
  const auto share = [&](std::size_t index, Seconds length) {
    shares_.push_back({row, static_cast<std::int32_t>(index), static_cast<std::int32_t>(length.count())});
  };
  share(interval, std::min(span.until, edge) - span.from);
  if (span.until > edge) {
    share(interval + 1, span.until - edge);
  }
  if (span.until >= edge) {
    finished_.resize(interval + 1);
    finished_[interval] = true;
  }
  return true;
}

bool Resampler::is_enough(std::int64_t seconds) const {
  return seconds * 100 >= grid_.step.count() * kLeastPercent;
}

void Resampler::keep_filled_intervals() {
  std::size_t kept = 0;
  for (std::size_t begin = 0, end = 0; begin < shares_.size(); begin = end) {
    const std::size_t interval = shares_[begin].interval;
    std::int64_t seconds = 0;
    for (; end < shares_.size() && shares_[end].interval == shares_[begin].interval; ++end) {
      seconds += shares_[end].seconds;
    }
    if (interval < finished_.size() && finished_[interval] && is_enough(seconds)) {
      std::shift_left(shares_.begin() + kept, shares_.begin() + end, begin - kept);
      kept += end - begin;
    }
  }
  shares_.resize(kept);
  if (kept > 0) {
    grid_.start = grid_.time(shares_.front().interval);
    grid_.size = shares_.back().interval - shares_.front().interval + 1;
  }
}

/// The time-weighted mean of one interval. An impossible spike would spoil the mean unnoticed, so it is left
/// out. If too few readings remain, the spike itself is returned, for the quality checks to flag.
float Resampler::mean(std::span<const Share> shares, std::span<const float> values,
                      Dimension dimension) const {
  double sum = 0;
  std::int64_t seconds = 0;
  float spike = kMissing;
  for (const Share& share : shares) {
    if (const float value = values[share.row]; is_conceivable(value, dimension)) {
      sum += static_cast<double>(value) * share.seconds;
      seconds += share.seconds;
    } else if (std::isnan(spike)) {
      spike = value;
    }
  }
  return is_enough(seconds) ? static_cast<float>(sum / static_cast<double>(seconds)) : spike;
}

std::vector<float> Resampler::average(std::span<const float> values, Dimension dimension) const {
  std::vector<float> means(grid_.size, kMissing);
  for (auto begin = shares_.begin(); begin != shares_.end();) {
    const auto end = std::find_if(begin, shares_.end(),
                                  [&](const Share& share) { return share.interval != begin->interval; });
    means[begin->interval - shares_.front().interval] = mean({begin, end}, values, dimension);
    begin = end;
  }
  return means;
}

}  // namespace heliocast::io
