#include "fetch/runs/hourly.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include <nlohmann/json.hpp>

#include "fetch/free_limits.h"
#include "fetch/http.h"
#include "heliocast/core/json.h"
#include "heliocast/core/text.h"

namespace heliocast::fetch {
namespace {

struct Variable {
  std::string_view name;
  std::string_view unit;
};

// In the order of the runs file's columns.
constexpr auto kVariables = std::to_array<Variable>({{"shortwave_radiation", "W/m²"},
                                                     {"cloud_cover", "%"},
                                                     {"temperature_2m", "°C"},
                                                     {"relative_humidity_2m", "%"},
                                                     {"wind_speed_10m", "m/s"},
                                                     {"surface_pressure", "hPa"},
                                                     {"precipitation", "mm"}});
constexpr int kDecimals = 2;

Hours read_hours(const Json& answer, std::string_view suffix) {
  const Json& hourly = answer.at("hourly");
  const auto times = hourly.at("time").get<std::vector<Seconds::rep>>();
  std::vector<std::string> rows(times.size());
  for (const Variable& variable : kVariables) {
    const std::string name = fmt::format("{}{}", variable.name, suffix);
    // A variable that the model lacks is all null, and its unit is `undefined`.
    const auto unit = answer.at("hourly_units").at(name).get<std::string>();
    const Json& values = hourly.at(name);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (const Json& value = values.at(row); !value.is_null()) {
        if (unit != variable.unit) {
          throw std::runtime_error(fmt::format("{} is in {}, not in {}", name, shown(unit), variable.unit));
        }
        append_number(rows[row], value.get<double>(), kDecimals);
      }
      rows[row] += ',';
    }
  }
  Hours hours;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].size() > kVariables.size()) {
      rows[row].pop_back();
      hours.emplace(Seconds{times[row]}, std::move(rows[row]));
    }
  }
  return hours;
}

}  // namespace

std::string hourly_url(std::string_view host, const WeatherModel& model, const Request& request,
                       std::string_view times, Suffixes suffixes) {
  std::string names;
  for (const std::string_view suffix : suffixes) {
    for (const Variable& variable : kVariables) {
      names += fmt::format("{}{}{}", names.empty() ? "" : ",", variable.name, suffix);
    }
  }
  return fmt::format(
      "{}?latitude={:.4f}&longitude={:.4f}&models={}&{}&hourly={}&wind_speed_unit=ms&timeformat=unixtime"
      "&timezone=GMT",
      address_of(host, request.base_url, "/v1/forecast"), request.latitude, request.longitude, model.name,
      times, names);
}

double hourly_weight(Seconds span, Suffixes suffixes) {
  return request_weight(kVariables.size() * suffixes.size(), span);
}

std::vector<Hours> read_hourly(const std::string& answer, Suffixes suffixes) {
  try {
    const Json json = parse_json(answer, "its text");
    if (json.at("utc_offset_seconds") != 0) {
      throw std::runtime_error("it is not in UTC");
    }
    std::vector<Hours> sets;
    for (const std::string_view suffix : suffixes) {
      sets.push_back(read_hours(json, suffix));
    }
    return sets;
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format(
        "Open-Meteo's answer is unusable, and was not kept: {}. It starts {}", error.what(), shown(answer)));
  }
}

Hours hours_of_run(const Hours& hours, Time issue) {
  const Hours run(hours.upper_bound(issue), hours.upper_bound(issue + kRunLength));
  return std::ranges::any_of(run | std::views::values, has_ghi) ? run : Hours{};
}

}  // namespace heliocast::fetch
