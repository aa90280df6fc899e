#include <memory>

#include "cli/commands.h"
#include "heliocast/workflow/fetch.h"
#include "heliocast/workflow/inspect.h"

namespace heliocast::cli {
namespace {

constexpr int kMaxRetries = 10;

void add_inspect(CLI::App& app) {
  const auto options = std::make_shared<workflow::InspectOptions>();
  CLI::App& command =
      add_command(app, "inspect", "Says what was read from the files, and what is wrong with it",
                  "heliocast inspect logger.csv --lat 40.05 --lon -88.37 --tz America/Chicago",
                  [options] { workflow::inspect(*options); });
  add_data_options(command, options->data);
  command.add_flag("--json", options->json, "Print JSON");
}

void add_fetch(CLI::App& app) {
  const auto options = std::make_shared<workflow::FetchOptions>();
  data::HistoryRequest& request = options->request;
  CLI::App& command = add_command(
      app, "fetch", "Downloads a site's hourly history from NASA POWER or Open-Meteo",
      "heliocast fetch --lat 15.57 --lon 32.47 --from 2010-01-01 --until 2016-01-01 -o omdurman.csv",
      [options] { workflow::fetch(*options); });
  command.add_option("--lat", request.latitude, "Latitude, in degrees north")
      ->required()
      ->check(CLI::Range(-90.0, 90.0));
  command.add_option("--lon", request.longitude, "Longitude, in degrees east")
      ->required()
      ->check(CLI::Range(-180.0, 180.0));
  const auto add_day = [&](const std::string& name, Time& time, const std::string& help) {
    const auto parse = [name, &time](const std::string& text) { time = data::parse_time_option(text, name); };
    command.add_option_function<std::string>(name, parse, help)->type_name("DAY")->required();
  };
  add_day("--from", request.period.from, "The first day, in UTC");
  add_day("--until", request.period.until, "The day after the last");
  command.add_option("-o,--output", options->output, "The file to write (default: standard output)");
  const auto choose = [&request](const std::string& name) {
    request.service = name == "power" ? data::Service::kPower : data::Service::kOpenMeteo;
  };
  command
      .add_option_function<std::string>("--provider", choose,
                                        "Open-Meteo is free for non-commercial use only (default: power)")
      ->transform(CLI::IsMember({"power", "open-meteo"}, CLI::ignore_case));
  command.add_option("--base-url", request.base_url,
                     "The scheme and host of a mirror, in place of the provider's");
  command.add_option("--retries", request.retries, "How often to repeat a request to a busy server")
      ->capture_default_str()
      ->check(CLI::Range(0, kMaxRetries));
}

}  // namespace

void add_data_commands(CLI::App& app) {
  add_inspect(app);
  add_fetch(app);
}

}  // namespace heliocast::cli
