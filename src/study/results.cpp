#include "study/results.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/core/version.h"
#include "heliocast/dataset/run_index.h"
#include "heliocast/model/site_references.h"
#include "heliocast/physics/sun.h"

namespace heliocast::study {
namespace {

std::vector<GroupRuns> load_runs(const StudyTasks& tasks) {
  std::vector<GroupRuns> groups(tasks.data().groups(tasks.plan().references).size(),
                                GroupRuns(tasks.plan().arms.size()));
  parallel_in_order(tasks.all().size(), [&](std::size_t index) {
    const Task& task = tasks.all()[index];
    std::vector<StoredRun> runs;
    for (const RunPlan& run : tasks.runs(task)) {
      runs.push_back({run, tasks.load(run, task)});
    }
    return [&to = groups[task.group][task.arm], runs = std::move(runs)]() mutable {
      std::ranges::move(runs, std::back_inserter(to));
    };
  });
  return groups;
}

/// The arms without their scores, and after them the forecasters from outside. A run's time is the sum over
/// the groups.
std::vector<verify::Arm> describe_arms(const StudyTasks& tasks, std::span<const GroupRuns> groups) {
  const StudyPlan& plan = tasks.plan();
  std::vector<verify::Arm> arms;
  for (std::size_t index = 0; index < plan.arms.size(); ++index) {
    const std::vector<StoredRun>& first = groups[0][index];
    verify::Arm arm{
        .name = plan.arms[index].name, .parameters = first[0].record.parameters, .attention_distance = 0};
    for (std::size_t seed = 0; seed < plan.seeds; ++seed) {
      verify::SeedRun run{
          .seed = groups.size() > 1 ? plan.references.seed + seed : first[seed].plan.config.seed,
          .curve = first[seed].record.curve};
      for (const GroupRuns& group : groups) {
        run.seconds += group[index][seed].record.seconds;
        run.models.push_back(group[index][seed].plan.record + ".model");
        arm.attention_distance +=
            group[index][seed].record.attention_distance / static_cast<double>(plan.seeds * groups.size());
      }
      arm.seconds += run.seconds / static_cast<double>(plan.seeds);
      arm.runs.push_back(std::move(run));
    }
    arms.push_back(std::move(arm));
  }
  for (const io::NamedFiles& outside : tasks.options().forecasts.forecasters) {
    arms.push_back(
        {.name = outside.name, .runs = std::vector<verify::SeedRun>(plan.seeds), .is_outside = true});
  }
  return arms;
}

/// The references' names: the usual ones, and then the raw run of each weather model that any site has.
std::vector<std::string> reference_names(const StudyTasks& tasks) {
  std::set<std::string> raw_runs;
  for (const SiteGroup& group : tasks.data().groups(tasks.plan().references)) {
    for (const TestData& test : group.tests) {
      for (const auto& runs : test.series.weather | std::views::filter(&WeatherRuns::has_ghi)) {
        raw_runs.insert(dataset::raw_run(*runs, test.span, {}, 0).name);
      }
    }
  }
  std::vector<std::string> names(model::kReferenceNames.begin(), model::kReferenceNames.end());
  names.insert(names.end(), raw_runs.begin(), raw_runs.end());
  return names;
}

/// A reference's forecasts. A study scores everything on the same rows, so CLIPER fills a raw run's gaps.
ForecastSet without_gaps(const ForecastBlock& block, const std::string& name) {
  ForecastSet set = *std::ranges::find(block.forecasts, verify::kSkillReference, &ForecastSet::name);
  if (const auto own = std::ranges::find(block.forecasts, name, &ForecastSet::name);
      own != block.forecasts.end()) {
    std::ranges::transform(own->values, set.values, set.values.begin(),
                           [](float value, float cliper) { return std::isnan(value) ? cliper : value; });
  }
  return set;
}

/// For each lead and site, the references' forecasts and then the clear sky.
RunRecord forecast_references(const StudyPlan& plan, const SiteGroup& group,
                              std::span<const std::string> names) {
  RunRecord record{.version = std::string(version())};
  const std::size_t leads = plan.leads.back();
  for (const TestData& test : group.tests) {
    const TimeSeries& series = test.joined ? *test.joined : test.series;
    const Grid& grid = series.grid;
    ForecastBlock block{series.site, {grid.start, grid.step, grid.size + leads}};
    for (const Period period : test.periods) {
      const std::size_t next = block.issues.empty() ? 0 : block.issues.back() + 1;
      for (std::size_t row = std::max(grid.rows_before(period.from), next + leads) - leads;
           row < grid.rows_before(period.until); ++row) {
        if (test.schedule.has_issue(grid.time(row + 1), grid.step)) {
          block.issues.push_back(row);
        }
      }
    }
    model::SiteReferences(series, {test.span.start, test.span.end()}, leads, {}).add_to(block);
    const std::span sky =
        std::span(block.clear_sky).subspan(grid.rows_before(test.span.start), test.span.size);
    for (const std::size_t lead : plan.leads) {
      for (const std::string& name : names) {
        test.put_by_row(block, without_gaps(block, name), lead,
                        record.forecasts[lead].emplace_back(test.rows.size(), kMissing));
      }
      std::ranges::transform(test.rows, std::back_inserter(record.forecasts[lead].emplace_back()),
                             [&](std::size_t row) { return sky[row]; });
    }
  }
  return record;
}

/// The folder keeps the references, so that runs from an earlier version are collected with those that they
/// had.
StoredRun references_of(const StudyTasks& tasks, const SiteGroup& group, std::span<const std::string> names) {
  const StudyFolder& folder = tasks.folder();
  const StudyPlan& plan = tasks.plan();
  const RunPlan run{plan.references,
                    "references/" + folder.record_name(plan.references, group.training, train::Device::kCpu,
                                                       group.test_hash)};
  if (folder.is_of_this_program() || !folder.has(run.record) ||
      !std::ranges::equal(folder.load(run.record, plan.leads.back()).forecasts | std::views::keys,
                          plan.leads)) {
    folder.save(run.record, run.config, forecast_references(plan, group, names));
  }
  return {run, folder.load(run.record, plan.leads.back())};
}

/// Moves a run's next list of forecasts at a lead out of it.
std::vector<float> take_next(StoredRun& run, std::size_t lead, const TestData& test) {
  std::vector<std::vector<float>>& lists = run.record.forecasts[lead];
  if (lists.empty() || lists[0].size() != test.rows.size()) {
    throw InputError("{}.json: has the wrong number of forecasts; delete it, and run the study again",
                     run.plan.record);
  }
  std::vector<float> values = std::move(lists[0]);
  lists.erase(lists.begin());
  return values;
}

/// A group's next site at one lead, with the forecasts moved out of `runs` and `references`.
ForecastBlock gather(const TestData& test, std::size_t lead, GroupRuns& runs, StoredRun& references,
                     std::span<const std::string> names) {
  // The grid starts early enough to hold the issue of the first scored row.
  const Grid& span = test.span;
  ForecastBlock site{.site = test.series.site,
                     .grid = {span.start - lead * span.step, span.step, span.size + lead},
                     .issues = test.rows};
  site.zenith = physics::sun_geometry(site.site, site.grid).zenith;
  const auto add = [&](std::string name, std::vector<float> values) {
    site.forecasts.push_back(
        {.name = std::move(name), .leads = 1, .values = std::move(values), .first_lead = lead});
  };
  for (StoredRun& run : runs | std::views::join) {
    add("run", take_next(run, lead, test));
  }
  for (const std::vector<float>& values : test.outside.contains(lead)
                                              ? std::span(test.outside.at(lead))
                                              : std::span<const std::vector<float>>{}) {
    for (std::size_t seed = 0; seed < runs[0].size(); ++seed) {
      add("outside", values);
    }
  }
  for (const std::string& name : names) {
    add(name, take_next(references, lead, test));
  }
  const std::vector<float> sky = take_next(references, lead, test);
  site.observed.assign(site.grid.size, kMissing);
  site.clear_sky.assign(site.grid.size, 0);
  for (std::size_t index = 0; index < test.rows.size(); ++index) {
    const std::size_t row = test.rows[index];
    site.observed[row + lead] = test.series.observed().truth(test.series.grid.rows_before(span.time(row)));
    site.clear_sky[row + lead] = sky[index];
  }
  return site;
}

/// Arms whose configs differ may still be one model, as when the data lacks the features that set them apart.
void note_equal_arms(verify::Study& study, const StudyPlan& plan, std::span<const ForecastBlock> sites) {
  const std::vector<verify::Arm>& arms = study.leads[0].overall.arms;
  const auto same = [](float one, float other) {
    return one == other || (std::isnan(one) && std::isnan(other));
  };
  for (const verify::ArmPair& pair : plan.pairs) {
    if (std::ranges::all_of(sites, [&](const ForecastBlock& site) {
          const auto runs = [&](std::size_t arm) {
            return std::span(site.forecasts).subspan(arm * plan.seeds, plan.seeds);
          };
          return std::ranges::equal(runs(pair.a), runs(pair.b),
                                    [&](const ForecastSet& a, const ForecastSet& b) {
                                      return std::ranges::equal(a.values, b.values, same);
                                    });
        })) {
      study.notes.push_back(fmt::format(
          R"("{}" and "{}" gave the same forecasts, so their comparison tests nothing on this data.)",
          arms[pair.a].name, arms[pair.b].name));
    }
  }
}

/// Leaves each block with the first run of the best trained arm, and the references.
void keep_best_arm(std::span<ForecastBlock> sites, std::span<const verify::Arm> arms, const StudyPlan& plan) {
  const std::size_t best =
      std::ranges::min_element(arms.first(plan.arms.size()), {},
                               [](const verify::Arm& arm) { return std::fmin(arm.rmse.mean, INFINITY); }) -
      arms.begin();
  for (ForecastBlock& site : sites) {
    std::swap(site.forecasts[0], site.forecasts[best * plan.seeds]);
    site.forecasts[0].name = arms[best].name;
    site.forecasts.erase(site.forecasts.begin() + 1,
                         site.forecasts.begin() + static_cast<std::ptrdiff_t>(arms.size() * plan.seeds));
  }
}

/// A lone site is named after its first file, which may say only a year.
std::string place_of(std::span<const ForecastBlock> sites) {
  if (sites.size() > 1) {
    return fmt::format("{} sites", sites.size());
  }
  const Site& site = sites[0].site;
  const std::string coordinates =
      fmt::format("{:.2f}°{} {:.2f}°{}", std::abs(site.latitude), site.latitude < 0 ? 'S' : 'N',
                  std::abs(site.longitude), site.longitude < 0 ? 'W' : 'E');
  return site.name.find_first_not_of("0123456789-_. ") == std::string::npos
             ? coordinates
             : fmt::format("{} ({})", site.name, coordinates);
}

}  // namespace

Results score_study(const StudyTasks& tasks) {
  const StudyPlan& plan = tasks.plan();
  const std::vector<SiteGroup>& groups = tasks.data().groups(plan.references);
  const std::vector<std::string> names = reference_names(tasks);
  const Schedule& schedule = tasks.options().data.schedule;
  std::vector<GroupRuns> runs = load_runs(tasks);
  std::vector<StoredRun> references;
  parallel_in_order(groups.size(), [&](std::size_t group) {
    return [&, made = references_of(tasks, groups[group], names)]() mutable {
      references.push_back(std::move(made));
    };
  });
  Results results{{.name = plan.name,
                   .step = plan.references.step,
                   .tuning_trials = tasks.options().trials,
                   .spans_leads = schedule.daily && schedule.day,
                   .sweeps = plan.sweeps}};
  verify::Study& study = results.study;
  for (const std::size_t lead : plan.leads) {
    verify::LeadFindings& found = study.leads.emplace_back(lead);
    verify::SiteTraits traits{plan.pool_sites, plan.grouped_by};
    std::vector<ForecastBlock> sites;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      for (const TestData& test : groups[group].tests) {
        sites.push_back(gather(test, lead, runs[group], references[group], names));
        traits.groups.insert(traits.groups.end(), plan.grouped_by.empty() ? 0 : 1, test.group);
        found.sites.push_back(
            verify::find(std::span(sites).last(1), describe_arms(tasks, {&runs[group], 1}), plan.pairs));
        if (found.sites.back().n_all == 0) {
          throw InputError(
              "{}: no test row has both an observation and every arm's forecast; give more test data",
              test.series.site.name);
        }
      }
    }
    found.overall = verify::find(sites, describe_arms(tasks, runs), plan.pairs, &traits);
    found.sites.resize(sites.size() > 1 ? sites.size() : 0);
    if (lead == plan.leads[0]) {
      study.place = place_of(sites);
      note_equal_arms(study, plan, sites);
      keep_best_arm(sites, found.overall.arms, plan);
      results.charted = std::move(sites);
    }
  }
  if (names.size() > model::kReferenceNames.size()) {
    study.notes.emplace_back("Where a weather model has no run, its raw reference takes CLIPER's forecast.");
  }
  add_notes(results, tasks, runs);
  return results;
}

}  // namespace heliocast::study
