#include "heliocast/io/filed_forecasts.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "heliocast/core/error.h"

namespace heliocast::io {
namespace {

/// The limit on issue times × leads for one site. Ten years of hourly issues with 240 leads are 21 million.
constexpr std::size_t kMaxCells = 50'000'000;

}  // namespace

ForecastCounts::ForecastCounts(std::span<const FiledRun> runs, const TimeSeries& series) {
  constexpr float kDaylight = 50;  // W/m²
  std::size_t differing = 0;
  for_each_row(runs, [&](const ForecastRow& row) {
    const std::size_t at = series.grid.rows_before(row.start);
    const bool is_day = series.observed().truth(at) > kDaylight;
    possible += row.is_possible() ? 1 : 0;
    by_day += is_day ? 1 : 0;
    missing_by_day += is_day && !row.is_possible() ? 1 : 0;
    differing += row.is_possible() && std::abs(row.value - series.observed().values[at]) > 0.01 ? 1 : 0;
  });
  for (const auto& [file, run] : runs) {
    issued_within += (run.issue - series.grid.start) % series.grid.step != Seconds{0} ? run.count : 0;
  }
  is_copy = possible >= series.grid.rows_in(kDay) && differing == 0;
}

FiledForecasts::FiledForecasts(std::string name, std::vector<FiledRun> runs, const TimeSeries& series)
    : name_(std::move(name)), runs_(std::move(runs)), series_(series) {
  std::ranges::stable_sort(runs_, {}, [](const FiledRun& filed) { return filed.run.issue; });
  for_each_row(runs_, [&](const ForecastRow& row) {
    if (row.is_possible()) {
      leads_ = std::max(leads_, row.lead);
      period_ = {std::min(period_.from, row.start), std::max(period_.until, row.start + series.grid.step)};
    }
  });
  const std::size_t block_rows = block_issues(leads_);
  std::size_t issues = 0;
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    issues += index == 0 || issue_row(runs_[index]) != issue_row(runs_[index - 1]) ? 1 : 0;
    if (index == 0 || std::cmp_greater_equal(
                          issue_row(runs_[index]) - issue_row(runs_[stretches_.back().first]), block_rows)) {
      stretches_.push_back({index, index});
    }
    ++stretches_.back().end;
  }
  if (issues * leads_ > kMaxCells) {
    throw InputError(
        "{}: {} issue times with {} leads each are more than the limit of {} forecasts for a site; narrow "
        "them with --from and --until",
        runs_[0].file->stamps.source, issues, leads_, kMaxCells);
  }
}

std::ptrdiff_t FiledForecasts::issue_row(const FiledRun& filed) const {
  return (filed.run.start - series_.grid.start) / series_.grid.step - filed.run.first_lead;
}

ForecastBlock FiledForecasts::block(RowRange stretch) const {
  const std::span runs = std::span(runs_).subspan(stretch.first, stretch.size());
  const Grid& grid = series_.grid;
  // The references fill a gap at the issue time from the day before.
  const std::ptrdiff_t first_row = issue_row(runs.front()) - 2 * (kDay / grid.step);
  const std::vector<double>& levels = runs[0].file->levels;
  ForecastBlock block{.site = series_.site,
                      .grid = {grid.start + first_row * grid.step, grid.step,
                               issue_row(runs.back()) - first_row + 1 + leads_},
                      .forecasts = {{name_, leads_, {}, levels}}};
  ForecastSet& set = block.forecasts[0];
  // For each lead of the latest issue, the run that gave its forecast.
  std::vector<const FiledRun*> givers;
  for (const FiledRun& filed : runs) {
    if (const std::size_t issue = issue_row(filed) - first_row;
        block.issues.empty() || issue != block.issues.back()) {
      block.issues.push_back(issue);
      set.values.resize(block.issues.size() * leads_, kMissing);
      set.quantiles.resize(set.values.size() * levels.size(), kMissing);
      givers.assign(leads_, nullptr);
    }
    for_each_row({&filed, 1}, [&](const ForecastRow& row) {
      if (!row.is_possible()) {
        return;
      }
      const std::size_t index = set.at(block.issues.size() - 1, row.lead);
      if (const FiledRun* earlier = std::exchange(givers[row.lead - 1], &filed);
          earlier != nullptr && earlier->run.issue == filed.run.issue && set.values[index] != row.value) {
        throw InputError(
            "{} and {}: give different forecasts for {} at lead {}; give each forecaster a name, as in "
            "--forecast NAME=FILE",
            earlier->file->stamps.source, filed.file->stamps.source, format_time(row.start), row.lead);
      }
      set.values[index] = row.value;
      std::ranges::copy(row.quantiles, set.quantiles.data() + index * levels.size());
    });
  }
  return block;
}

ForecastSet FiledForecasts::beside(const ForecastBlock& other) const {
  const auto first_run_from = [&](std::size_t row) -> std::size_t {
    return std::ranges::lower_bound(runs_, series_.grid.row_at(other.grid.time(row)), {},
                                    [&](const FiledRun& filed) { return issue_row(filed); }) -
           runs_.begin();
  };
  const RowRange stretch{first_run_from(other.issues.front()), first_run_from(other.issues.back() + 1)};
  if (stretch.size() > 0) {
    return block(stretch).aligned_with(other);
  }
  ForecastBlock none;
  none.forecasts.push_back({name_, leads_, {}, runs_[0].file->levels});
  return none.aligned_with(other);
}

}  // namespace heliocast::io
