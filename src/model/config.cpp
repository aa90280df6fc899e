// Checks a config's keys and turns them into the modules' options.

#include "heliocast/model/config.h"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/dataset/catalogue.h"
#include "model/keys.h"

namespace heliocast::model {
namespace {

constexpr std::size_t kMaxRows = 2016;  // In a window or a horizon: a week of five-minute steps.
constexpr std::size_t kMaxListLength = 200;
constexpr int kMaxWidth = 2048;

void refuse_unknown_keys(const Json& config, const Json& known, const std::string& prefix) {
  for (const auto& [key, value] : config.items()) {
    if (!known.contains(key)) {
      std::vector<std::string> keys;
      for (const auto& item : known.items()) {
        keys.push_back(item.key());
      }
      throw InputError("unknown key '{}{}'; the keys here are {}{}", prefix, key, fmt::join(keys, ", "),
                       key == "arms" || key == "base" ? ". A study is for `heliocast ablate`" : "");
    }
    if (known[key].is_object() != value.is_object()) {
      throw InputError("'{}{}' {}", prefix, key,
                       value.is_object() ? "has no keys of its own" : "must be an object of keys");
    }
    if (value.is_object()) {
      refuse_unknown_keys(value, known[key], prefix + key + ".");
    }
  }
}

/// One key's value, read as a type.
class Key {
 public:
  Key(const Json& config, std::string name) : name_(std::move(name)) {
    const std::size_t dot = name_.find('.');
    value_ = dot == std::string::npos ? config.at(name_)
                                      : config.at(name_.substr(0, dot)).at(name_.substr(dot + 1));
    if (value_.is_string() && Json::accept(text()) && parse_json(text(), name_).is_number()) {
      value_ = parse_json(text(), name_);  // A number in quotes.
    }
  }

  [[nodiscard]] bool is_number() const { return value_.is_number(); }

  template <typename T>
  [[nodiscard]] T number(T low, T high) const {
    const double value = value_.is_number() ? value_.get<double>() : NAN;
    const bool whole = std::is_integral_v<T>;
    require(value >= low && value <= high && (!whole || value == std::floor(value)),
            fmt::format("a {}number from {} to {}", whole ? "whole " : "", low, high));
    return static_cast<T>(value);
  }

  [[nodiscard]] bool flag() const { return choice<int>({"false", "true"}) == 1; }

  template <typename T>
  [[nodiscard]] T choice(const std::vector<std::string_view>& names) const {
    const auto found = std::ranges::find(names, lower_case(trim(text())));
    require(found != names.end(), fmt::format("one of {}", fmt::join(names, ", ")));
    return static_cast<T>(found - names.begin());
  }

  [[nodiscard]] Seconds duration() const {
    try {
      return parse_duration(text());
    } catch (const InputError& error) {
      throw InputError("{}: {}", name_, error.what());
    }
  }

  /// One name stands for a list of one.
  [[nodiscard]] std::vector<std::string> names() const {
    require(value_.size() <= kMaxListLength && std::ranges::all_of(value_, &Json::is_string),
            R"(a list of names, such as ["dni"])");
    return {value_.begin(), value_.end()};
  }

  [[nodiscard]] std::vector<double> levels() const {
    const auto valid = [](const Json& level) {
      return level.is_number() && level >= 0.001 && level <= 0.999;
    };
    require(value_.size() <= kMaxListLength && std::ranges::all_of(value_, valid),
            "a list of levels from 0.001 to 0.999, such as [0.1, 0.5, 0.9]");
    std::vector<double> levels(value_.begin(), value_.end());
    std::ranges::sort(levels);
    require(std::ranges::adjacent_find(levels) == levels.end(), "a list of different levels");
    return levels;
  }

  void require(bool holds, std::string_view wanted) const {
    if (!holds) {
      throw InputError("{} must be {}, not {:.60}", name_, wanted, text());
    }
  }

 private:
  [[nodiscard]] std::string text() const {
    return value_.is_string() ? value_.get<std::string>()
                              : value_.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  std::string name_;
  Json value_;
};

void read_timing(Config& config, const Json& json) {
  const Key step(json, "step");
  config.step = step.duration();
  step.require(config.step >= Seconds{60} && config.step <= kHour && kDay % config.step == Seconds{0},
               "from 1min to 1h, and divide a day");
  const Key leads(json, "leads");
  config.leads = leads.is_number() ? leads.number<std::size_t>(1, kMaxRows) : leads.duration() / config.step;
  leads.require(config.leads >= 1 && config.leads <= kMaxRows, fmt::format("from 1 to {} steps", kMaxRows));
}

void read_learners(Config& config, const Json& json) {
  std::vector<std::string_view> kinds{"blend", "network", "ensemble", "trees", "linear"};
  kinds.insert(kinds.end(), kReferenceNames.begin(), kReferenceNames.end());
  const auto index = Key(json, "model").choice<std::size_t>(kinds);
  const std::string_view kind = kinds[index];
  const int networks = Key(json, "networks").number(1, 32);
  config.networks = kind == "blend" || kind == "ensemble" ? networks : static_cast<int>(kind == "network");
  config.with_trees = kind == "blend" || kind == "trees";
  config.with_linear = kind == "linear";
  if (const std::size_t learners = kinds.size() - kReferenceNames.size(); index >= learners) {
    config.reference = static_cast<Reference>(index - learners);
  }
}

dataset::FeatureOptions read_features(const Json& json, std::size_t leads) {
  const auto key = [&](const std::string& name) { return Key(json, "features." + name); };
  dataset::FeatureOptions options{
      .leads = leads,
      .physics = Key(json, "physics").flag(),
      .window = key("window").number<std::size_t>(1, kMaxRows),
      .max_gap = key("max_gap").duration(),
      .clear_sky = key("clear_sky").choice<dataset::ClearSkyModel>({"ineichen", "paper"}),
      .target = key("target").choice<dataset::TargetScale>({"clear_sky_index", "ghi"}),
      .logarithms = key("logarithms").flag(),
      .night_mask = key("night_mask").flag(),
      .from_last_value = key("from_last_value").flag(),
      .inputs = key("inputs").names(),
      .optional = key("optional").names(),
      .ahead = key("ahead").names(),
      .context = key("context").names(),
      .known_columns = key("known_columns").names(),
      .remove = key("remove").names(),
      .observed_columns = key("observed_columns").names(),
      .mask_gaps = key("mask_gaps").flag(),
      .weather_runs = key("weather_runs").flag(),
      .fit_sites = key("fit_sites").flag()};
  key("max_gap").require(options.max_gap <= 12 * kHour, "at most 12h");
  dataset::select_features(options);  // Checks the names.
  return options;
}

NetworkOptions read_network(const Json& json, std::size_t window) {
  const auto key = [&](const std::string& name) { return Key(json, "network." + name); };
  const NetworkOptions options{
      .architecture = key("architecture").choice<Architecture>({"bilstm", "transformer"}),
      .filters = key("filters").number(0, kMaxWidth),
      .kernel = key("kernel").number(1, 25),
      .units = key("units").number(1, kMaxWidth),
      .dense = key("dense").number(1, kMaxWidth),
      .dense_layers = key("dense_layers").number(1, 8),
      .dropout = static_cast<float>(key("dropout").number(0.0, 0.95)),
      .attention = key("attention").flag(),
      .heads = key("heads").number(1, 64),
      .pooling = key("pooling").choice<Pooling>({"mean", "last"}),
      .residual = key("residual").flag(),
      .blocks = key("blocks").number(1, 12),
      .float32 = key("precision").choice<bool>({"auto", "fp32"}),
      .run_units = key("run_units").number(0, kMaxWidth),
      .recent_rows =
          std::min(key("recent_rows").number<std::int64_t>(0, 24), static_cast<std::int64_t>(window))};
  const bool transformer = options.architecture == Architecture::kTransformer;
  const std::int64_t width = transformer ? options.units : 2 * options.units;
  key("heads").require(width % options.heads == 0 || !(transformer || options.attention),
                       fmt::format("a divisor of the attention layer's width, {}", width));
  return options;
}

TrainingOptions read_training(const Json& json) {
  const auto key = [&](const std::string& name) { return Key(json, "training." + name); };
  return {.epochs = key("epochs").number(1, 100000),
          .patience = key("patience").number(1, 100000),
          .batch = key("batch").number(1, 16384),
          .learning_rate = key("learning_rate").number(1e-8, 1e30),
          .schedule = key("schedule").choice<RateSchedule>({"constant", "one_cycle"}),
          .l2 = key("l2").number(0.0, 1.0),
          .weight_decay = key("weight_decay").number(0.0, 100.0),
          .first_lead_weight = static_cast<float>(key("first_lead_weight").number(0.01, 1e4)),
          .epochs_a_pass = key("epochs_a_pass").number(1, 1000),
          .quantile_weight = static_cast<float>(key("quantile_weight").number(1e-4, 100.0))};
}

Prior read_prior(const Config& config, const Json& json) {
  const Key key(json, "prior");
  const bool global_fits = config.step == kHour && config.leads <= kGlobalLeads;
  if (const int choice = key.choice<int>({"none", "cliper", "global", "auto"}); choice < 3) {
    key.require(static_cast<Prior>(choice) != Prior::kGlobal || global_fits,
                fmt::format("auto, cliper or none, unless the step is 1h and the leads are at most {}",
                            kGlobalLeads));
    return config.reference ? Prior::kNone : static_cast<Prior>(choice);
  }
  if (config.reference || !config.features.physics) {
    return Prior::kNone;
  }
  return global_fits && config.networks > 0 && config.with_trees ? Prior::kGlobal : Prior::kCliper;
}

void read_all(Config& config, const Json& json) {
  read_timing(config, json);
  read_learners(config, json);
  config.seed = Key(json, "seed").number<std::uint64_t>(0, std::uint64_t{1} << 53);
  config.levels = Key(json, "quantiles").levels();
  config.features = read_features(json, config.leads);
  config.prior = read_prior(config, json);
  config.adapt_bands = Key(json, "adapt_bands").flag() && config.levels.size() > 1 && !config.reference;
  config.split = {Key(json, "split.validation").number(0.01, 0.5), Key(json, "split.test").number(0.0, 0.9),
                  Key(json, "split.blocks").flag()};
  Key(json, "split.test")
      .require(config.split.validation + config.split.test < 0.99, "small enough to leave rows to train on");
  config.network = read_network(json, config.features.window);
  config.training = read_training(json);
  config.sensor_dropout = Key(json, "training.sensor_dropout").number(0.0, 1.0);
  config.disguise_sites = Key(json, "training.disguise_sites").flag();
  config.trees = {Key(json, "trees.rounds").number(1, 10000), Key(json, "trees.leaves").number(2, 64),
                  Key(json, "trees.min_examples").number(1, 100000),
                  Key(json, "trees.learning_rate").number(1e-4, 1.0)};
}

}  // namespace

Config::Config(const Json& overrides, std::string_view source) {
  try {
    const Json defaults = default_config();
    const Json json = complete_config(overrides, defaults, added_keys());
    refuse_unknown_keys(json, defaults, "");
    read_all(*this, json);
    text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
    identity = without_unused_keys(json, added_keys()).dump(-1, ' ', false, Json::error_handler_t::replace);
  } catch (const InputError& error) {
    throw InputError("{}: {}", source, error.what());
  }
}

io::ReadOptions Config::read_options() const {
  return {
      .step = step, .extra_columns = features.known_columns, .observed_columns = features.observed_columns};
}

}  // namespace heliocast::model
