#include "heliocast/workflow/model_inputs.h"

#include <algorithm>

#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"

namespace heliocast::workflow {

namespace {

void warn_of_unused_keys(const model::Config& config, const Json& given) {
  for (const auto& [group, used] : {std::pair{"network", config.networks > 0},
                                    {"trees", config.with_trees},
                                    {"networks", config.networks > 0 && config.with_trees}}) {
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

Json apply_options(Json config, const ConfigOptions& options, const DataOptions& data) {
  if (data.step) {
    model::set_key(config, "step=" + format_duration(*data.step));
  }
  for (const std::string& assignment : options.assignments) {
    model::set_key(config, assignment);
  }
  return config;
}

model::Config resolve_config(const ConfigOptions& options, const DataOptions& data,
                             const model::Model* start) {
  Json config = start == nullptr ? Json::object() : parse_json(start->config.text, "config");
  if (!options.name.empty()) {
    config = model::merge_config(config, model::read_config(options.name));
  }
  model::Config resolved(apply_options(config, options, data),
                         options.name.empty() ? "config" : options.name);
  warn_of_unused_keys(resolved, apply_options(Json::object(), options, data));
  return resolved;
}

std::vector<data::Source> sources_for(const model::Model& model, const DataOptions& options) {
  if (options.step && *options.step != model.config.step) {
    throw InputError("--step {}: the model's step is {}; leave the option out",
                     format_duration(*options.step), format_duration(model.config.step));
  }
  std::vector<data::Source> sites = sources(options);
  for (data::Source& source : sites) {
    const auto name = [](const model::SiteProfile& profile) -> const std::string& {
      return profile.site.name;
    };
    const std::string wanted = source.name.empty() ? source.files[0].stem().string() : source.name;
    if (const data::ReadSettings& stated = source.stated; stated.latitude && stated.longitude) {
      // Another place's elevation and clock say nothing of this one's, but its files may well be of the same
      // kind.
      const model::SiteProfile* here = model.find({wanted, *stated.latitude, *stated.longitude});
      source.remembered = here != nullptr ? here->settings
                                          : data::ReadSettings{.headers = model.sites[0].settings.headers,
                                                               .units = model.sites[0].settings.units};
    } else if (const auto known = std::ranges::find(model.sites, wanted, name); known != model.sites.end()) {
      source.remembered = known->settings;
    } else if (model.sites.size() == 1 && (source.name.empty() || sites.size() == 1)) {
      source.remembered = model.sites[0].settings;
    }
  }
  return sites;
}

}  // namespace heliocast::workflow
