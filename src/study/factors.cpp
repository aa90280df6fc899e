#include "study/factors.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include <fmt/ranges.h>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"

namespace heliocast::study {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxArms = 200;

/// The number that a level such as `12` or `window 12` stands for.
std::optional<double> number_of(std::string_view level, const std::string& factor) {
  level = trim(level.substr(level.starts_with(factor) ? factor.size() : 0));
  double value = 0;
  const auto [end, error] = std::from_chars(level.data(), level.data() + level.size(), value);
  return error == std::errc{} && end == level.data() + level.size() && std::isfinite(value)
             ? std::optional(value)
             : std::nullopt;
}

}  // namespace

std::string Combination::name() const { return fmt::to_string(fmt::join(levels, ", ")); }

Json overlay(Json config, const Json& layers, const fs::path& source) {
  for (const Json& layer : layers.is_array() ? layers : Json::array({layers})) {
    if (layer.is_string()) {
      const fs::path beside = source.parent_path() / layer.get<std::string>();
      config = model::merge_config(
          config,
          model::read_config(fs::is_regular_file(beside) ? beside.string() : layer.get<std::string>()));
    } else if (layer.is_object()) {
      config = model::merge_config(config, layer);
    } else {
      throw InputError(
          "{}: {:.40} cannot be a base or an arm; write an object of config keys, or a config's name",
          source.string(), layer.dump());
    }
  }
  return config;
}

Json removed_by(const Json& config) {
  const Json names = config.value(Json::json_pointer("/features/remove"), Json::array());
  return names.is_array() ? names : Json::array({names});
}

void also_remove(Json& config, const Json& names) {
  Json all = removed_by(config);
  for (const Json& name : names) {
    if (std::find(all.begin(), all.end(), name) == all.end()) {
      all.push_back(name);
      config["features"]["remove"] = all;
    }
  }
}

void add_sweep(Json& study, const std::string& sweep) {
  const std::size_t equals = sweep.find('=');
  const std::string key = lower_case(trim(sweep.substr(0, equals)));
  const std::string name = key.substr(key.rfind('.') + 1);
  Json levels = Json::object();
  for (const auto part : std::views::split(std::string_view(sweep).substr(equals + 1), ',')) {
    const std::string value(trim({part.begin(), part.end()}));
    if (equals != std::string::npos && number_of(value, "")) {
      model::set_key(levels[fmt::format("{} {}", name, value)], fmt::format("{}={}", key, value));
    } else {
      levels.clear();
      break;
    }
  }
  if (levels.size() < 2) {
    throw InputError("--sweep {}: write a key and two or more numbers, such as features.window=6,12,24",
                     sweep);
  }
  if (!study.value("factors", Json::object()).is_object() || study.contains("comparisons")) {
    throw InputError(
        "--sweep: this study lists its own comparisons; add the sweep to its 'factors', or choose another "
        "study");
  }
  study["factors"][name] = levels;
}

Factors::Factors(const Json& study, const Json& base, std::string source, StudyFormat format)
    : source_(std::move(source)), arms_{{base, {}}} {
  const Json factors = study.value("factors", Json::object());
  for (const auto& [name, factor] : factors.items()) {
    cross(name, factor, format);
  }
  if (study.contains("arms") || names_.empty()) {
    cross("", study.value("arms", Json()), format);
  }
}

void Factors::cross(const std::string& name, const Json& factor, StudyFormat format) {
  if (!factor.is_object() || factor.empty()) {
    throw InputError(R"({}: write 'arms', and each factor, as {{"NAME": {{KEYS}}, "NAME": {{KEYS}}}})",
                     source_);
  }
  if (arms_.size() * factor.size() > kMaxArms) {
    throw InputError("{}: has more than the limit of {} arms; split the study", source_, kMaxArms);
  }
  names_.push_back(name);
  levels_.emplace_back();
  for (const auto& level : factor.items()) {
    levels_.back().push_back(level.key());
  }
  for (const Combination& before : std::exchange(arms_, {})) {
    for (const auto& [level, layers] : factor.items()) {
      Combination& next =
          arms_.emplace_back(overlay(before.config, layers, source_), before.levels, before.removed);
      next.levels.push_back(level);
      if (format != StudyFormat::kFirst) {
        also_remove(next.config, before.removed);
        std::ranges::copy(removed_by(overlay(Json::object(), layers, source_)),
                          std::back_inserter(next.removed));
      }
    }
  }
}

std::size_t Factors::with_level(std::size_t arm, std::size_t factor, const std::string& level) const {
  std::vector<std::string> levels = arms_[arm].levels;
  levels[factor] = level;
  return std::ranges::find(arms_, levels, &Combination::levels) - arms_.begin();
}

std::string Factors::named_level(std::size_t arm, std::size_t factor) const {
  const std::string& level = arms_[arm].levels[factor];
  return lower_case(level).find(lower_case(names_[factor])) == std::string::npos
             ? names_[factor] + ' ' + level
             : level;
}

std::string Factors::other_levels(std::size_t arm, std::size_t factor) const {
  std::vector<std::string> others;
  for (std::size_t other = 0; other < names_.size(); ++other) {
    if (other != factor) {
      others.push_back(named_level(arm, other));
    }
  }
  return fmt::to_string(fmt::join(others, ", "));
}

verify::ArmPair Factors::pair_of(std::size_t a, std::size_t b) const {
  for (std::size_t factor = 0; std::max(a, b) < arms_.size() && a != b && factor < names_.size(); ++factor) {
    if (with_level(a, factor, arms_[b].levels[factor]) == b) {
      return {a, b, {arms_[a].levels[factor], named_level(b, factor), other_levels(a, factor)}};
    }
  }
  return {a, b};
}

std::vector<verify::ArmPair> Factors::pairs(const Json& study,
                                            std::span<const io::NamedFiles> outside) const {
  std::vector<std::string> names(arms_.size());
  std::ranges::transform(arms_, names.begin(), &Combination::name);
  for (const io::NamedFiles& forecaster : outside) {
    if (std::ranges::count(names, forecaster.name) > 0) {
      throw InputError("--forecast {}=...: an arm has that name; choose another", forecaster.name);
    }
    names.push_back(forecaster.name);
  }
  const auto index_of = [&](const Json& name) -> std::size_t {
    const auto found = std::ranges::find_if(names, [&](const std::string& one) { return name == one; });
    if (found == names.end()) {
      throw InputError(R"({}: comparisons: no arm is named {}; the first is "{}")", source_, name.dump(),
                       names[0]);
    }
    return found - names.begin();
  };
  std::vector<verify::ArmPair> pairs;
  for (const Json& pair : study.value("comparisons", Json::array())) {
    if (!pair.is_array() || pair.size() != 2) {
      throw InputError(R"({}: write 'comparisons' as [["ARM A", "ARM B"], ...])", source_);
    }
    pairs.push_back(pair_of(index_of(pair[0]), index_of(pair[1])));
  }
  for (std::size_t factor = 0; !study.contains("comparisons") && factor < names_.size(); ++factor) {
    for (std::size_t b = 0; b < arms_.size(); ++b) {
      if (const std::size_t a = with_level(b, factor, levels_[factor][0]); a != b) {
        pairs.push_back(pair_of(a, b));
      }
    }
  }
  for (std::size_t b = arms_.size(); b < names.size(); ++b) {
    const bool is_named =
        std::ranges::any_of(pairs, [&](const verify::ArmPair& pair) { return pair.a == b || pair.b == b; });
    for (std::size_t a = 0; !is_named && a < arms_.size(); ++a) {
      pairs.push_back({a, b});
    }
  }
  return pairs;
}

std::vector<verify::Sweep> Factors::sweeps() const {
  std::vector<verify::Sweep> sweeps;
  for (std::size_t factor = 0; factor < names_.size(); ++factor) {
    const auto number = [&](const std::string& level) { return number_of(level, names_[factor]); };
    std::vector<std::string> levels = levels_[factor];
    if (levels.size() < 2 || !std::ranges::all_of(levels, &std::optional<double>::has_value, number)) {
      continue;
    }
    std::ranges::stable_sort(levels, {}, number);
    verify::Sweep& sweep = sweeps.emplace_back(names_[factor].empty() ? "arm" : names_[factor]);
    for (const std::string& level : levels) {
      sweep.values.push_back(number(level).value_or(0));
    }
    for (std::size_t arm = 0; arm < arms_.size(); ++arm) {
      if (arms_[arm].levels[factor] == levels[0]) {
        verify::Sweep::Line& line = sweep.lines.emplace_back(other_levels(arm, factor));
        std::ranges::transform(levels, std::back_inserter(line.arms),
                               [&](const std::string& level) { return with_level(arm, factor, level); });
      }
    }
  }
  return sweeps;
}

}  // namespace heliocast::study
