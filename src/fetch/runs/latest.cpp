#include <algorithm>

#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "fetch/http.h"
#include "fetch/open_meteo.h"
#include "fetch/runs/hourly.h"
#include "heliocast/core/error.h"
#include "heliocast/core/json.h"
#include "heliocast/fetch/runs.h"

namespace heliocast::fetch {
namespace {

constexpr std::string_view kForecastHost = "https://api.open-meteo.com";
/// How long the service's other servers may go on answering with the run before.
constexpr Seconds kCopyingTime{600};
/// Added to an issue time that is only a bound, which keeps it apart from the true start of any run.
constexpr Seconds kLateMark{1};

/// What meta.json says of a model's last run.
struct LastRun {
  Time start;
  Time available;
};

std::optional<LastRun> ask_last_run(OpenMeteo& service, const WeatherModel& model, const Request& request) {
  const std::string url =
      address_of(kForecastHost, request.base_url, fmt::format("/data/{}/static/meta.json", model.domain));
  try {
    // The service does not count this request.
    const Json meta = parse_json(service.get(url, 0), url);
    const auto time = [&](const char* key) { return Time{Seconds{meta.at(key).get<Seconds::rep>()}}; };
    const LastRun run{time("last_run_initialisation_time"), time("last_run_availability_time")};
    if (run.start < now() - 365 * kDay || run.start > run.available || run.available > now() + kCopyingTime) {
      throw InputError("{}: its times disagree with each other or with this computer's clock", url);
    }
    return run;
  } catch (const std::exception& error) {
    spdlog::warn("the times of the latest run are not known: {}", error.what());
    return std::nullopt;
  }
}

/// The times for a forecast that has just been received. It does not name its run, so meta.json is read
/// before and after it.
Run date_forecast(const WeatherModel& model, const std::optional<LastRun>& before,
                  const std::optional<LastRun>& after) {
  const Time received = now();
  // The service stores a new run's values before it announces them, so a run that is nearly due may be in
  // use.
  const Seconds storing_time = model.cycle / 12;
  if (!before || !after || before->start != after->start ||
      received > after->available + model.cycle - storing_time) {
    return {model.last_start(received) + kLateMark, received};
  }
  const Time available = std::max(before->available, after->available);
  return received < available + kCopyingTime ? Run{after->start + kLateMark, received}
                                             : Run{after->start, available};
}

/// Whether two runs share hours, and have the same values in all of them.
bool are_alike(const Hours& one, const Hours& other) {
  bool overlap = false;
  for (const auto& [end, cells] : one) {
    if (const auto found = other.find(end); found != other.end()) {
      if (found->second != cells) {
        return false;
      }
      overlap = true;
    }
  }
  return overlap;
}

/// Adds the run unless the file has its values. If they are new but the file has as late an issue time, which
/// was only a bound, the run is dated just after that. A reader would otherwise prefer the older values.
void add_if_new(RunsFile& file, Run& run, const Hours& hours) {
  if (file.has_run(run.issue)) {
    return;
  }
  if (const std::optional<Run> newest = file.newest_run()) {
    if (are_alike(newest->hours, run.hours) || (newest->issue > run.issue && file.has_run(newest->issue))) {
      return;
    }
    run.issue = std::max(run.issue, newest->issue + kLateMark);
    run.hours = hours_of_run(hours, run.issue);
  }
  run.available = std::max(*run.available, run.issue);
  file.add(run);
}

}  // namespace

void add_latest_run(const std::string& model_name, const Request& request, const Destination& destination) {
  const WeatherModel& model = weather_model(model_name);
  RunsFile file(model, request, destination);
  OpenMeteo service(request);
  const std::optional<LastRun> before = ask_last_run(service, model, request);
  if (before && file.has_run(before->start)) {
    spdlog::info("the file already has the latest run of {}, from {}", model.name,
                 format_time(before->start));
    return;
  }
  const std::string times =
      fmt::format("past_hours={}&forecast_hours={}", kDay / kHour, kRunLength / kHour + 1);
  const std::string answer =
      service.get(hourly_url(kForecastHost, model, request, times), hourly_weight(kDay + kRunLength));
  const Hours hours = read_hourly(answer)[0];
  Run run = date_forecast(model, before, before ? ask_last_run(service, model, request) : std::nullopt);
  run.hours = hours_of_run(hours, run.issue);
  if (run.hours.empty()) {
    throw InputError("Open-Meteo has no irradiance of {} for that place; name another model", model.name);
  }
  if (file.update([&] { add_if_new(file, run, hours); }) == 0) {
    spdlog::info("the file already has the latest run of {}", model.name);
  } else {
    spdlog::info("added the latest run of {}, with the {} issue time {}", model.name,
                 file.has_run(run.issue) ? "true" : "safely late", format_time(run.issue));
  }
}

}  // namespace heliocast::fetch
