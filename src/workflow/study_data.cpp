#include "workflow/study_data.h"

#include <cmath>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"

namespace heliocast::workflow {
namespace {

/// Sites this near, in degrees, have the same weather.
constexpr double kSamePlace = 0.1;

/// The test rows with GHI that fall in a training row with GHI.
std::size_t shared_rows(const TimeSeries& training, Period period, const TimeSeries& test) {
  if (std::hypot(training.site.latitude - test.site.latitude, training.site.longitude - test.site.longitude) >
      kSamePlace) {
    return 0;
  }
  std::size_t count = 0;
  for (std::size_t row = training.grid.rows_before(period.from);
       row < training.grid.rows_before(period.until); ++row) {
    const Time middle = training.grid.middle(row);
    if (Period{test.grid.start, test.grid.end()}.contains(middle) &&
        std::isfinite(training.ghi().truth(row)) &&
        std::isfinite(test.ghi().truth(test.grid.rows_in(middle - test.grid.start)))) {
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

/// The rows from `--test-from`, or else the plan's share.
TestData last_rows(const AblateOptions& options, const StudyPlan& plan, const TimeSeries& series) {
  const Period period = options.data.period;
  if (const Time first = std::max(period.from, series.grid.start);
      options.test_from && *options.test_from <= first) {
    throw InputError("--test-from {}: leaves {} no rows to train on; give a time well after {}",
                     format_time(*options.test_from), series.site.name, format_time(first));
  }
  const Time from =
      options.test_from ? *options.test_from : model::test_start(series, period, plan.test_share);
  return test_rows(series, {from, period.until});
}

TestData read_test_files(const AblateOptions& options, data::Source source, const data::Reading& training,
                         const data::ReadOptions& how) {
  source.name = training.series.site.name + " (test files)";
  source.files = options.test_files;
  source.remembered = training.settings;
  TimeSeries series = read_sites(options.data, {source}, how)[0].series;
  series.site.name = training.series.site.name;
  if (const std::size_t count = shared_rows(training.series, options.data.period, series)) {
    throw InputError(
        "--test {}: {} of the test rows are also training rows, which would flatter every arm; leave "
        "them out of DATA, or end the training rows with --until {}",
        options.test_files[0].string(), count, format_time(series.grid.start));
  }
  return test_rows(series, {});
}

SiteGroup make_group(std::vector<data::Reading> sites, Period period, std::vector<TestData> tests) {
  std::string hashes;
  for (const TestData& test : tests) {
    // The earlier rows are the forecasts' history.
    hashes += format_time(test.scored.start) + fingerprint(test.series, {.until = test.scored.end()});
  }
  return {{std::move(sites), period}, std::move(tests), content_hash(hashes)};
}

std::vector<SiteGroup> read_groups(const AblateOptions& options, const StudyPlan& plan,
                                   const std::vector<data::Source>& sites, const data::ReadOptions& how) {
  const Period period = training_period(options);
  std::vector<data::Reading> readings = read_sites(options.data, sites, how);
  std::vector<TestData> tests;
  for (const data::Reading& reading : readings) {
    if (options.test_files.empty()) {
      tests.push_back(last_rows(options, plan, reading.series));
    } else {
      tests.push_back(read_test_files(options, sites[0], reading, how));
    }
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

TrainingData::TrainingData(std::vector<data::Reading> readings, Period rows)
    : sites(std::move(readings)), period(rows) {
  for (const data::Reading& site : sites) {
    hash = content_hash(hash + fingerprint(site.series, period));
  }
}

std::string SiteGroup::name() const {
  return tests.size() == 1 ? tests[0].series.site.name : std::string(verify::kPooledSite);
}

StudyData::StudyData(const AblateOptions& options, const StudyPlan& plan) {
  const std::vector<data::Source> sites = sources(options.data);
  if (sites.size() > 1 && !options.test_files.empty()) {
    throw InputError(
        "--test names one site's files; with several sites, list all their files and give --test-from TIME");
  }
  paths_ = input_paths(options.data, sites);
  paths_.insert(paths_.end(), options.test_files.begin(), options.test_files.end());
  const auto read_for = [&](const model::Config& config) {
    const data::ReadOptions how = config.read_options();
    if (!by_columns_.contains(how.extra_columns)) {
      by_columns_.emplace(how.extra_columns, read_groups(options, plan, sites, how));
    }
  };
  read_for(plan.references);
  for (const ArmPlan& arm : plan.arms) {
    read_for(arm.recipe.config);
  }
}

const std::vector<SiteGroup>& StudyData::groups(const model::Config& config) const {
  return by_columns_.at(config.read_options().extra_columns);
}

}  // namespace heliocast::workflow
