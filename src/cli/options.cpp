#include <utility>

#include <spdlog/spdlog.h>

#include "cli/commands.h"
#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/core/text.h"

namespace heliocast::cli {
namespace {

constexpr int kMaxThreads = 1024;

void add_site_options(CLI::App& command, io::ReadSettings& stated) {
  command.add_option("--lat", stated.latitude, "Latitude, in degrees north")->check(CLI::Range(-90.0, 90.0));
  command.add_option("--lon", stated.longitude, "Longitude, in degrees east")
      ->check(CLI::Range(-180.0, 180.0));
  command.add_option("--elevation", stated.elevation, "Elevation, in metres")
      ->check(CLI::Range(-500.0, 9000.0));
  add_zone_option(command, "--tz", stated.zone,
                  "The clock of stamps with no offset: UTC, +05:30 or Europe/Berlin");
  command.add_option_function<std::string>(
      "--label", [&stated](const std::string& text) { stated.label = parse_label(text); },
      "What a stamp marks: the start or end of its interval, or an instant");
  add_quantity_option(command, "--column", "HEADER", stated.headers, "Which column holds a quantity");
  add_quantity_option(command, "--unit", "UNIT", stated.units,
                      "A column's unit, such as ghi=MJ/m2 or temp_air=F");
}

/// The later of two values for a key holds, so that a script can add to its usual options.
void add_assignment(model::ConfigOptions& options, const std::string& text) {
  const auto key = [](std::string_view assignment) {
    return lower_case(trim(assignment.substr(0, assignment.find('='))));
  };
  for (const std::string& earlier : options.assignments) {
    if (key(earlier) == key(text) && earlier != text) {
      spdlog::warn("{} takes the place of {}", text, earlier);
    }
  }
  options.assignments.push_back(text);
}

void add_time_option(CLI::App& command, const std::string& name, Time& time, const std::string& help) {
  const auto parse = [name, &time](const std::string& text) { time = io::parse_time_option(text, name); };
  command.add_option_function<std::string>(name, parse, help)->type_name("TIME");
}

}  // namespace

void add_repeatable(CLI::App& command, const std::string& name, const std::string& form,
                    const std::string& help, std::function<void(const std::string&)> each) {
  command.add_option(name)
      ->description(help + "; repeatable")
      ->type_name(form)
      ->take_all()
      ->each(std::move(each));
}

void add_quantity_option(CLI::App& command, const std::string& name, const std::string& form,
                         std::map<std::string, std::string>& values, const std::string& help) {
  add_repeatable(command, name, "QUANTITY=" + form, help, [name, form, &values](const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
      throw InputError("{0} {1}: write QUANTITY={2}, such as {0} ghi={1}", name, text, form);
    }
    const std::string value = text.substr(equals + 1);
    const auto& [quantity, first] = *values.emplace(lower_case(trim(text.substr(0, equals))), value).first;
    if (first != value) {
      throw InputError("{0} {1}: {0} {2}={3} is given too, and only one can hold; leave one out", name, text,
                       quantity, first);
    }
  });
}

void add_zone_option(CLI::App& command, const std::string& name, std::optional<std::string>& zone,
                     const std::string& help) {
  command.add_option_function<std::string>(
      name, [&zone](const std::string& text) { zone = io::zone_name(text); }, help);
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& description,
                      const std::string& example, std::function<void()> run) {
  CLI::App& command = *app.add_subcommand(name, description);
  command.footer("Example:\n  " + example)->callback(std::move(run));
  const auto log_level = [](spdlog::level::level_enum level) {
    return [level] { spdlog::set_level(level); };
  };
  command
      .add_option_function<int>("--threads", set_thread_budget, "Threads to use (default: all allowed cores)")
      ->check(CLI::Range(1, kMaxThreads))
      ->group("General");
  command.add_flag_callback("-q,--quiet", log_level(spdlog::level::warn), "Log only warnings and errors")
      ->group("General");
  command.add_flag_callback("-v,--verbose", log_level(spdlog::level::debug), "Log more")->group("General");
  return command;
}

void add_data_options(CLI::App& command, io::DataOptions& options) {
  auto* files =
      command.add_option("DATA", options.files, "Files of one site, in any order; - is standard input");
  command.option_defaults()->group("Reading");
  command
      .add_option("--sites", options.site_list,
                  "A CSV list: site,file,lat,lon,elevation,tz,label,weather,local")
      ->excludes(files);
  add_site_options(command, options.stated);
  command.add_option_function<std::string>(
      "--step", [&options](const std::string& text) { options.step = parse_duration(text); },
      "The time step, such as 15min; finer data is averaged to it (default: 1h)");
  add_time_option(command, "--from", options.period.from, "The start of the period to use, in UTC");
  add_time_option(command, "--until", options.period.until, "Its end, which is left out");
  command.add_flag("--trust-clock", options.trust_clock,
                   "Accept a clock that disagrees with the sun (a shaded site)");
  command.option_defaults()->group("OPTIONS");
}

void add_score_options(CLI::App& command, commands::ScoreOptions& options) {
  auto* format =
      command
          .add_option("--format", options.format,
                      "How to write the scores (default: by the ending of -o, or text)")
          ->transform(CLI::IsMember({"text", "json", "csv", "markdown", "latex"}, CLI::ignore_case));
  command.add_flag_callback(
             "--json", [&options] { options.format = "json"; }, "Short for --format json")
      ->excludes(format);
  command
      .add_option_function<std::string>(
          "--fail-under",
          [&options](const std::string& text) { options.least_skill = commands::parse_least_skill(text); },
          "Exit with 1 if the daytime skill over CLIPER is lower, such as skill=0.05 or skill=5%")
      ->type_name("skill=X");
}

void add_weather_options(CLI::App& command, io::DataOptions& options) {
  io::WeatherSettings& stated = options.weather_stated;
  command.option_defaults()->group("Weather runs");
  command
      .add_option_function<std::vector<std::string>>(
          "--weather",
          [&options](const std::vector<std::string>& words) {
            options.weather.push_back(io::weather_files(words));
          },
          "A weather model's runs for the site; repeat it with names for several models")
      ->type_name("[NAME=]FILE")
      ->trigger_on_parse();
  const auto set_delay = [&stated](const std::string& text) {
    stated.delay = text == "0" ? Seconds{0} : parse_duration(text);
    if (stated.delay > 7 * kDay) {
      throw InputError("--weather-delay {}: give at most 7d", text);
    }
  };
  command
      .add_option_function<std::string>(
          "--weather-delay", set_delay,
          "How long after its start a run arrives, unless its file says (default: 6h)")
      ->type_name("DURATION");
  add_zone_option(command, "--weather-tz", stated.table.zone, "As --tz, for those files (default: UTC)");
  command.add_option_function<std::string>(
      "--weather-label", [&stated](const std::string& text) { stated.table.label = parse_label(text); },
      "As --label, for those files (default: end, unless the sun shows another)");
  add_quantity_option(command, "--weather-column", "HEADER", stated.table.headers,
                      "Which of their columns holds a quantity, time, issue_time, lead, available_time, "
                      "member, model or site");
  add_quantity_option(command, "--weather-unit", "UNIT", stated.table.units,
                      "A column's unit, such as ghi=J/m2");
  command.option_defaults()->group("OPTIONS");
}

CLI::Option* add_forecast_options(CLI::App& command, io::ForecastOptions& options, const std::string& help) {
  io::ReadSettings& stated = options.stated;
  CLI::Option* files =
      command
          .add_option_function<std::vector<std::string>>(
              "--forecast", [&options](const std::vector<std::string>& words) { options.add(words); }, help)
          ->type_name("[NAME=]FILE")
          ->trigger_on_parse();
  add_zone_option(command, "--forecast-tz", stated.zone, "As --tz, for those files (default: DATA's)");
  command.add_option_function<std::string>(
      "--forecast-label", [&stated](const std::string& text) { stated.label = parse_label(text); },
      "As --label, for those files (default: DATA's)");
  add_quantity_option(command, "--forecast-unit", "UNIT", stated.units, "Their unit, such as ghi=kW/m2");
  add_quantity_option(
      command, "--forecast-column", "HEADER", stated.headers,
      "Which of their columns holds ghi, time, issue_time, lead, site, or a quantile such as p10");
  return files;
}

void add_schedule_options(CLI::App& command, Schedule& schedule) {
  constexpr int kLastDay = 100;
  command.option_defaults()->group("Choosing forecasts");
  command
      .add_option_function<std::string>(
          "--daily", [&schedule](const std::string& text) { schedule.daily = parse_time_of_day(trim(text)); },
          "Only the forecasts issued at this time of day")
      ->type_name("HH:MM");
  command
      .add_option("--day", schedule.day,
                  "Only the intervals of the Nth calendar day after the issue; 1 is tomorrow")
      ->check(CLI::Range(0, kLastDay));
  command
      .add_option_function<std::string>(
          "--local", [&schedule](const std::string& text) { schedule.clock = io::local_clock(text); },
          "The zone of those two, of daily totals, and of the times written (default: UTC)")
      ->type_name("ZONE");
  command.option_defaults()->group("OPTIONS");
}

void add_config_options(CLI::App& command, model::ConfigOptions& options) {
  command.add_option("-c,--config", options.name, "A JSON file, or the name of a built-in config");
  add_repeatable(command, "--set", "KEY=VALUE", "Overrides one config key",
                 [&options](const std::string& text) { add_assignment(options, text); });
  for (const std::string key : {"seed", "training.epochs", "leads"}) {
    const auto assign = [key, &options](long value) {
      add_assignment(options, fmt::format("{}={}", key, value));
    };
    command.add_option_function<long>("--" + key.substr(key.find('.') + 1), assign,
                                      "Short for --set " + key + "=N");
  }
}

void add_gpu_option(CLI::App& command, const std::function<void()>& on_gpu) {
  const auto choose = [on_gpu](const std::string& name) {
    if (name == "cuda") {
      on_gpu();
    }
  };
  command.add_option_function<std::string>("--device", choose, "Where networks run (default: cpu)")
      ->transform(CLI::IsMember({"cpu", "cuda"}, CLI::ignore_case))
      ->group("General");
}

}  // namespace heliocast::cli
