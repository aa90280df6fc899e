#include "commands/scoring/filed_forecasts.h"

#include <algorithm>
#include <utility>

#include "heliocast/core/error.h"

namespace heliocast::commands {
namespace {

/// The limit on issue times × leads for one site. Ten years of hourly issues with 240 leads are 21 million.
constexpr std::size_t kMaxCells = 50'000'000;

}  // namespace

FiledForecasts::FiledForecasts(std::vector<io::FiledRun> runs, const TimeSeries& series)
    : runs_(std::move(runs)), series_(series) {
  std::ranges::stable_sort(runs_, {}, [](const io::FiledRun& filed) { return filed.run.issue; });
  io::for_each_row(runs_, [&](const io::ForecastRow& row) {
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

std::ptrdiff_t FiledForecasts::issue_row(const io::FiledRun& filed) const {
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
                      .forecasts = {{"model", leads_, {}, levels}}};
  ForecastSet& set = block.forecasts[0];
  // For each lead of the latest issue, the run that gave its forecast.
  std::vector<const io::FiledRun*> givers;
  for (const io::FiledRun& filed : runs) {
    if (const std::size_t issue = issue_row(filed) - first_row;
        block.issues.empty() || issue != block.issues.back()) {
      block.issues.push_back(issue);
      set.values.resize(block.issues.size() * leads_, kMissing);
      set.quantiles.resize(set.values.size() * levels.size(), kMissing);
      givers.assign(leads_, nullptr);
    }
    io::for_each_row({&filed, 1}, [&](const io::ForecastRow& row) {
      if (!row.is_possible()) {
        return;
      }
      const std::size_t index = set.at(block.issues.size() - 1, row.lead);
      if (const io::FiledRun* earlier = std::exchange(givers[row.lead - 1], &filed);
          earlier != nullptr && earlier->run.issue == filed.run.issue && set.values[index] != row.value) {
        throw InputError("{} and {}: give different forecasts for {} at lead {}; verify them separately",
                         earlier->file->stamps.source, filed.file->stamps.source, format_time(row.start),
                         row.lead);
      }
      set.values[index] = row.value;
      std::ranges::copy(row.quantiles, set.quantiles.data() + index * levels.size());
    });
  }
  return block;
}

}  // namespace heliocast::commands
