#include "heliocast/verify/diebold_mariano.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <boost/math/distributions/students_t.hpp>

namespace heliocast::verify {

void DieboldMariano::MovingSums::add(double sum, std::size_t terms) {
  const auto count = static_cast<double>(terms);
  squares += sum * sum;
  products += sum * count;
  counts += count * count;
}

void DieboldMariano::add(double difference) {
  recent_.resize(std::min(count_ + 1, span_));
  moving_ += difference - std::exchange(recent_[count_++ % span_], difference);
  total_ += difference;
  sums_.add(moving_, recent_.size());
}

TestResult DieboldMariano::result() const {
  // With fewer rows the variance estimate shrinks towards 0, and the test finds differences that are not
  // there.
  if (count_ < 4 * std::max(span_, lead_ + 1)) {
    return {};
  }
  MovingSums sums = sums_;
  double moving = moving_;
  for (std::size_t past_end = 1; past_end < span_; ++past_end) {
    moving -= recent_[(count_ + past_end - 1) % span_];
    sums.add(moving, span_ - past_end);
  }
  const auto n = static_cast<double>(count_);
  const auto h = static_cast<double>(lead_);
  const double mean = total_ / n;
  const double centred = sums.squares - 2 * mean * sums.products + mean * mean * sums.counts;
  if (!(centred > 1e-12 * sums.squares)) {
    return {};  // The differences do not vary, apart from rounding.
  }
  const double error = std::sqrt(centred / static_cast<double>(span_)) / n;
  const double statistic = mean / error * std::sqrt((n + 1 - 2 * h + h * (h - 1) / n) / n);
  return {statistic, 2 * cdf(boost::math::students_t(n - 1), -std::abs(statistic))};
}

}  // namespace heliocast::verify
