#include "heliocast/verify/scorer.h"

#include <algorithm>
#include <cmath>

#include "heliocast/core/error.h"

namespace heliocast::verify {
namespace {

void pool(ScoreSums& total, const ScoreSums& part) {
  for (const auto member :
       {&ScoreSums::n, &ScoreSums::error, &ScoreSums::absolute, &ScoreSums::squared, &ScoreSums::observed,
        &ScoreSums::observed_squared, &ScoreSums::reference_squared, &ScoreSums::quantile_n,
        &ScoreSums::pinball, &ScoreSums::crps, &ScoreSums::covered, &ScoreSums::width}) {
    total.*member += part.*member;
  }
}

double ratio(double part, double whole) { return whole > 0 ? part / whole : kUndefined; }

/// The sums are sorted by this key. Forecasters with the same key were scored on the same rows.
std::pair<std::size_t, ScoredHours> key_of(const ScoreSums& sums) { return {sums.lead, sums.rows}; }

/// The CRPS over CH-PeEn's on the same rows.
double relative_crps(std::span<const ScoreSums> all, const ScoreSums& sums) {
  const auto rivals = std::ranges::equal_range(all, key_of(sums), {}, key_of);
  const auto reference = std::ranges::find(rivals, kQuantileReference, &ScoreSums::model);
  return reference == rivals.end() ? kUndefined : ratio(sums.crps, reference->crps);
}

/// Adds `part` to the sums of its forecaster, lead and hours.
void pool_into(std::vector<ScoreSums>& all, const ScoreSums& part) {
  const auto rivals = std::ranges::equal_range(all, key_of(part), {}, key_of);
  const auto total = std::ranges::find(rivals, part.model, &ScoreSums::model);
  if (total == rivals.end()) {
    all.insert(total, part);
  } else {
    pool(*total, part);
  }
}

void append_scores(std::vector<Score>& scores, std::vector<QuantileScore>& quantile_scores,
                   const std::string& site, std::span<const ScoreSums> all) {
  for (const ScoreSums& s : all) {
    if (s.n > 0) {
      const double variation = s.observed_squared - s.observed * s.observed / s.n;
      scores.push_back({site, s.model, s.lead, s.rows, static_cast<std::size_t>(s.n),
                        std::sqrt(s.squared / s.n), s.absolute / s.n, s.error / s.n,
                        1 - ratio(s.squared, variation),
                        1 - std::sqrt(ratio(s.squared, s.reference_squared))});
    }
    if (const double n = s.quantile_n; n > 0) {
      quantile_scores.push_back({site, s.model, s.lead, static_cast<std::size_t>(n), s.pinball / n,
                                 s.crps / n, s.nominal, s.covered / n, s.width / n,
                                 1 - relative_crps(all, s)});
    }
  }
}

void append_scores(Evaluation& evaluation, const std::string& site, std::span<const ScoreSums> all) {
  append_scores(evaluation.scores, evaluation.quantile_scores, site, all);
  std::vector<ScoreSums> over_leads;
  for (ScoreSums sums : all) {
    if (sums.rows == ScoredHours::kDay) {
      sums.lead = 0;
      pool_into(over_leads, sums);
    }
  }
  append_scores(evaluation.over_leads, evaluation.quantiles_over_leads, site, over_leads);
}

}  // namespace

void SiteScores::add(const BlockTally& tally) {
  if (sums_.empty()) {
    sums_ = tally.sums;
    for (std::size_t lead = 1; lead <= tally.differences.size(); ++lead) {
      // Nights are left out, so a day's worth of rows spans about two days.
      tests_.emplace_back(lead, grid_.rows_in(kDay) + lead - 1);
    }
  } else {
    for (std::size_t index = 0; index < sums_.size(); ++index) {
      pool(sums_[index], tally.sums[index]);
    }
  }
  for (std::size_t index = 0; index < tests_.size(); ++index) {
    for (const double difference : tally.differences[index]) {
      tests_[index].add(difference);
    }
  }
  for (std::size_t row = 0; row < tally.grid.size; ++row) {
    if (tally.is_scored[row]) {
      is_scored_[grid_.rows_before(tally.grid.time(row))] = true;
    }
  }
}

TrainedRows SiteScores::trained_rows(std::span<const Period> trained) const {
  TrainedRows rows;
  for (std::size_t row = 0; row < grid_.size; ++row) {
    const auto period =
        std::ranges::find_if(trained, [&](Period one) { return one.contains(grid_.middle(row)); });
    rows.scored += is_scored_[row] ? 1 : 0;
    if (is_scored_[row] && period != trained.end()) {
      ++rows.count;
      rows.until = std::max(rows.until, period->until);
    }
  }
  return rows;
}

void Scorer::add(const SiteScores& site, std::span<const Period> trained) {
  const std::vector<ScoreSums>& sums = site.sums_;
  append_scores(sites_, site.site_, sums);
  for (std::size_t lead = 1; lead <= site.tests_.size(); ++lead) {
    if (const TestResult test = site.tests_[lead - 1].result(); std::isfinite(test.p_value)) {
      sites_.tests.push_back({site.site_, sums[0].model, lead, test.statistic, test.p_value});
    }
  }
  if (std::ranges::none_of(sums, &ScoreSums::n)) {
    sites_.notes.push_back(site.site_ + ": no interval has both a forecast and an observation.");
  }
  if (const TrainedRows seen = site.trained_rows(trained); seen.count > 0) {
    sites_.trained_rows += seen.count;
    sites_.notes.push_back(fmt::format(
        "{}: the model was trained on {} of the {} scored rows, at this site or one with the same weather, "
        "so these scores flatter it. For a fair test, score later data (--from {}).",
        site.site_, seen.count, seen.scored, format_time(seen.until)));
  }
  for (const ScoreSums& part : sums) {
    pool_into(pooled_, part);
  }
  ++site_count_;
}

Evaluation Scorer::result() const {
  Evaluation evaluation = sites_;
  if (site_count_ > 1) {
    if (std::ranges::find(sites_.scores, kPooledSite, &Score::site) != sites_.scores.end()) {
      throw InputError("the site name '{}' is kept for the pooled scores; rename that site", kPooledSite);
    }
    append_scores(evaluation, std::string(kPooledSite), pooled_);
  }
  return evaluation;
}

}  // namespace heliocast::verify
