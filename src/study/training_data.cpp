#include <algorithm>
#include <numeric>
#include <random>

#include <fmt/format.h>

#include "heliocast/core/text.h"
#include "heliocast/study/data.h"
#include "study/split.h"

namespace heliocast::study {

TrainingData::TrainingData(std::vector<io::Reading> readings, Period period, bool from_start)
    : sites_(std::make_shared<const std::vector<io::Reading>>(std::move(readings))),
      period_(period),
      from_start_(from_start) {
  for (const io::Reading& site : *sites_) {
    hash_ = content_hash(hash_ + fingerprint(site.series, period));
  }
}

TrainingData TrainingData::limited_to(std::size_t days) const {
  TrainingData limited = *this;
  limited.days_ = days;
  limited.hash_ += days > 0 ? fmt::format(" {} days", days) : "";
  return limited;
}

TrainingData TrainingData::ending_at(Time end) const {
  TrainingData shorter = *this;
  shorter.period_.until = std::min(period_.until, end);
  return shorter;
}

std::shared_ptr<const std::vector<io::Reading>> TrainingData::sites(std::uint64_t seed) const {
  if (days_ == 0) {
    return sites_;
  }
  std::vector<std::size_t> order(sites_->size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937_64(seed));
  const auto kept = std::make_shared<std::vector<io::Reading>>();
  std::size_t wanted = days_;
  for (const std::size_t index : order) {
    const std::vector<RowRange> days = days_with_readings((*sites_)[index].series, period_);
    const std::size_t count = std::min(wanted, days.size());
    // A few days of one more site would add nothing, and may be too few to fit its constants on.
    constexpr std::size_t kWeek = 7;
    if (count > 0 && (kept->empty() || count >= kWeek)) {
      const std::span taken = from_start_ ? std::span(days).first(count) : std::span(days).last(count);
      TimeSeries& series = kept->emplace_back((*sites_)[index]).series;
      series = series.slice(static_cast<std::ptrdiff_t>(taken.front().first),
                            taken.back().end - taken.front().first);
      wanted -= count;
    }
  }
  return kept->empty() ? sites_ : kept;
}

}  // namespace heliocast::study
