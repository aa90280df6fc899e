#include "heliocast/model/command_options.h"

#include <algorithm>

#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/io/text.h"
#include "heliocast/model/site_directory.h"

namespace heliocast::model {

namespace {

void warn_of_unused_keys(const Config& config, const Json& given) {
  for (const auto& [group, used] :
       {std::pair{"network", config.networks > 0},
        {"trees", config.with_trees},
        {"networks", config.networks > 1 || (config.networks > 0 && config.with_trees)}}) {
    if (given.contains(group) && !used) {
      spdlog::warn("the options set '{}', which this kind of model does not use", group);
    }
  }
  Json training = given.value("training", Json::object());
  training.erase("sensor_dropout");  // Trees and the linear model use it too.
  if (!training.empty() && config.networks == 0) {
    spdlog::warn("the options set 'training.{}', which only networks use", training.begin().key());
  }
}

}  // namespace

Json apply_options(Json config, const ConfigOptions& options, const io::DataOptions& data) {
  if (data.step) {
    set_key(config, "step=" + format_duration(*data.step));
  }
  for (const std::string& assignment : options.assignments) {
    set_key(config, assignment);
  }
  return config;
}

Config resolve_config(const ConfigOptions& options, const io::DataOptions& data, const Model* start) {
  Json config = start == nullptr ? Json::object() : parse_json(start->config.text, "config");
  if (!options.name.empty()) {
    config = merge_config(config, read_config(options.name));
  }
  Config resolved(apply_options(config, options, data), options.name.empty() ? "config" : options.name);
  warn_of_unused_keys(resolved, apply_options(Json::object(), options, data));
  return resolved;
}

std::vector<io::SiteFiles> sources_for(const Model& model, const io::DataOptions& options,
                                       bool weather_suffices) {
  if (options.step && *options.step != model.config.step) {
    throw InputError("--step {}: the model's step is {}; leave the option out",
                     format_duration(*options.step), format_duration(model.config.step));
  }
  std::vector<io::SiteFiles> sites = io::sources(options, weather_suffices && model.reads_weather());
  const SiteDirectory directory(model.sites);
  for (io::SiteFiles& source : sites) {
    const std::string wanted = source.site_name();
    if (model.sites.empty()) {
      source.name = wanted.empty() ? io::plain_name(source.weather[0].files[0]) : source.name;
      continue;
    }
    const SiteProfile* profile = nullptr;
    if (const io::ReadSettings& stated = source.stated; stated.latitude && stated.longitude) {
      // Another place's elevation and clock say nothing of this one's, but its files may well be of the same
      // kind.
      profile = directory.find({wanted, *stated.latitude, *stated.longitude});
      source.remembered = {.headers = model.sites[0].settings.headers,
                           .units = model.sites[0].settings.units};
    } else if (profile = directory.named(wanted);
               profile == nullptr && model.sites.size() == 1 && (source.name.empty() || sites.size() == 1)) {
      profile = model.sites.data();
    }
    source.remembered = profile != nullptr ? profile->settings : source.remembered;
    source.weather_remembered = (profile != nullptr ? *profile : model.sites[0]).weather_settings;
    if (wanted.empty()) {
      source.name = profile != nullptr ? profile->site.name : io::plain_name(source.weather[0].files[0]);
    }
  }
  return sites;
}

}  // namespace heliocast::model
