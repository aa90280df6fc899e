#include "study/split.h"

#include <algorithm>
#include <ranges>

#include "heliocast/core/error.h"
#include "heliocast/train/train.h"

namespace heliocast::study {
namespace {

namespace chrono = std::chrono;

constexpr Seconds kYear = 365 * kDay;
/// So many days with readings cover the seasons.
constexpr std::size_t kMostOfYear = 300;
/// The days of each month that are scored where a record is too short to give up its last year.
constexpr unsigned kFirstTestDay = 11;
constexpr Seconds kTestSpan = 6 * kDay;
/// A new site is at least this far from every site that is trained on.
constexpr double kNewSiteKm = 100;
constexpr std::size_t kRegionsForEachTested = 4;

Time end_of(const TimeSeries& series, Period period) { return std::min(series.grid.end(), period.until); }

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
SiteGroup by_last_rows(const AblateOptions& options, const StudyPlan& plan, std::vector<io::Reading> sites) {
  const Period period = options.data.period;
  const bool together = plan.pool_sites && plan.format != StudyFormat::kFirst;
  const Time shared = together ? first_test_time(options, plan, sites) : Time{};
  std::vector<TestData> tests;
  for (const io::Reading& site : sites) {
    if (!together || options.test_from || site.series.grid.end() > shared) {
      tests.push_back(test_rows(
          site.series, {{{together ? shared : first_test_time(options, plan, {&site, 1}), period.until}}}));
    }
  }
  return {{std::move(sites), {period.from, std::min(period.until, options.test_from.value_or(Time::max()))}},
          std::move(tests)};
}

SiteGroup by_last_year(std::vector<io::Reading> sites, Period period, Period year) {
  std::vector<TestData> tests;
  std::ranges::transform(sites, std::back_inserter(tests),
                         [&](const io::Reading& site) { return test_rows(site.series, {&year, 1}); });
  return {{std::move(sites), {period.from, year.from}}, std::move(tests), "", Split::kLastYear};
}

/// The same days at every site, so that no site is trained on the days that test another. They, and a day on
/// either side, are erased from the training rows.
SiteGroup by_days_of_each_month(std::vector<io::Reading> sites, Period period) {
  std::vector<TestData> tests;
  for (io::Reading& site : sites) {
    TimeSeries& series = site.series;
    const Grid& grid = series.grid;
    const chrono::year_month_day first_day = chrono::floor<chrono::days>(std::max(grid.start, period.from));
    std::vector<Period> periods;
    for (auto day = first_day.year() / first_day.month() / kFirstTestDay;
         chrono::sys_days(day) < end_of(series, period); day += chrono::months{1}) {
      const Time start = chrono::sys_days(day);
      periods.push_back({std::max(start, period.from), std::min(start + kTestSpan, period.until)});
    }
    tests.push_back(test_rows(series, periods));
    for (const Period tested : periods) {
      for (Column& column : series.columns | std::views::values) {
        for (std::size_t row = grid.rows_before(tested.from - kDay);
             row < grid.rows_before(tested.until + kDay); ++row) {
          column.values[row] = kMissing;
          column.flags[row] = {};
        }
      }
    }
  }
  return {{std::move(sites), period, true}, std::move(tests), "", Split::kDaysOfEachMonth};
}

/// A quarter of the places are tested, each on its last year, and no site near them is trained on.
SiteGroup by_new_sites(std::vector<io::Reading> sites, Period period) {
  std::vector<Site> places(sites.size());
  std::ranges::transform(sites, places.begin(), [](const io::Reading& site) { return site.series.site; });
  const std::vector<std::size_t> regions = verify::regions_of(places, kNewSiteKm);
  std::vector<TestData> tests;
  for (std::size_t site = 0; site < sites.size(); ++site) {
    if (regions[site] % kRegionsForEachTested == 1) {
      const Time end = end_of(sites[site].series, period);
      tests.push_back(test_rows(sites[site].series, {{{std::max(end - kYear, period.from), end}}}));
    }
  }
  std::erase_if(sites, [&](const io::Reading& site) {
    return std::ranges::any_of(tests, [&](const TestData& test) {
      return distance_km(site.series.site, test.series.site) <= kNewSiteKm;
    });
  });
  if (sites.empty() || tests.empty()) {
    throw InputError(
        "testing on new sites needs a --sites list whose sites are well over {} km apart; give one, or "
        "--test-on seasons",
        kNewSiteKm);
  }
  return {{std::move(sites), period, true}, std::move(tests), "", Split::kNewSites};
}

}  // namespace

std::vector<RowRange> days_with_readings(const TimeSeries& series, Period period) {
  std::vector<RowRange> days;
  for (RowRange day : solar_days(series.site, series.grid)) {
    day = {std::max(day.first, series.grid.rows_before(period.from)),
           std::min(day.end, series.grid.rows_before(period.until))};
    if (day.first < day.end && std::ranges::any_of(
                                   std::views::iota(day.first, day.end),
                                   [&](std::size_t row) { return series.observed().truth(row) > 0; })) {
      days.push_back(day);
    }
  }
  return days;
}

TestData test_rows(const TimeSeries& series, std::span<const Period> periods) {
  const Grid& grid = series.grid;
  TestData test{series};
  for (const Period period : periods) {
    const RowRange rows{grid.rows_before(period.from), grid.rows_before(period.until)};
    if (rows.first < rows.end) {
      test.periods.push_back({grid.time(rows.first), grid.time(rows.end)});
      const std::size_t origin = grid.rows_before(test.periods[0].from);
      test.span = {grid.time(origin), grid.step, rows.end - origin};
      std::ranges::copy(std::views::iota(rows.first - origin, rows.end - origin),
                        std::back_inserter(test.rows));
    }
  }
  if (test.rows.empty()) {
    throw InputError("{}: has no rows to test on, as its data ends at {}; check --test-from and --until",
                     series.site.name, format_time(grid.end()));
  }
  return test;
}

SiteGroup split_sites(const AblateOptions& options, const StudyPlan& plan, TestOn test_on,
                      std::vector<io::Reading> sites) {
  const Period period = options.data.period;
  if (test_on == TestOn::kNewSites) {
    return by_new_sites(std::move(sites), period);
  }
  const auto all_cover_seasons_in = [&](Period part) {
    return std::ranges::all_of(sites, [&](const io::Reading& site) {
      return days_with_readings(site.series, part).size() >= kMostOfYear;
    });
  };
  if (test_on == TestOn::kLast || !all_cover_seasons_in(period)) {
    return by_last_rows(options, plan, std::move(sites));
  }
  const Time end = std::ranges::max(
      sites | std::views::transform([&](const io::Reading& site) { return end_of(site.series, period); }));
  const Period year{end - kYear, end};
  return all_cover_seasons_in(year) && all_cover_seasons_in({period.from, year.from})
             ? by_last_year(std::move(sites), period, year)
             : by_days_of_each_month(std::move(sites), period);
}

}  // namespace heliocast::study
