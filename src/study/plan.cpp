#include "heliocast/study/plan.h"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/model/site_references.h"
#include "study/factors.h"

namespace heliocast::study {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostLeads = 48;
constexpr double kLeastTestShare = 0.15;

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
  if (config.leads < plan.leads.back()) {
    throw InputError("{}: the study scores lead {}, but 'leads' is {}; raise it", source, plan.leads.back(),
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
    if (std::max(pair.a, pair.b) >= plan.arms.size()) {
      continue;
    }
    const ArmPlan& a = plan.arms[pair.a];
    const ArmPlan& b = plan.arms[pair.b];
    if (!same_config(a.recipe.config, b.recipe.config) || a.recipe.training_days != b.recipe.training_days) {
      continue;
    }
    if (plan.format != StudyFormat::kFirst &&
        !same_config(make_recipe(written[pair.a].config, source).config,
                     make_recipe(written[pair.b].config, source).config)) {
      throw InputError(
          "{}: the options override what sets the arms '{}' and '{}' apart, so they would be the same model; "
          "leave that option out, or change the study",
          source, a.name, b.name);
    }
    spdlog::warn("{}: the arms '{}' and '{}' have the same config", source, a.name, b.name);
  }
}

/// `--score-leads`, or else the study's own `lead`. Empty if neither is given.
std::vector<std::size_t> asked_leads(const Json& study, const AblateOptions& options,
                                     const std::string& source) {
  std::set<std::size_t> leads(options.score_leads.begin(), options.score_leads.end());
  for (const Json& lead : leads.empty() ? study.value("lead", Json::array()) : Json::array()) {
    leads.insert(count_at({{"lead", lead}}, "lead", 1, kMaxLead, source));
  }
  if (leads.size() > kMostLeads) {
    throw InputError("{}: {} leads are more than the {} that a study scores at once; choose some of them",
                     source, leads.size(), kMostLeads);
  }
  return {leads.begin(), leads.end()};
}

std::string text_at(const Json& study, const char* key, const std::string& source) {
  const Json value = study.value(key, Json(""));
  if (!value.is_string()) {
    throw InputError("{}: '{}' must be a name in quotes", source, key);
  }
  return value;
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

Json read_study(const AblateOptions& options) {
  const std::string source = study_source(options);
  Json study = model::read_config(source);
  if (study.contains("model") || study.contains("network")) {
    throw InputError(
        R"({0}: is one model's config, and ablate takes a study, such as -c paper-ablation or a file with )"
        R"({{"base": "{0}", "arms": {{"plain": {{}}, "attention": {{"network.attention": true}}}}}})",
        source);
  }
  check_keys(study,
             {"base", "arms", "factors", "comparisons", "seeds", "lead", "pool_sites", "test_on", "by"},
             source + ", as a study");
  if (!options.sweep.empty()) {
    if (options.config.name.empty()) {
      study.erase("factors");  // The sweep is then the only question.
    }
    add_sweep(study, options.sweep);
  }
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

/// Tuning must not move a key that a comparison is about.
void keep_compared_keys(StudyPlan& plan) {
  for (const verify::ArmPair& pair : plan.pairs) {
    if (std::max(pair.a, pair.b) < plan.arms.size()) {
      Recipe& a = plan.arms[pair.a].recipe;
      Recipe& b = plan.arms[pair.b].recipe;
      const auto differs = [&](const SearchRange& range) {
        return setting(a.config, range.key) != setting(b.config, range.key);
      };
      std::erase_if(a.space, differs);
      std::erase_if(b.space, differs);
    }
  }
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

std::string study_name(const AblateOptions& options) {
  return options.config.name.empty() && !options.sweep.empty() ? "sweep"
                                                               : fs::path(study_source(options)).stem();
}

StudyPlan plan_study(const AblateOptions& options, StudyFormat format, const Json& stored) {
  const std::string source = study_source(options);
  const Json study = read_study(options);
  const Json base = overlay(Json::object(), study.value("base", Json::object()), source);
  const bool is_current = format != StudyFormat::kFirst;
  const Factors factors(study, base, source, format);
  const std::vector<Combination>& arms = factors.arms();
  const Json defaults = stored_defaults(stored, arms, options);
  const bool sets_leads =
      model::apply_options(Json::object(), options.config, options.data).contains("leads");
  std::vector<std::size_t> leads = asked_leads(study, options, source);
  const auto recipe = [&](const Json& written, const std::string& name) {
    Json config = model::merge_config(defaults, model::apply_options(written, options.config, options.data));
    also_remove(config, is_current ? removed_by(written) : Json::array());
    // An arm is its learners alone, unless it asks for more.
    config["prior"] = config.value("prior", Json("auto")) == "auto" ? "none" : config["prior"];
    config.emplace("adapt_bands", false);
    Recipe made = make_recipe(config, name);
    if (!options.score_leads.empty() && !sets_leads && made.config.leads < leads.back()) {
      made.config = with(made.config, {fmt::format("leads={}", leads.back())});
    }
    return made;
  };
  const model::Config base_config = recipe(base, source).config;
  if (leads.empty()) {
    leads = {sets_leads && is_current ? base_config.leads : 1};
  } else if (sets_leads && is_current && options.score_leads.empty() && leads.back() != base_config.leads) {
    spdlog::warn("{}: the models have {} leads, but the study's 'lead' says to score lead {}", source,
                 base_config.leads, fmt::join(leads, ", "));
  }
  const std::string test_on = text_at(study, "test_on", source);
  StudyPlan plan{.name = study_name(options),
                 .references = references_config(base_config, leads.back()),
                 .pairs = factors.pairs(study, options.forecasts.forecasters),
                 .sweeps = factors.sweeps(),
                 .seeds = options.seeds.value_or(count_at(study, "seeds", 5, kMaxSeeds, source)),
                 .leads = leads,
                 .pool_sites = pools_sites(study, source),
                 .test_on = options.test_on || test_on.empty() ? options.test_on : parse_test_on(test_on),
                 .grouped_by = lower_case(options.grouped_by.empty() ? text_at(study, "by", source)
                                                                     : options.grouped_by),
                 .format = format};
  std::ranges::for_each(options.forecasts.forecasters, model::refuse_reference_name, &io::NamedFiles::name);
  for (const Combination& combination : arms) {
    const std::string name = fmt::format("{}: arm '{}'", source, combination.name());
    ArmPlan arm{combination.name(), recipe(combination.config, name)};
    check_arm(arm, plan, name);
    plan.arms.push_back(std::move(arm));
  }
  check_arms_differ(plan, arms, source);
  if (is_current && options.trials > 0) {
    keep_compared_keys(plan);
  }
  if (options.test_files.empty() && !options.test_from) {
    split_off_test(plan);
  } else {
    plan.test_on = TestOn::kLast;
  }
  plan.pool_sites = plan.pool_sites || plan.test_on == TestOn::kNewSites;
  return plan;
}

}  // namespace heliocast::study
