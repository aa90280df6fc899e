#pragma once

#include "data/record.h"

namespace heliocast::data {

/// Moves a provider's stamps, which are already in UTC, to the times that its values stand for.
void undo_stamp_quirk(Record& record, const Description& description);

}  // namespace heliocast::data
