#include "heliocast/study/data.h"

#include <spdlog/spdlog.h>
#include <algorithm>
#include <cmath>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/train/train.h"

namespace heliocast::study {
namespace {

/// The test rows with GHI that fall in a training row with GHI.
std::size_t shared_rows(const TimeSeries& training, Period period, const TimeSeries& test) {
  if (!same_place(training.site, test.site)) {
    return 0;
  }
  std::size_t count = 0;
  for (std::size_t row = training.grid.rows_before(period.from);
       row < training.grid.rows_before(period.until); ++row) {
    const Time middle = training.grid.middle(row);
    if (Period{test.grid.start, test.grid.end()}.contains(middle) &&
        std::isfinite(training.observed().truth(row)) &&
        std::isfinite(test.observed().truth(test.grid.rows_in(middle - test.grid.start)))) {
      ++count;
    }
  }
  return count;
}

TestData test_rows(const TimeSeries& series, Period period) {
  const std::size_t first = series.grid.rows_before(period.from);
  const std::size_t end = series.grid.rows_before(period.until);
  if (first >= end) {
    throw InputError("{}: has no rows to test on, as its data ends at {}; check --test-from and --until",
                     series.site.name, format_time(series.grid.end()));
  }
  return {series, {series.grid.time(first), series.grid.step, end - first}};
}

Period training_period(const AblateOptions& options) {
  return {options.data.period.from,
          std::min(options.data.period.until, options.test_from.value_or(Time::max()))};
}

/// `--test-from`, or else the start of the plan's share of the sites' rows.
Time first_test_time(const AblateOptions& options, const StudyPlan& plan,
                     std::span<const io::Reading> sites) {
  const Period period = options.data.period;
  for (const io::Reading& site : sites) {
    if (const Time first = std::max(period.from, site.series.grid.start);
        options.test_from && *options.test_from <= first) {
      throw InputError("--test-from {}: leaves {} no rows to train on; give a time well after {}",
                       format_time(*options.test_from), site.series.site.name, format_time(first));
    }
  }
  return options.test_from ? *options.test_from : train::test_start(sites, period, plan.test_share);
}

/// The rows after those that the sites train on. Sites that share a model are split at one moment, and one
/// that ends before it is only trained on.
std::vector<TestData> last_rows(const AblateOptions& options, const StudyPlan& plan,
                                std::span<const io::Reading> sites) {
  const bool together = plan.pool_sites && plan.format != StudyFormat::kFirst;
  const Time shared = together ? first_test_time(options, plan, sites) : Time{};
  std::vector<TestData> tests;
  for (const io::Reading& site : sites) {
    if (together && !options.test_from && site.series.grid.end() <= shared) {
      spdlog::warn("{}: ends before the test rows start, at {}, so it is only trained on",
                   site.series.site.name, format_time(shared));
    } else {
      tests.push_back(test_rows(site.series, {together ? shared : first_test_time(options, plan, {&site, 1}),
                                              options.data.period.until}));
    }
  }
  return tests;
}

/// `test`, and before it the rows of `earlier`, if those are of the same place and on the same grid.
TimeSeries with_earlier_rows(const TimeSeries& test, const TimeSeries& earlier) {
  const Seconds head_start = test.grid.start - earlier.grid.start;
  if (head_start <= Seconds{0} || head_start % test.grid.step != Seconds{0} ||
      !same_place(test.site, earlier.site)) {
    return test;
  }
  const std::size_t added = test.grid.rows_in(head_start);
  TimeSeries joined = test.slice(-static_cast<std::ptrdiff_t>(added), added + test.grid.size);
  Column& ghi = joined.columns.find(joined.target)->second;
  std::copy_n(earlier.observed().values.begin(), std::min(added, earlier.grid.size), ghi.values.begin());
  std::copy_n(earlier.observed().flags.begin(), std::min(added, earlier.grid.size), ghi.flags.begin());
  return joined;
}

TestData read_test_files(const AblateOptions& options, io::SiteFiles source, const io::Reading& training,
                         const io::ReadOptions& how) {
  source.name = training.series.site.name + " (test files)";
  source.files = options.test_files;
  source.remembered = training.settings;
  for (const io::WeatherSummary& weather : training.weather) {
    source.weather_remembered[weather.name] = weather.settings;
  }
  TimeSeries series = io::read_sites({.trust_clock = options.data.trust_clock}, {source}, how)[0].series;
  series.site.name = training.series.site.name;
  if (const std::size_t count = shared_rows(training.series, options.data.period, series)) {
    throw InputError(
        "--test {}: {} of the test rows are also training rows, which would flatter every arm; leave "
        "them out of DATA, or end the training rows with --until {}",
        options.test_files[0].string(), count, format_time(series.grid.start));
  }
  TestData test = test_rows(series, {});
  test.joined = with_earlier_rows(series, training.series);
  return test;
}

SiteGroup make_group(std::vector<io::Reading> sites, Period period, std::vector<TestData> tests) {
  std::string hashes;
  for (const TestData& test : tests) {
    // The earlier rows are the forecasts' history.
    hashes += format_time(test.scored.start) + fingerprint(test.series, {.until = test.scored.end()}) +
              test.schedule.describe();
  }
  return {{std::move(sites), period}, std::move(tests), content_hash(hashes)};
}

std::vector<SiteGroup> read_groups(const AblateOptions& options, const StudyPlan& plan,
                                   const std::vector<io::SiteFiles>& sites, const io::ReadOptions& how) {
  const Period period = training_period(options);
  std::vector<io::Reading> readings = io::read_sites(options.data, sites, how);
  std::vector<TestData> tests = options.test_files.empty()
                                    ? last_rows(options, plan, readings)
                                    : std::vector{read_test_files(options, sites[0], readings[0], how)};
  for (TestData& test : tests) {
    const auto site = std::ranges::find(readings, test.series.site.name,
                                        [](const io::Reading& one) { return one.series.site.name; });
    test.schedule = options.data.schedule_at(sites[site - readings.begin()]);
  }
  if (plan.pool_sites) {
    return {make_group(std::move(readings), period, std::move(tests))};
  }
  std::vector<SiteGroup> groups;
  groups.reserve(sites.size());
  for (std::size_t site = 0; site < sites.size(); ++site) {
    groups.push_back(make_group({std::move(readings[site])}, period, {std::move(tests[site])}));
  }
  return groups;
}

}  // namespace

TrainingData::TrainingData(std::vector<io::Reading> readings, Period rows)
    : sites(std::move(readings)), period(rows) {
  for (const io::Reading& site : sites) {
    hash = content_hash(hash + fingerprint(site.series, period));
  }
}

std::string SiteGroup::name() const {
  return training.sites.size() == 1 ? tests[0].series.site.name : std::string(verify::kPooledSite);
}

StudyData::StudyData(const AblateOptions& options, const StudyPlan& plan) {
  const std::vector<io::SiteFiles> sites = io::sources(options.data);
  if (sites.size() > 1 && !options.test_files.empty()) {
    throw InputError(
        "--test names one site's files; with several sites, list all their files and give --test-from TIME");
  }
  paths_ = io::input_paths(options.data, sites);
  paths_.insert(paths_.end(), options.test_files.begin(), options.test_files.end());
  const auto read_for = [&](const model::Config& config) {
    const io::ReadOptions how = config.read_options();
    if (!by_columns_.contains({how.extra_columns, how.observed_columns})) {
      by_columns_.emplace(std::pair{how.extra_columns, how.observed_columns},
                          read_groups(options, plan, sites, how));
    }
  };
  read_for(plan.references);
  for (const ArmPlan& arm : plan.arms) {
    read_for(arm.recipe.config);
  }
}

std::string StudyData::hash(const StudyPlan& plan) const {
  std::string hashes;
  for (const SiteGroup& group : groups(plan.references)) {
    hashes += group.training.hash + group.test_hash;
  }
  return content_hash(hashes);
}

const std::vector<SiteGroup>& StudyData::groups(const model::Config& config) const {
  return by_columns_.at({config.features.known_columns, config.features.observed_columns});
}

}  // namespace heliocast::study
