#pragma once

#include <span>
#include <string>

#include "io/time/stamps.h"

namespace heliocast::io {

/// Reads each date like `01/02/2024` in one order, and returns it, or kPlain if there is no such date.
/// `stated` wins; then a date that is real in one order only; then the order in which the days follow one
/// another; then `remembered`. Either may be kEither. Throws InputError if nothing decides.
DateOrder settle_dates(std::span<Stamp> stamps, DateOrder stated, DateOrder remembered,
                       const std::string& file);

/// Throws InputError for a row that lies most of a year from its neighbours in the file.
void refuse_stray_dates(std::span<const Stamp> stamps, const std::string& file);

}  // namespace heliocast::io
