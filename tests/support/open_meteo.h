#pragma once

#include <atomic>
#include <map>

#include <nlohmann/json.hpp>

#include "heliocast/io/reader.h"
#include "support/csv.h"
#include "support/server.h"

namespace heliocast::testing {

/// A stand-in for Open-Meteo's Forecast, Single Runs and Previous Runs APIs and its meta.json, for a model
/// that runs every six hours. Each value of irradiance tells which run it came from.
struct OpenMeteoStandIn {
  static constexpr Seconds kCycle = 6 * kHour;

  static Time last_start(Time time) { return time - time.time_since_epoch() % kCycle; }
  static int ghi_of(Time run) { return static_cast<int>(run.time_since_epoch() / kCycle % 1000); }

  static std::string refusal(int status, const std::string& reason) {
    return answer(status, nlohmann::json{{"error", true}, {"reason", reason}}.dump());
  }

  /// The run that the Forecast API gives, and the one that meta.json names, with its arrival.
  std::atomic<Time> served = last_start(now() - 2 * kHour);
  std::atomic<Time> announced = served.load();
  std::atomic<Time> arrived = now() - kHour;

  std::string operator()(const std::string& request) const {
    const std::string target = split(request, ' ').at(1);
    if (target.starts_with("/data/") && target.ends_with("/static/meta.json")) {
      return answer(200, nlohmann::json{{"last_run_initialisation_time", unix_time(announced)},
                                        {"last_run_availability_time", unix_time(arrived)}}
                             .dump());
    }
    if (!target.starts_with("/v1/forecast?")) {
      return refusal(404, "Not Found");
    }
    Query query;
    for (const std::string& pair : split(split(target, '?').at(1), '&')) {
      query[split(pair, '=').at(0)] = split(pair, '=').at(1);
    }
    return forecast(query);
  }

 private:
  using Query = std::map<std::string, std::string>;

  static Seconds::rep unix_time(Time time) { return time.time_since_epoch().count(); }

  std::string forecast(Query& query) const {
    const auto time = [&](const std::string& name) { return io::parse_time_option(query[name], name); };
    const auto hours = [&](const std::string& name) { return std::stoi("0" + query[name]) * kHour; };
    const bool is_single = query.contains("run");
    const Time run = is_single ? time("run") : served.load();
    const Time base = is_single ? run : std::chrono::floor<std::chrono::hours>(now());
    const Period period = query.contains("start_date")
                              ? Period{time("start_date"), time("end_date") + kDay}
                              : Period{base - hours("past_hours"), base + hours("forecast_hours")};
    const std::map<std::string, std::pair<std::string, double>> variables{
        {"shortwave_radiation", {"W/m²", 0}},
        {"cloud_cover", {"%", 40}},
        {"temperature_2m", {"°C", -3.5}},
        {"relative_humidity_2m", {"%", 60}},
        {"wind_speed_10m", query["wind_speed_unit"] == "ms" ? std::pair{"m/s", 2.5} : std::pair{"km/h", 9.0}},
        {"surface_pressure", {"undefined", NAN}},
        {"precipitation", {"mm", 0.1}}};
    nlohmann::json json{{"utc_offset_seconds", query["timezone"] == "GMT" ? 0 : 3600}};
    for (Time hour = period.from; hour < period.until; hour += kHour) {
      json["hourly"]["time"] += query["timeformat"] == "unixtime"
                                    ? nlohmann::json(unix_time(hour))
                                    : nlohmann::json(format_time(hour).substr(0, 16));
    }
    for (const std::string& name : split(query["hourly"], ',')) {
      const std::size_t suffix = name.find("_previous_day");
      const auto& [unit, value] = variables.at(name.substr(0, suffix));
      json["hourly_units"][name] = unit;
      nlohmann::json& values = json["hourly"][name];
      for (Time hour = period.from; hour < period.until; hour += kHour) {
        const Time source = suffix == std::string::npos ? run : last_start(hour - (name.back() - '0') * kDay);
        values += unit == "W/m²" ? ghi_of(source) : value;
      }
    }
    return answer(200, json.dump());
  }
};

}  // namespace heliocast::testing
