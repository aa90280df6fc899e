#include "heliocast/model/model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "heliocast/core/error.h"
#include "heliocast/forecast/linear.h"
#include "heliocast/nn/network.h"
#include "model/members.h"

namespace heliocast::model {

const SiteProfile* Model::find(const Site& site) const {
  constexpr double kFarInLatitude = 1;  // Degrees. It spares a large fleet most of the trigonometry.
  const auto distance = [&](const SiteProfile& known) -> double {
    if (std::abs(known.site.latitude - site.latitude) > kFarInLatitude) {
      return INFINITY;
    }
    return distance_km(known.site, site) +
           (known.site.name == site.name ? 0 : 1e-6);  // The name settles a tie.
  };
  const auto nearest = std::ranges::min_element(sites, {}, distance);
  return nearest != sites.end() && same_place(nearest->site, site) ? &*nearest : nullptr;
}

std::vector<Period> Model::trained_periods(const TimeSeries& series) const {
  std::vector<Period> periods;
  for (const SiteProfile& known : sites) {
    if (same_place(known.site, series.site) || known.noons.match(series)) {
      for (const Period span : known.trained) {
        std::ranges::copy(known.noons.without_outages(span), std::back_inserter(periods));
      }
    }
  }
  return periods;
}

SiteProfile Model::profile(const Site& site) const {
  if (const SiteProfile* known = find(site)) {
    return *known;
  }
  std::vector<forecast::Climate> climates;
  double turbidity = 0;
  for (const SiteProfile& known : sites) {
    climates.push_back(known.climate);
    turbidity += std::reduce(known.turbidity.monthly.begin(), known.turbidity.monthly.end()) / 12;
  }
  SiteProfile mean{.site = site, .climate = forecast::mean_climate(climates)};
  mean.turbidity.monthly.fill(turbidity /
                              static_cast<double>(sites.size()));  // Its seasons may be the reverse.
  return mean;
}

std::size_t Model::parameters() const {
  std::size_t count = 0;
  for (const forecast::Part& part : load_parts(*this, forecast::Device::kCpu)) {
    for (const auto& member : part.members) {
      count += member->parameters();
    }
  }
  return count;
}

std::vector<std::string> member_names(const Config& config) {
  std::vector<std::string> names;
  for (int number = 1; number <= config.networks; ++number) {
    names.push_back(fmt::format("network{}", number));
  }
  if (config.with_trees || config.with_linear) {
    names.emplace_back(config.with_trees ? "trees" : "linear");
  }
  return names;
}

std::vector<forecast::Part> load_parts(const Model& model, forecast::Device device) {
  const Config& config = model.config;
  const features::WindowSet inputs(model.layout, config.features);
  std::vector<forecast::Part> parts;
  for (const std::string& name : member_names(config)) {
    const forecast::Arrays arrays = forecast::take_under(model.arrays, name);
    if (arrays.empty()) {
      continue;
    }
    const std::string kind = name.starts_with("network") ? "network" : name;
    if (parts.empty() || parts.back().name != kind) {
      parts.push_back({kind, {}});
    }
    if (kind == "network") {
      parts.back().members.push_back(
          nn::load_network(arrays, inputs, {config.network, config.levels, device}));
    } else {
      parts.back().members.push_back(
          (kind == "trees" ? forecast::load_trees : forecast::load_linear)(arrays, inputs));
    }
  }
  return parts;
}

forecast::Blend load_blend(const Model& model, forecast::Device device) {
  std::vector<forecast::Part> parts = load_parts(model, device);
  if (parts.empty()) {
    throw InputError("it holds no learner");
  }
  return {std::move(parts), forecast::take_under(model.arrays, "blend"), model.config.leads,
          model.config.levels};
}

void fit_blend(Model& model, const features::WindowSet& windows, forecast::Device device) {
  const std::vector<forecast::Part> parts = load_parts(model, device);
  if (parts.empty()) {
    throw NothingLearned();
  }
  forecast::put_under(model.arrays, "blend", forecast::Blend::fit(parts, windows, model.config.levels));
}

}  // namespace heliocast::model
