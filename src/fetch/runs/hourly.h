#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fetch/runs/runs_file.h"

// Requests for a model's hourly values, and their answers. Open-Meteo's Forecast, Single Runs and Previous
// Runs APIs share this form.
namespace heliocast::fetch {

/// How much of a run is kept: three days from its arrival.
inline constexpr Seconds kRunLength = 78 * kHour;

/// What is added to each variable's name. The answer has one set of hours for each.
using Suffixes = std::span<const std::string_view>;
inline constexpr std::array<std::string_view, 1> kNoSuffix{""};

/// `host` is the API's own scheme and host, and `times` the parameters that choose the hours.
std::string hourly_url(std::string_view host, const WeatherModel& model, const Request& request,
                       std::string_view times, Suffixes suffixes = kNoSuffix);

/// The request_weight of such a request.
double hourly_weight(Seconds span, Suffixes suffixes = kNoSuffix);

/// Leaves out the hours with no value. Throws std::runtime_error unless the answer is what was asked for.
std::vector<Hours> read_hourly(const std::string& answer, Suffixes suffixes = kNoSuffix);

/// The hours that end in the kRunLength after `issue`. None if they have no irradiance.
Hours hours_of_run(const Hours& hours, Time issue);

/// Whether a row's cells include the irradiance.
inline bool has_ghi(const std::string& cells) { return !cells.starts_with(','); }

}  // namespace heliocast::fetch
