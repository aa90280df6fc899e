#include "fetch/runs/weather_model.h"

#include <fmt/ranges.h>

#include <array>
#include <ranges>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"

namespace heliocast::fetch {
namespace {

using namespace std::chrono_literals;

constexpr Time kFirstIfsRun = std::chrono::sys_days{2024y / 3 / 14};
constexpr Time kFirstOtherRun = std::chrono::sys_days{2026y / 4 / 2};
// ECMWF's open data reaches the service up to 7:40 after a run's start, and took 8:40 until October 2025.
constexpr Seconds kOpenDataDelay = 9h;

// dwd_icon_d2 is left out, since the service mixes a model with hourly runs into it.
constexpr auto kModels = std::to_array<WeatherModel>({
    {"ecmwf_ifs", "ecmwf_ifs", 1h, 6h, kAssumedDelay, kFirstIfsRun},
    {"ecmwf_ifs025", "ecmwf_ifs025", 3h, 6h, kOpenDataDelay, kFirstOtherRun},
    {"ecmwf_aifs025_single", "ecmwf_aifs025_single", 6h, 6h, kOpenDataDelay, kFirstOtherRun},
    {"ncep_gfs_global", "ncep_gfs013", 1h, 6h, kAssumedDelay, kFirstOtherRun},
    {"ncep_hrrr_conus", "ncep_hrrr_conus", 1h, 1h, kAssumedDelay, kFirstOtherRun},
    {"dwd_icon_global", "dwd_icon", 1h, 6h, kAssumedDelay, kFirstOtherRun},
    {"dwd_icon_eu", "dwd_icon_eu", 1h, 3h, kAssumedDelay, kFirstOtherRun},
});

}  // namespace

const WeatherModel& weather_model(std::string_view name) {
  for (const WeatherModel& model : kModels) {
    if (model.name == name) {
      return model;
    }
  }
  const bool is_blend = name.ends_with("best_match") || name.ends_with("_seamless");
  throw InputError("--runs {}: {}; name one of {}", shown(name),
                   is_blend ? "is a blend whose models change with the lead and the year, so its past is no "
                              "guide to its next run"
                            : "is not a model whose run times heliocast knows",
                   fmt::join(kModels | std::views::transform(&WeatherModel::name), ", "));
}

}  // namespace heliocast::fetch
