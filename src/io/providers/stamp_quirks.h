#pragma once

#include "io/series/raw_series.h"

namespace heliocast::io {

/// Moves a provider's stamps, which are already in UTC, to the times that its values stand for.
void undo_stamp_quirk(RawSeries& raw, const Description& description);

}  // namespace heliocast::io
