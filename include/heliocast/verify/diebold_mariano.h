#pragma once

#include <cstddef>
#include <limits>
#include <vector>

namespace heliocast::verify {

inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

struct TestResult {
  double statistic = kUndefined;
  double p_value = kUndefined;  ///< Two-sided.
};

/// The test of Diebold and Mariano (1995) on two fixed forecasts' differences of loss, with Bartlett weights
/// over `lags` and the factor of Harvey, Leybourne and Newbold (1997). It holds only the last `lags` + 1
/// differences.
class DieboldMariano {
 public:
  DieboldMariano(std::size_t lead, std::size_t lags) : lead_(lead), span_(lags + 1) {}

  /// Differences must be added in time order.
  void add(double difference);
  /// Undefined if the series is too short.
  [[nodiscard]] TestResult result() const;

 private:
  /// Bartlett's weights are those of a moving sum. With S for a moving sum and c for its number of terms, the
  /// sum of (S − c × mean)² needs only these three, so the mean can come last.
  struct MovingSums {
    double squares = 0;   ///< Σ S²
    double products = 0;  ///< Σ S c
    double counts = 0;    ///< Σ c²

    void add(double sum, std::size_t terms);
  };

  std::size_t lead_;
  std::size_t span_;
  std::vector<double> recent_;  ///< A ring buffer of the latest differences.
  std::size_t count_ = 0;
  double total_ = 0;
  double moving_ = 0;
  MovingSums sums_;
};

}  // namespace heliocast::verify
