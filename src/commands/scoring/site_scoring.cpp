#include "commands/scoring/site_scoring.h"

#include <algorithm>

namespace heliocast::commands {

SiteScoring::SiteScoring(const TimeSeries& observed, Period period, std::size_t leads,
                         const std::vector<double>& levels, bool charted, Schedule schedule)
    : series(observed),
      scored(period),
      scores(series.site.name, series.grid),
      references_(series, scored, leads, levels),
      charted_(charted),
      schedule_(schedule) {}

std::function<void()> SiteScoring::take(ForecastBlock block) {
  schedule_.blank_unwanted(block);
  references_.add_to(block);
  verify::BlockTally tally(block);
  return [this, block = std::move(block), tally = std::move(tally)] {
    scores.add(tally);
    if (contest != nullptr) {
      contest->add(block);
    }
    if (charted_) {
      keep_for_chart(block, tally);
    }
  };
}

void SiteScoring::keep_for_chart(const ForecastBlock& block, const verify::BlockTally& tally) {
  const auto first = std::ranges::find_if(tally.sums, [](const verify::ScoreSums& sums) {
    return sums.rows == verify::ScoredHours::kDay && sums.n > 0;
  });
  if (first != tally.sums.end() && (!chart || first->lead < chart->forecasts[0].first_lead)) {
    chart.emplace(series.site, Grid{block.grid.start, block.grid.step, 0});
    chart->append_lead(block, first->lead);
  } else if (chart) {
    chart->append_lead(block, chart->forecasts[0].first_lead);
  }
}

}  // namespace heliocast::commands
