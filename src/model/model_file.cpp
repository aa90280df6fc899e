// A model as an array file, with everything but its arrays as JSON in the metadata. See docs/model-file.md.

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/json_list.h"
#include "heliocast/core/text.h"
#include "heliocast/core/version.h"
#include "heliocast/model/array_file.h"
#include "heliocast/model/members.h"

namespace heliocast::model {
namespace {

using dataset::Input;

constexpr const char* kNoonsArray = "sites/noons";
constexpr const char* kPretrained = "pretrained";

void require(bool holds, std::string_view what) {
  if (!holds) {
    throw InputError("{} out of range", what);
  }
}

Json inputs_json(const std::vector<Input>& inputs) {
  Json list = Json::array();
  for (const Input& input : inputs) {
    list.push_back({{"name", input.name},
                    {"sensor", input.sensor},
                    {"mean", input.mean},
                    {"deviation", input.deviation}});
  }
  return list;
}

std::vector<Input> read_inputs(const Json& list, std::size_t sensors) {
  require(list.size() <= 1000, "the number of inputs is");
  std::vector<Input> inputs;
  for (const Json& entry : list) {
    const Input& input =
        inputs.emplace_back(entry.at("name"), entry.at("sensor"), entry.at("mean"), entry.at("deviation"));
    require(input.sensor <= sensors && std::isfinite(input.mean) && std::isnormal(input.deviation),
            "a scaler is");
  }
  return inputs;
}

Json layout_json(const dataset::InputLayout& layout) {
  const Json weather = json_list(layout.weather, [](const dataset::WeatherInputs& inputs) {
    return Json{{"name", inputs.name},
                {"has_ghi", inputs.has_ghi},
                {"variables", inputs_json(inputs.variables)},
                {"youngest", inputs.youngest}};
  });
  return {{"history", inputs_json(layout.history)},
          {"ahead", inputs_json(layout.ahead)},
          {"context", inputs_json(layout.context)},
          {"sensors", layout.sensors},
          {"ghi_low", layout.target_low},
          {"ghi_high", layout.target_high},
          {"target", layout.target},
          {"weather", weather}};
}

dataset::InputLayout read_layout(const Json& json) {
  const std::size_t sensors = json.at("sensors");
  dataset::InputLayout layout{read_inputs(json.at("history"), sensors),
                              read_inputs(json.at("ahead"), sensors),
                              read_inputs(json.at("context"), 0),
                              sensors,
                              json.at("ghi_low"),
                              json.at("ghi_high"),
                              dataset::find_target(json.value("target", "ghi")).quantity};
  for (const Json& entry : json.value("weather", Json::array())) {
    layout.weather.emplace_back(entry.at("name"), entry.at("has_ghi"), read_inputs(entry.at("variables"), 0),
                                entry.at("youngest"));
    require(layout.weather.size() <= 100 && std::isfinite(layout.weather.back().youngest),
            "a weather model is");
  }
  require(sensors < layout.history.size() &&
              sensors == std::ranges::max(layout.history, {}, &Input::sensor).sensor,
          "the number of sensors is");
  require(-1e4 < layout.target_low && layout.target_low < layout.target_high && layout.target_high < 1e4,
          "the target's scaler is");
  return layout;
}

Json settings_json(const io::ReadSettings& settings) {
  return {{"tz", settings.zone ? Json(*settings.zone) : Json()},
          {"label", settings.label ? Json(label_name(*settings.label)) : Json()},
          {"headers", settings.headers},
          {"units", settings.units}};
}

Json site_json(const SiteProfile& profile, const Config& config) {
  Json weather = Json::object();
  for (const auto& [name, settings] : profile.weather_settings) {
    weather[name] = settings_json(settings.table);
    weather[name].update(
        {{"delay", format_duration(*settings.delay)}, {"accumulated", settings.accumulated}});
  }
  Json trained = Json::array();
  for (const Period period : profile.trained) {
    trained.push_back({period.from.time_since_epoch().count(), period.until.time_since_epoch().count()});
  }
  Json json{{"name", profile.site.name},
            {"latitude", profile.site.latitude},
            {"longitude", profile.site.longitude},
            {"elevation", profile.site.elevation},
            {"weather", weather},
            {"trained", trained},
            {"first_noon", profile.noons.first.time_since_epoch().count()},
            {"noons", profile.noons.values.size()},
            {"darkest_day", profile.darkest_day}};
  if (const auto& [turbidity, climate] = profile.calibration; config.features.fit_sites) {
    json.update({{"turbidity", turbidity.monthly},
                 {"mean_index", climate.mean_index},
                 {"correlations", climate.correlations},
                 {"hourly_quantiles", climate.hourly_quantiles}});
  }
  json.update(settings_json(profile.settings));
  return json;
}

io::ReadSettings read_settings(const Json& json) {
  io::ReadSettings settings{.headers = json.at("headers"), .units = json.at("units")};
  if (!json.at("tz").is_null()) {
    settings.zone = json["tz"];
  }
  if (!json.at("label").is_null()) {
    settings.label = parse_label(json["label"].get<std::string>());
  }
  return settings;
}

Time read_time(const Json& json) {
  constexpr double kFarthest = 1e10;  // Seconds from 1970, some 300 years.
  require(std::abs(json.get<double>()) < kFarthest, "a time is");
  return Time{Seconds{json.get<std::int64_t>()}};
}

/// Format 1 has one span for each site, and neither units, readings nor a darkest day.
Json upgrade_site(Json json) {
  json["trained"] = Json::array({{json.at("trained_from"), json.at("trained_until")}});
  json.update({{"units", Json::object()}, {"first_noon", 0}, {"noons", 0}, {"darkest_day", 0}});
  return json;
}

/// Takes the site's readings from the front of `noons`.
SiteProfile read_site(const Json& json, const Config& config, std::span<const float>& noons) {
  const Site site{json.at("name"), json.at("latitude"), json.at("longitude"), json.at("elevation")};
  SiteProfile profile{
      site,
      read_settings(json),
      config.features.fit_sites
          ? SiteCalibration{{json.at("turbidity")},
                            {json.at("mean_index"), json.at("correlations"), json.at("hourly_quantiles")}}
          : usual_calibration(config),
      {},
      json.at("darkest_day")};
  profile.settings.fill_from({site.latitude, site.longitude, site.elevation});
  const Json weather = json.value("weather", Json::object());
  for (const auto& [name, entry] : weather.items()) {
    profile.weather_settings[name] = {
        read_settings(entry), parse_duration(entry.at("delay").get<std::string>()), entry.at("accumulated")};
  }
  for (const Json& span : json.at("trained")) {
    const Period period{read_time(span.at(0)), read_time(span.at(1))};
    require(period.from < period.until &&
                (profile.trained.empty() || profile.trained.back().until <= period.from),
            "a training period is");
    profile.trained.push_back(period);
  }
  const std::size_t days = json.at("noons");
  require(days <= noons.size() && !profile.trained.empty(), "a site's number of readings or periods is");
  profile.noons = {read_time(json.at("first_noon")),
                   {noons.begin(), noons.begin() + static_cast<std::ptrdiff_t>(days)}};
  noons = noons.subspan(days);
  const auto within = [](const auto& values, double low, double high) {
    return std::ranges::all_of(values, [&](double value) { return value >= low && value <= high; });
  };
  const Climate& climate = profile.calibration.climate;
  require(std::abs(site.latitude) <= 90 && std::abs(site.longitude) <= 360 && std::abs(site.elevation) <= 1e4,
          "a site is");
  require(within(profile.calibration.turbidity.monthly, 0, 100), "a turbidity is");
  require(climate.correlations.size() == config.leads + kDay / config.step &&
              within(climate.correlations, -2, 2) &&
              climate.hourly_quantiles.size() == kHoursOfDay * config.levels.size() &&
              within(climate.hourly_quantiles, 0, 1e3) && std::abs(climate.mean_index) < 1e3,
          "a reference forecast's constants are");
  return profile;
}

Model read_model(ArrayFile file) {
  const auto entry = [&](const char* key) { return parse_json(file.metadata[key], key); };
  Model model{Config(entry("config"), "config"), read_layout(entry("inputs")), {}, std::move(file.arrays)};
  const bool is_format_1 = file.metadata["format_version"] == "1";
  std::span<const float> noons = model.arrays[kNoonsArray].values;
  for (const Json& site : entry("sites")) {
    model.sites.push_back(read_site(is_format_1 ? upgrade_site(site) : site, model.config, noons));
  }
  model.arrays.erase(kNoonsArray);
  require(!model.sites.empty(), "the number of sites is");
  if (file.metadata.contains("pretrained_config")) {
    const Model& pretrained = *(model.pretrained = std::make_shared<Model>(
                                    Model{Config(entry("pretrained_config"), "pretrained_config"),
                                          read_layout(entry("pretrained_inputs")),
                                          {},
                                          take_under(model.arrays, kPretrained)}));
    std::erase_if(model.arrays, [](const auto& array) { return array.first.starts_with(kPretrained); });
    const dataset::FeatureOptions& features = pretrained.config.features;
    require(pretrained.config.step == kHour && model.config.step == kHour &&
                features.leads >= model.config.leads && pretrained.config.levels.size() > 1 &&
                features.mask_gaps && features.sun_target() && pretrained.layout.weather.empty(),
            "the pretrained model's config is");
  }
  load_forecaster(model);  // It checks the arrays.
  return model;
}

}  // namespace

std::string serialize(const Model& model) {
  const auto text = [](const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  Json sites = Json::array();
  Arrays arrays = model.arrays;
  Array& noons = arrays[kNoonsArray];
  for (const SiteProfile& site : model.sites) {
    sites.push_back(site_json(site, model.config));
    noons.values.insert(noons.values.end(), site.noons.values.begin(), site.noons.values.end());
  }
  noons.shape = {std::ssize(noons.values)};
  ArrayFile file{{{"written_by", fmt::format("heliocast {}", version())},
                  {"config", model.config.text},
                  {"inputs", text(layout_json(model.layout))},
                  {"sites", text(sites)}},
                 std::move(arrays)};
  if (model.pretrained != nullptr) {
    file.metadata["pretrained_config"] = model.pretrained->config.text;
    file.metadata["pretrained_inputs"] = text(layout_json(model.pretrained->layout));
    put_under(file.arrays, kPretrained, model.pretrained->arrays);
  }
  return encode(file);
}

Model deserialize(std::string_view bytes, std::string_view source) {
  ArrayFile file;
  try {
    file = decode(bytes);
  } catch (const InputError& error) {
    throw InputError("{}: {}", source, error.what());
  }
  const auto damaged = [&](const std::exception& error) {
    return InputError("{}: is damaged: {}; train it again", source, error.what());
  };
  try {
    return read_model(std::move(file));
  } catch (const InputError& error) {
    throw damaged(error);
  } catch (const Json::exception& error) {
    throw damaged(error);
  }
}

Model load_model(const std::filesystem::path& path) {
  return names_global(path) ? global_model()
                            : deserialize(read_bytes(path, kMaxArrayFileBytes), path.string());
}

}  // namespace heliocast::model
