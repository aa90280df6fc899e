#include "cli/training/fetch_command.h"

#include <memory>

#include "cli/commands.h"
#include "heliocast/io/reader.h"
#include "heliocast/training_commands/fetch.h"

namespace heliocast::cli {
namespace {

constexpr int kMaxRetries = 10;

/// An option whose value is one of `names`, in either case.
template <typename Choice>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Choice& choice,
                        const std::vector<std::pair<std::string, Choice>>& names, const std::string& help) {
  const auto choose = [&choice, names](const std::string& text) {
    choice = std::ranges::find(names, text, &std::pair<std::string, Choice>::first)->second;
  };
  return command.add_option_function<std::string>(name, choose, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case));
}

CLI::Option* add_day(CLI::App& command, const std::string& name, Time& time, const std::string& help) {
  const auto parse = [name, &time](const std::string& text) { time = io::parse_time_option(text, name); };
  return command.add_option_function<std::string>(name, parse, help)->type_name("DAY");
}

}  // namespace

void add_fetch(CLI::App& app) {
  const auto options = std::make_shared<commands::FetchOptions>();
  fetch::Request& request = options->request;
  CLI::App& command = add_command(
      app, kFetch.name, kFetch.description,
      "heliocast fetch --lat 15.57 --lon 32.47 --from 2010-01-01 --until 2016-01-01 -o omdurman.csv",
      [options] { commands::fetch(*options); });
  command.add_option("--lat", request.latitude, "Latitude, in degrees north")
      ->required()
      ->check(CLI::Range(-90.0, 90.0));
  command.add_option("--lon", request.longitude, "Longitude, in degrees east")
      ->required()
      ->check(CLI::Range(-180.0, 180.0));
  auto* from = add_day(command, "--from", request.period.from, "The first day, in UTC");
  add_day(command, "--until", request.period.until, "The day after the last (default: up to the present)")
      ->needs(from);
  command.add_option("-o,--output", options->output, "The file to write (default: standard output)");
  auto* provider = add_choice(command, "--provider", options->service,
                              {{"power", fetch::Service::kPower},
                               {"open-meteo", fetch::Service::kOpenMeteo},
                               {"satellite", fetch::Service::kSatellite}},
                              "The last two are Open-Meteo's: free for non-commercial use, or with a key in "
                              "OPEN_METEO_API_KEY (default: power)");
  auto* runs =
      command
          .add_option_function<std::string>(
              "--runs", [options](const std::string& name) { options->weather_model = name; },
              "Add a weather model's runs to the file, from Open-Meteo: the latest, or those since --from")
          ->expected(0, 1)
          ->default_str(std::string(fetch::kDefaultWeatherModel))
          ->type_name("[MODEL]")
          ->excludes(provider);
  add_choice(command, "--archive", options->archive,
             {{"single-runs", fetch::Archive::kSingleRuns}, {"previous-runs", fetch::Archive::kPreviousRuns}},
             "Where past runs come from (default: single-runs, and previous-runs before it starts)")
      ->needs(runs, from);
  command.add_option("--base-url", request.base_url,
                     "The scheme and host of a mirror, in place of the provider's");
  command.add_option("--retries", request.retries, "How often to repeat a request to a busy server")
      ->capture_default_str()
      ->check(CLI::Range(0, kMaxRetries));
}

}  // namespace heliocast::cli
