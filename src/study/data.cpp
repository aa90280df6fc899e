#include "heliocast/study/data.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <ranges>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "study/outside.h"
#include "study/split.h"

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

io::Reading read_test_files(const AblateOptions& options, io::SiteFiles source, const io::Reading& training,
                            const io::ReadOptions& how) {
  source.name = training.series.site.name + " (test files)";
  source.files = options.test_files;
  source.remembered = training.settings;
  for (const io::WeatherSummary& weather : training.weather) {
    source.weather_remembered[weather.name] = weather.settings;
  }
  io::Reading reading = io::read_sites({.trust_clock = options.data.trust_clock}, {source}, how)[0];
  TimeSeries& series = reading.series;
  series.site.name = training.series.site.name;
  if (const std::size_t count = shared_rows(training.series, options.data.period, series)) {
    throw InputError(
        "--test {}: {} of the test rows are also training rows, which would flatter every arm; leave "
        "them out of DATA, or end the training rows with --until {}",
        options.test_files[0].string(), count, format_time(series.grid.start));
  }
  return reading;
}

std::string group_of(const io::SiteFiles& site, const std::string& column) {
  const auto cell = site.listed.find(column);
  if (cell == site.listed.end()) {
    throw InputError("the sites are to be grouped by '{}', which needs a --sites list with that column{}{}",
                     column, site.listed.empty() ? "" : "; it has ",
                     fmt::join(site.listed | std::views::keys, ", "));
  }
  return cell->second.empty() ? "(none)" : cell->second;
}

/// Fills the tests' schedules and groups, and the hash.
void complete(SiteGroup& group, const AblateOptions& options, const StudyPlan& plan,
              std::span<const io::SiteFiles> sites) {
  std::string hashes;
  for (TestData& test : group.tests) {
    const io::SiteFiles& site =
        sites.size() == 1 ? sites[0] : *std::ranges::find(sites, test.series.site.name, &io::SiteFiles::name);
    test.schedule = options.data.schedule_at(site);
    test.group = plan.grouped_by.empty() ? "" : group_of(site, plan.grouped_by);
    // The earlier rows are the forecasts' history.
    for (const Period period : test.periods) {
      hashes += format_time(period.from);
    }
    hashes += fingerprint(test.series, {.until = test.span.end()}) + test.schedule.describe();
  }
  group.test_hash = content_hash(hashes);
}

/// With `notes`, it also reads the forecasts from outside.
std::vector<SiteGroup> read_groups(const AblateOptions& options, const StudyPlan& plan,
                                   const std::vector<io::SiteFiles>& sites, const io::ReadOptions& how,
                                   std::vector<std::string>* notes) {
  std::vector<io::Reading> readings = io::read_sites(options.data, sites, how);
  const bool with_outside = notes != nullptr && !options.forecasts.forecasters.empty();
  std::vector<io::Reading> tested = with_outside ? readings : std::vector<io::Reading>{};
  const TestOn test_on = plan.test_on.value_or(
      sites.size() > 1 && plan.format != StudyFormat::kFirst ? TestOn::kSeasons : TestOn::kLast);
  std::vector<SiteGroup> groups;
  if (!options.test_files.empty()) {
    tested = {read_test_files(options, sites[0], readings[0], how)};
    TestData test = test_rows(tested[0].series, {{Period{}}});
    test.joined = with_earlier_rows(tested[0].series, readings[0].series);
    groups.push_back({{std::move(readings), options.data.period}, {std::move(test)}});
  } else if (plan.pool_sites) {
    groups.push_back(split_sites(options, plan, test_on, std::move(readings)));
  } else {
    for (io::Reading& reading : readings) {
      groups.push_back(split_sites(options, plan, test_on, {std::move(reading)}));
    }
  }
  for (SiteGroup& group : groups) {
    complete(group, options, plan, sites);
  }
  if (with_outside) {
    *notes = read_outside_forecasts(options, plan, tested, groups);
  }
  return groups;
}

}  // namespace

void TestData::put_by_row(const ForecastBlock& block, const ForecastSet& set, std::size_t lead,
                          std::span<float> by_row) const {
  const bool any_lead = schedule.daily && schedule.day;
  for (std::size_t issue = 0; issue < block.issues.size(); ++issue) {
    const RowRange wanted = schedule.leads_of(block.grid.time(block.issues[issue] + 1), span.step,
                                              std::min(lead, set.last_lead()));
    for (std::size_t each = std::max(wanted.first, any_lead ? 1 : lead); each < wanted.end; ++each) {
      const std::ptrdiff_t row = span.row_at(block.grid.time(block.issues[issue] + each));
      if (const auto same = std::ranges::equal_range(rows, static_cast<std::size_t>(row));
          row >= 0 && !same.empty()) {
        by_row[same.begin() - rows.begin()] = set.values[set.at(issue, each)];
      }
    }
  }
}

std::string SiteGroup::name() const {
  return training.all_sites().size() == 1 && split != Split::kNewSites ? tests[0].series.site.name
                                                                       : std::string(verify::kPooledSite);
}

StudyData::StudyData(const AblateOptions& options, const StudyPlan& plan) {
  const std::vector<io::SiteFiles> sites = io::sources(options.data);
  if (sites.size() > 1 && !options.test_files.empty()) {
    throw InputError(
        "--test names one site's files; with several sites, list all their files and give --test-from TIME");
  }
  paths_ = io::input_paths(options.data, sites);
  std::ranges::copy(options.forecasts.paths(), std::back_inserter(paths_));
  paths_.insert(paths_.end(), options.test_files.begin(), options.test_files.end());
  const auto read_for = [&](const model::Config& config) {
    const io::ReadOptions how = config.read_options();
    if (!by_columns_.contains({how.extra_columns, how.observed_columns})) {
      by_columns_.emplace(std::pair{how.extra_columns, how.observed_columns},
                          read_groups(options, plan, sites, how, by_columns_.empty() ? &notes_ : nullptr));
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
    hashes += group.training.hash() + group.test_hash;
  }
  return content_hash(hashes);
}

const std::vector<SiteGroup>& StudyData::groups(const model::Config& config) const {
  return by_columns_.at({config.features.known_columns, config.features.observed_columns});
}

}  // namespace heliocast::study
