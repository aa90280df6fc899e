#include "heliocast/study/plan.h"

#include <algorithm>

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"

namespace heliocast::study {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxArms = 200;
constexpr std::size_t kMaxLead = 10000;
constexpr double kLeastTestShare = 0.15;

/// One level of each factor.
struct Combination {
  Json config;
  std::vector<std::string> levels;
  Json removed = Json::array();  ///< The features that those levels remove.

  [[nodiscard]] std::string name() const { return fmt::to_string(fmt::join(levels, ", ")); }
};

/// Puts keys, a named config, or a list of those over `config`. A file is looked for beside the study first.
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

/// A config's `features.remove`, as a list.
Json removed_by(const Json& config) {
  const Json names = config.value(Json::json_pointer("/features/remove"), Json::array());
  return names.is_array() ? names : Json::array({names});
}

/// Lists of features to remove add up. If one replaced another, arms that are meant to differ would not.
void also_remove(Json& config, const Json& names) {
  Json all = removed_by(config);
  for (const Json& name : names) {
    if (std::find(all.begin(), all.end(), name) == all.end()) {
      all.push_back(name);
      config["features"]["remove"] = all;
    }
  }
}

std::vector<Combination> cross(const std::vector<Combination>& combinations, const Json& factor,
                               const std::string& source, StudyFormat format) {
  if (!factor.is_object() || factor.empty()) {
    throw InputError(R"({}: write 'arms', and each factor, as {{"NAME": {{KEYS}}, "NAME": {{KEYS}}}})",
                     source);
  }
  if (combinations.size() * factor.size() > kMaxArms) {
    throw InputError("{}: has more than the limit of {} arms; split the study", source, kMaxArms);
  }
  std::vector<Combination> crossed;
  for (const Combination& before : combinations) {
    for (const auto& [name, layers] : factor.items()) {
      Combination& next =
          crossed.emplace_back(overlay(before.config, layers, source), before.levels, before.removed);
      next.levels.push_back(name);
      if (format != StudyFormat::kFirst) {
        also_remove(next.config, before.removed);
        std::ranges::copy(removed_by(overlay(Json::object(), layers, source)),
                          std::back_inserter(next.removed));
      }
    }
  }
  return crossed;
}

/// `arms` is one more factor, after the others.
std::vector<Combination> combine(const Json& study, const Json& base, const std::string& source,
                                 StudyFormat format) {
  std::vector<Combination> combinations{{base, {}}};
  for (const Json& factor : study.value("factors", Json::object())) {
    combinations = cross(combinations, factor, source, format);
  }
  if (study.contains("arms") || combinations[0].levels.empty()) {
    combinations = cross(combinations, study.value("arms", Json()), source, format);
  }
  return combinations;
}

verify::ArmPair pair_of(const std::vector<Combination>& arms, std::size_t a, std::size_t b) {
  const auto [from, to] = std::ranges::mismatch(arms[a].levels, arms[b].levels);
  if (arms[a].levels.size() == 1 || from == arms[a].levels.end() ||
      !std::equal(from + 1, arms[a].levels.end(), to + 1)) {
    return {a, b};
  }
  Combination held{{}, arms[a].levels};
  held.levels.erase(held.levels.begin() + (from - arms[a].levels.begin()));
  return {a, b, {*from, *to, held.name()}};
}

/// Each level against its factor's first, with the other factors held.
std::vector<verify::ArmPair> usual_pairs(const std::vector<Combination>& arms) {
  std::vector<verify::ArmPair> pairs;
  for (std::size_t factor = 0; factor < arms[0].levels.size(); ++factor) {
    for (std::size_t b = 0; b < arms.size(); ++b) {
      std::vector<std::string> levels = arms[b].levels;
      levels[factor] = arms[0].levels[factor];
      if (const std::size_t a = std::ranges::find(arms, levels, &Combination::levels) - arms.begin();
          a != b) {
        pairs.push_back(pair_of(arms, a, b));
      }
    }
  }
  return pairs;
}

std::vector<verify::ArmPair> named_pairs(const Json& list, const std::vector<Combination>& arms,
                                         const std::string& source) {
  const auto index_of = [&](const Json& name) -> std::size_t {
    const auto arm = std::ranges::find_if(arms, [&](const Combination& one) { return name == one.name(); });
    if (arm == arms.end()) {
      throw InputError(R"({}: comparisons: no arm is named {}; the first is "{}")", source, name.dump(),
                       arms[0].name());
    }
    return arm - arms.begin();
  };
  std::vector<verify::ArmPair> pairs;
  for (const Json& pair : list) {
    if (!pair.is_array() || pair.size() != 2) {
      throw InputError(R"({}: write 'comparisons' as [["ARM A", "ARM B"], ...])", source);
    }
    pairs.push_back(pair_of(arms, index_of(pair[0]), index_of(pair[1])));
  }
  return pairs;
}

std::size_t count_at(const Json& study, const char* key, std::size_t usual, std::size_t most,
                     const std::string& source) {
  const Json value = study.value(key, Json(usual));
  if (!value.is_number_unsigned() || value < 1 || value > most) {
    throw InputError("{}: '{}' must be a whole number from 1 to {}", source, key, most);
  }
  return value;
}

bool pools_sites(const Json& study, const std::string& source) {
  const Json value = study.value("pool_sites", Json(false));
  if (!value.is_boolean()) {
    throw InputError("{}: 'pool_sites' must be true or false", source);
  }
  return value;
}

void check_arm(const ArmPlan& arm, const StudyPlan& plan, const std::string& source) {
  const model::Config& config = arm.recipe.config;
  if (config.step != plan.references.step || config.seed != plan.references.seed) {
    throw InputError("{}: arms share their step and seed, so set those in 'base'", source);
  }
  if (config.leads < plan.lead) {
    throw InputError("{}: the study scores lead {}, but 'leads' is {}; raise it", source, plan.lead,
                     config.leads);
  }
  for (const ArmPlan& other : plan.arms) {
    if (other.name == arm.name) {
      throw InputError("{}: two arms have that name; rename one", source);
    }
  }
}

/// Whether two configs are equal, whatever the order of their `features.remove`.
bool same_config(const model::Config& one, const model::Config& other) {
  return std::ranges::is_permutation(one.features.remove, other.features.remove) &&
         with(one, {"features.remove=[]"}).text == with(other, {"features.remove=[]"}).text;
}

/// Refuses command-line options that make two arms equal, which is likely a mistake. Arms that are equal in
/// the study's own config are allowed.
void check_arms_differ(const StudyPlan& plan, const std::vector<Combination>& written,
                       const std::string& source) {
  for (const verify::ArmPair& pair : plan.pairs) {
    const ArmPlan& a = plan.arms[pair.a];
    const ArmPlan& b = plan.arms[pair.b];
    if (!same_config(a.recipe.config, b.recipe.config)) {
      continue;
    }
    if (plan.format != StudyFormat::kFirst &&
        !same_config(make_recipe(written[pair.a].config, source).config,
                     make_recipe(written[pair.b].config, source).config)) {
      throw InputError(
          "{}: the options override what sets the arms '{}' and '{}' apart, so they would be the same model; "
          "leave that --set out, or change the study",
          source, a.name, b.name);
    }
    spdlog::warn("{}: the arms '{}' and '{}' have the same config", source, a.name, b.name);
  }
}

/// The study's own `lead`. Failing that, the last of the leads that the options ask for, or else the first.
std::size_t scored_lead(const Json& study, const model::Config& base, bool options_set_leads,
                        const std::string& source) {
  const std::size_t lead = count_at(study, "lead", options_set_leads ? base.leads : 1, kMaxLead, source);
  if (options_set_leads && lead != base.leads) {
    spdlog::warn("{}: the models have {} leads, but the study's 'lead' says to score lead {}", source,
                 base.leads, lead);
  }
  return lead;
}

/// The references' config. It needs no column but GHI, and has the best clear sky even where the arms do not.
model::Config references_config(const model::Config& base, std::size_t lead) {
  return with(
      base,
      {"model=cliper", fmt::format("leads={}", lead), "quantiles=[]", "physics=true",
       "features.clear_sky=ineichen",
       R"(features={"inputs": ["ghi"], "optional": [], "ahead": [], "context": [], "remove": [], "observed_columns": []})"});
}

std::string study_source(const AblateOptions& options) {
  return options.config.name.empty() ? "ablation" : options.config.name;
}

Json read_study(const std::string& source) {
  Json study = model::read_config(source);
  if (study.contains("model") || study.contains("network")) {
    throw InputError(
        R"({0}: is one model's config, and ablate takes a study, such as -c paper-ablation or a file with )"
        R"({{"base": "{0}", "arms": {{"plain": {{}}, "attention": {{"network.attention": true}}}}}})",
        source);
  }
  check_keys(study, {"base", "arms", "factors", "comparisons", "seeds", "lead", "pool_sites"},
             source + ", as a study");
  return study;
}

/// The defaults that a folder's runs were made under: the keys of its `stored` configs that the arms leave
/// unset.
Json stored_defaults(const Json& stored, std::span<const Combination> arms, const AblateOptions& options) {
  Json defaults = Json::object();
  for (const Combination& arm : arms) {
    if (!stored.contains(arm.name())) {
      continue;
    }
    Json unset = Json::parse(model::Config(stored[arm.name()], "manifest.json").text);
    const Json written =
        model::merge_config(Json(), model::apply_options(arm.config, options.config, options.data));
    for (const auto& [group, keys] : written.items()) {
      if (!keys.is_object() || !unset.value(group, Json()).is_object()) {
        unset.erase(group);
        continue;
      }
      for (const auto& key : keys.items()) {
        unset[group].erase(key.key());
      }
    }
    defaults = model::merge_config(defaults, unset);
  }
  return defaults;
}

/// Holds the same last share of the rows back from every arm.
void split_off_test(StudyPlan& plan) {
  plan.test_share = kLeastTestShare;
  for (const ArmPlan& arm : plan.arms) {
    plan.test_share = std::max(plan.test_share, arm.recipe.config.split.test);
  }
  const std::vector<std::string> split{fmt::format("split.test={}", plan.test_share)};
  plan.references = with(plan.references, split);
  for (ArmPlan& arm : plan.arms) {
    arm.recipe.config = with(arm.recipe.config, split);
  }
}

}  // namespace

std::string study_name(const AblateOptions& options) { return fs::path(study_source(options)).stem(); }

StudyPlan plan_study(const AblateOptions& options, StudyFormat format, const Json& stored) {
  const std::string source = study_source(options);
  const Json study = read_study(source);
  const Json base = overlay(Json::object(), study.value("base", Json::object()), source);
  const bool is_current = format != StudyFormat::kFirst;
  const std::vector<Combination> arms = combine(study, base, source, format);
  const Json defaults = stored_defaults(stored, arms, options);
  const auto recipe = [&](const Json& written, const std::string& name) {
    Json config = model::merge_config(defaults, model::apply_options(written, options.config, options.data));
    also_remove(config, is_current ? removed_by(written) : Json::array());
    // An arm is its learners alone, unless it asks for more.
    config["prior"] = config.value("prior", Json("auto")) == "auto" ? "none" : config["prior"];
    config.emplace("adapt_bands", false);
    return make_recipe(config, name);
  };
  const model::Config base_config = recipe(base, source).config;
  const bool sets_leads =
      model::apply_options(Json::object(), options.config, options.data).contains("leads");
  const std::size_t lead = scored_lead(study, base_config, sets_leads && is_current, source);
  StudyPlan plan{.name = study_name(options),
                 .references = references_config(base_config, lead),
                 .seeds = options.seeds.value_or(count_at(study, "seeds", 5, kMaxSeeds, source)),
                 .lead = lead,
                 .pool_sites = pools_sites(study, source),
                 .format = format};

  for (const Combination& combination : arms) {
    const std::string name = fmt::format("{}: arm '{}'", source, combination.name());
    ArmPlan arm{combination.name(), recipe(combination.config, name)};
    check_arm(arm, plan, name);
    plan.arms.push_back(std::move(arm));
  }
  plan.pairs =
      study.contains("comparisons") ? named_pairs(study["comparisons"], arms, source) : usual_pairs(arms);
  check_arms_differ(plan, arms, source);
  if (options.test_files.empty() && !options.test_from) {
    split_off_test(plan);
  }
  return plan;
}

}  // namespace heliocast::study
