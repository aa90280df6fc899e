#pragma once

#include "heliocast/study/data.h"

namespace heliocast::study {

/// Fills TestData::outside from the files of `--forecast`, and returns what a reader of the results must know
/// of them. `readings` say how each site's test rows were read. Throws InputError if the forecasts cannot be
/// compared fairly.
std::vector<std::string> read_outside_forecasts(const AblateOptions& options, const StudyPlan& plan,
                                                std::span<const io::Reading> readings,
                                                std::span<SiteGroup> groups);

}  // namespace heliocast::study
