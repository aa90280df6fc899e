#include "heliocast/verify/effects.h"

#include <array>
#include <cmath>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace heliocast::verify {
namespace {

constexpr std::array kOnePair{ArmPair{0, 1}};
constexpr int kDays = 72;

/// A site where b's RMSE on each day is a's times exp(log_ratio(seed, day)).
template <typename LogRatio>
SiteErrors site_with(std::size_t region, const LogRatio& log_ratio, std::size_t seeds = 1) {
  SiteErrors site{"", region, DailyErrors::of({{"a", "b"}}, seeds)};
  for (int day = 0; day < kDays; ++day) {
    const std::size_t index = site.errors.index_of(std::chrono::sys_days(std::chrono::days(day)));
    site.errors.counts[index] = 10;
    for (std::size_t seed = 0; seed < seeds; ++seed) {
      site.errors.arms[0].squared[seed][index] = 1e5;
      site.errors.arms[1].squared[seed][index] = 1e5 * std::exp(2 * log_ratio(seed, day));
    }
  }
  return site;
}

Effect effect_at(const std::vector<SiteErrors>& sites, EffectOptions options = {}) {
  std::vector<Effect> effects = effects_of(sites, kOnePair, options);
  judge_effects(effects);
  return effects[0];
}

std::vector<SiteErrors> steady_sites(std::size_t copies, std::size_t seeds = 1) {
  std::vector<SiteErrors> sites;
  for (std::size_t region = 0; const double ratio : {0.01, 0.03, -0.005, 0.02, 0.04, 0.015}) {
    sites.insert(sites.end(), copies, site_with(region++, [&](auto, auto) { return ratio; }, seeds));
  }
  return sites;
}

// Expected: scipy.stats.ttest_1samp on the logarithms.
TEST(Effects, AreTheTTestOverSitesThatAreFarApart) {
  const Effect effect = effect_at(steady_sites(1));
  EXPECT_NEAR(effect.percent, 1.8502421, 1e-5);
  EXPECT_NEAR(effect.low, 0.1853005, 1e-5);
  EXPECT_NEAR(effect.high, 3.5428526, 1e-5);
  EXPECT_NEAR(effect.p_value, 0.0354349, 1e-6);
  EXPECT_EQ(effect.verdict, Verdict::kWorse);
  EXPECT_EQ(std::pair(effect.higher, effect.lower), std::pair(5UL, 1UL));
}

TEST(Effects, GainNothingFromCopiesOfASite) {
  EXPECT_NEAR(effect_at(steady_sites(7)).low, effect_at(steady_sites(1)).low, 1e-9);
}

TEST(Effects, OfOneModelForAllSitesAllowForItsSeed) {
  EXPECT_TRUE(std::isnan(effect_at(steady_sites(1), {.share_runs = true}).low));
  std::vector<SiteErrors> sites;
  sites.reserve(30);
  for (std::size_t region = 0; region < 30; ++region) {
    sites.push_back(
        site_with(region, [](std::size_t seed, auto) { return std::array{0.05, -0.02, 0.0}[seed]; }, 3));
  }
  EXPECT_EQ(effect_at(sites, {.share_runs = true}).verdict, Verdict::kNoDetectableDifference);
}

TEST(Regions, AreCompactAndLargestFirst) {
  // A degree at the equator is 111 km, so a chain of sites is cut and not joined.
  const std::vector<Site> sites{{"", 0, 100}, {"", 0, 0}, {"", 0, 6}, {"", 0, 12}, {"", 0, 18}};
  EXPECT_THAT(regions_of(sites, kRegionKm), ::testing::ElementsAre(1, 0, 0, 0, 2));
}

struct World {
  const char* name;
  std::size_t sites;
  std::size_t continents;
  double degrees;      ///< The width of each.
  double of_the_year;  ///< The standard deviation of an effect that nearby sites share all year.
  double reach_km;     ///< The distance at which shared weather's correlation is 1/e.
};

/// Sites with unequal true effects, which have unequal spreads too, and with weather that their neighbours
/// share.
class SimulatedSites {
 public:
  explicit SimulatedSites(const World& world) : world_(world) {}

  /// Places the sites anew. The first continent has the most.
  void settle() {
    std::uniform_real_distribution<double> uniform;
    std::vector<Site> places(world_.sites);
    for (Site& place : places) {
      const double continent =
          std::floor(std::pow(uniform(random_), 1.5) * static_cast<double>(world_.continents));
      place.latitude = world_.degrees * uniform(random_);
      place.longitude = 70 * continent - 170 + world_.degrees * uniform(random_);
    }
    regions_ = regions_of(places, kRegionKm);
    factor_.assign(places.size(), std::vector<double>(places.size()));  // Cholesky's, of the correlations.
    for (std::size_t row = 0; row < places.size(); ++row) {
      for (std::size_t column = 0; column <= row; ++column) {
        double rest = std::exp(-distance_km(places[row], places[column]) / world_.reach_km);
        for (std::size_t earlier = 0; earlier < column; ++earlier) {
          rest -= factor_[row][earlier] * factor_[column][earlier];
        }
        factor_[row][column] = row == column ? std::sqrt(rest) : rest / factor_[column][column];
      }
    }
  }

  Verdict verdict(double true_effect) {
    const std::vector<double> year = field();
    // A spell of weather lasts two days.
    std::vector<std::vector<double>> spells(kDays / 2);
    std::ranges::generate(spells, [&] { return field(); });
    std::vector<SiteErrors> sites;
    for (std::size_t site = 0; site < world_.sites; ++site) {
      const double own = true_effect + (regions_[site] % 2 == 0 ? 0.01 : 0.02) * normal_(random_) +
                         world_.of_the_year * year[site];
      // The last term makes the mean of the ratio's square 1, so that the weather favours neither arm.
      sites.push_back(site_with(
          regions_[site], [&](auto, int day) { return own + 0.05 * spells[day / 2][site] - 0.05 * 0.05; }));
    }
    return effect_at(sites).verdict;
  }

 private:
  std::vector<double> field() {
    std::vector<double> values(world_.sites);
    for (std::size_t column = 0; column < values.size(); ++column) {
      const double draw = normal_(random_);
      for (std::size_t row = column; row < values.size(); ++row) {
        values[row] += factor_[row][column] * draw;
      }
    }
    return values;
  }

  World world_;
  std::vector<std::size_t> regions_;
  std::vector<std::vector<double>> factor_;
  std::mt19937_64 random_{1};
  std::normal_distribution<double> normal_;
};

// It prints the table of docs/studies.md.
TEST(Effects, AcrossSitesRaiseFewFalseAlarms) {
  constexpr int kStudies = 2000;
  for (const World& world : {World{"scattered", 20, 4, 35, 0.01, 300}, World{"dense", 100, 4, 30, 0.01, 300},
                             World{"dense, strong", 100, 4, 30, 0.02, 300},
                             World{"clumped", 60, 8, 4, 0.02, 300}, World{"one region", 12, 1, 3, 0, 300}}) {
    SimulatedSites simulation(world);
    double alarms = 0;
    double power = 0;
    for (int study = 0; study < kStudies; ++study) {
      if (study % 20 == 0) {
        simulation.settle();
      }
      alarms += simulation.verdict(0) != Verdict::kNoDetectableDifference ? 1.0 / kStudies : 0;
      power += study % 5 == 0 && simulation.verdict(0.02) == Verdict::kWorse ? 5.0 / kStudies : 0;
    }
    fmt::print("{}, {} sites: false alarms {:.1f}%, power {:.0f}%\n", world.name, world.sites, 100 * alarms,
               100 * power);
    EXPECT_NEAR(alarms, 0.05, 0.02) << world.name;
    EXPECT_GT(power, 0.4) << world.name;
  }
}

}  // namespace
}  // namespace heliocast::verify
