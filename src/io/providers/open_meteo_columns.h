#pragma once

#include "io/table/layout.h"

namespace heliocast::io {

/// The header of each quantity in an Open-Meteo table, whose columns are named
/// `VARIABLE[_instant][_previous_dayN][_memberNN][_MODEL] (UNIT)`. Earlier runs and ensemble members are
/// forecasts, and are left out. The weather comes from the same model as GHI, which `stated` may choose.
/// Throws InputError if several models have GHI and none is chosen.
Headers open_meteo_headers(const Texts& names, const Headers& stated, const std::string& file);

}  // namespace heliocast::io
