#pragma once

// Which rows a study trains on, and which it scores.

#include "heliocast/study/data.h"

namespace heliocast::study {

/// The solar days that have a reading in daylight, cut to the period.
std::vector<RowRange> days_with_readings(const TimeSeries& series, Period period);

/// The rows of a series that lie in `periods`. Throws InputError if there are none.
TestData test_rows(const TimeSeries& series, std::span<const Period> periods);

/// Divides the rows of the sites that share a model. It leaves `test_hash` empty.
SiteGroup split_sites(const AblateOptions& options, const StudyPlan& plan, TestOn test_on,
                      std::vector<io::Reading> sites);

}  // namespace heliocast::study
