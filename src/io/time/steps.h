#pragma once

#include <span>
#include <vector>

#include "heliocast/io/settings.h"
#include "io/time/stamps.h"

namespace heliocast::io {

/// The usual step that a gap between two stamps is close to, or else the gap.
Seconds usual_step(Seconds gap);

/// The step at which ascending `stamps` begin. `coarsest` is the model's, and serves for a single row.
Seconds first_step(std::span<const Stamp> stamps, Seconds coarsest);

/// The step in force at each row, in seconds, from that row and earlier ones alone: a logger's may change.
std::vector<std::int32_t> row_steps(std::span<const Stamp> stamps, Seconds first, Seconds coarsest);

/// The time that a stamp a little off the grid of `step` stands for.
Time snap(Time time, Seconds step);

/// The interval that a stamp stands for.
Period span_of(Time stamp, Seconds step, Label label);

/// How far `time` lies past a multiple of `step`.
Seconds phase_of(Time time, Seconds step);

}  // namespace heliocast::io
