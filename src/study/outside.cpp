#include "study/outside.h"

#include <algorithm>

#include "heliocast/core/error.h"
#include "heliocast/io/filed_forecasts.h"

namespace heliocast::study {
namespace {

void add_forecaster(TestData& test, io::ForecastArchive& archive, const io::Reading& reading,
                    std::span<const std::size_t> leads, bool trust_clock) {
  const std::string subject = fmt::format("--forecast {}, at {}", archive.name(), test.series.site.name);
  std::vector<io::FiledRun> runs = archive.forecasts_for(reading, test.schedule);
  const io::ForecastCounts counts(runs, reading.series);
  if (counts.possible == 0) {
    throw InputError("{}: no forecast is for this site and the time of its observations", subject);
  }
  io::check_forecasts(runs, reading.series, trust_clock);
  if (counts.is_copy) {
    throw InputError(
        "{}: the column '{}' equals the observations, so it is no forecast; choose another with "
        "--forecast-column ghi=HEADER",
        subject, runs[0].file->header);
  }
  const io::FiledForecasts forecasts(archive.name(), std::move(runs), reading.series);
  for (const std::size_t lead : leads) {
    test.outside[lead].emplace_back(test.rows.size(), kMissing);
  }
  for (const RowRange stretch : forecasts.stretches()) {
    const ForecastBlock block = forecasts.block(stretch);
    for (const std::size_t lead : leads) {
      test.put_by_row(block, block.forecasts[0], lead, test.outside[lead].back());
    }
  }
  for (const std::size_t lead : leads) {
    if (std::ranges::all_of(test.outside[lead].back(), [](float value) { return std::isnan(value); })) {
      throw InputError(
          "{}: has no forecast at lead {} for the test rows, which run from {} to {}; check --score-leads "
          "and --test-from",
          subject, lead, format_time(test.span.start), format_time(test.span.end()));
    }
  }
}

/// The test rows with daylight, and those of them that the latest forecaster lacks at one of the leads.
struct Coverage {
  std::size_t rows = 0;
  std::size_t lacking = 0;

  void add(const TestData& test) {
    constexpr float kDaylight = 50;  // W/m²
    const std::size_t first = test.series.grid.rows_before(test.span.start);
    for (std::size_t index = 0; index < test.rows.size(); ++index) {
      if (test.series.observed().truth(first + test.rows[index]) > kDaylight) {
        ++rows;
        lacking += std::ranges::any_of(
                       test.outside, [&](const auto& lead) { return std::isnan(lead.second.back()[index]); })
                       ? 1
                       : 0;
      }
    }
  }
};

}  // namespace

std::vector<std::string> read_outside_forecasts(const AblateOptions& options, const StudyPlan& plan,
                                                std::span<const io::Reading> readings,
                                                std::span<SiteGroup> groups) {
  // The forecasts are averaged to the arms' step. `--from` and `--until` are about the training rows.
  const io::DataOptions data{.site_list = options.data.site_list, .step = plan.references.step};
  std::vector<std::string> notes;
  for (const io::NamedFiles& forecaster : options.forecasts.forecasters) {
    io::ForecastArchive archive(forecaster, options.forecasts.stated, data, readings);
    if (!archive.unfairness().empty()) {
      throw InputError("{}", archive.unfairness());
    }
    notes.insert(notes.end(), archive.notes().begin(), archive.notes().end());
    Coverage coverage;
    for (SiteGroup& group : groups) {
      for (TestData& test : group.tests) {
        const auto reading = std::ranges::find(readings, test.series.site.name,
                                               [](const io::Reading& one) { return one.series.site.name; });
        add_forecaster(test, archive, *reading, plan.leads, options.data.trust_clock);
        coverage.add(test);
      }
    }
    notes.push_back(
        fmt::format(R"("{}" is taken as given, and nothing checks what it knew.)", forecaster.name));
    if (coverage.lacking > 0) {
      notes.back() += fmt::format(
          " It has no forecast for {} of the {} test rows in daylight. No arm is scored on those, which "
          "flatters it if they are the hardest.",
          coverage.lacking, coverage.rows);
    }
  }
  return notes;
}

}  // namespace heliocast::study
