#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "heliocast/report/table.h"
#include "report/chart.h"
#include "report/figures.h"

namespace heliocast::report {
namespace {

using verify::Diagnostics;
using verify::Moment;

constexpr std::size_t kLargestMap = 48;  // The most cells along a side of the attention map.

Figures day_figure(const verify::Day& day, const std::string& model) {
  const auto trace = [&](double Moment::* value) {
    std::vector<Xy> points;
    std::ranges::for_each(day.moments, [&](const Moment& m) { points.push_back({m.hour, m.*value}); });
    return points;
  };
  Extent irradiance{0, 0};
  for (const Moment& m : day.moments) {
    irradiance.add({{std::max(m.observed, 0.0), m.clear_sky, m.forecast, m.high}});
  }
  Chart chart(count_axis("hour, mean solar time", {day.moments.front().hour, day.moments.back().hour}),
              linear_axis("GHI, W/m²", irradiance));
  chart.band(trace(&Moment::low), trace(&Moment::high), "c0");
  const auto draw = [&](double Moment::* value, Style style, std::string_view name) {
    chart.line(trace(value), style);
    chart.legend(style, name);
  };
  draw(&Moment::clear_sky, "muted dashed", "clear sky");
  draw(&Moment::observed, "ink", "observed");
  draw(&Moment::forecast, "c0", model);
  if (std::ranges::any_of(day.moments, [](const Moment& m) { return std::isfinite(m.low); })) {
    chart.legend("c0 band", "outermost quantiles");
  }
  return chart.figure(fmt::format("The {} day", day.role),
                      fmt::format("{}, {}. RMSE {} W/m².", day.site, format_time(day.date).substr(0, 10),
                                  fixed(day.rmse, 1)));
}

/// `name_of(key)` labels a pair of bars.
template <typename Key, typename NameOf>
Chart group_chart(const verify::Breakdown<Key>& groups, const std::string& model, const std::string& axis,
                  NameOf name_of) {
  std::vector<std::string> names;
  Extent errors{0, 0};
  for (const auto& [key, group] : groups) {
    names.push_back(name_of(key));
    errors.add({{group.rmse, group.reference_rmse}});
  }
  Chart chart(category_axis(axis, names), linear_axis("daytime RMSE, W/m²", errors));
  const double width = std::min(0.4, 0.1 * groups.size());
  std::size_t index = 0;
  for (const auto& entry : groups) {
    const verify::GroupError& group = entry.second;
    const auto bar = [&](double side, double rmse, Style style) {
      chart.box({index + side * width, 0}, {static_cast<double>(index), rmse}, style,
                fmt::format("{}: {} on {} rows", names[index], fixed(rmse, 1), group.n));
    };
    bar(-1, group.rmse, "c0");
    bar(1, group.reference_rmse, "muted");
    ++index;
  }
  chart.legend("c0", model);
  chart.legend("muted", verify::kSkillReference);
  return chart;
}

/// Three classes, each named with its share of the rows.
template <typename Key>
Chart class_chart(const verify::Breakdown<Key>& groups, const std::string& model, const std::string& axis,
                  const std::array<std::string_view, 3>& names) {
  double total = 0;
  std::ranges::for_each(groups, [&](const auto& entry) { total += entry.second.n; });
  return group_chart(groups, model, axis + " (share of rows)", [&](Key key) {
    return fmt::format("{} ({:.0f}%)", names[static_cast<int>(key)], 100 * groups.at(key).n / total);
  });
}

Figures scatter_figure(const Diagnostics& diagnostics) {
  const verify::Density& density = diagnostics.density;
  const std::size_t most = std::ranges::max(density.counts);
  std::vector<double> shades;
  shades.reserve(density.counts.size());
  for (const std::size_t count : density.counts) {
    shades.push_back(count == 0 ? 0 : std::log(2.0 * count) / std::log(2.0 * most));
  }
  const Extent extent{0, density.width * verify::Density::kBins};
  Chart chart(count_axis("observed GHI, W/m²", extent), count_axis("forecast GHI, W/m²", extent));
  chart.heat(shades, verify::Density::kBins);
  chart.line({{{0, 0}, {extent.high, extent.high}}}, "ink thin");
  chart.shade_legend("1 row", fmt::format("{} rows, on a log scale", most));
  return chart.figure("Forecast against observation", "Perfect forecasts would lie on the line.");
}

Figures bias_figure(const Diagnostics& diagnostics) {
  Extent forecasts{0, 0};
  Extent biases{0, 0};
  for (const verify::Decomposition& parts : diagnostics.decompositions) {
    for (const auto& [forecast, bias] : parts.bins) {
      forecasts.add(forecast);
      biases.add({{bias, -bias}});
    }
  }
  Chart chart(linear_axis("forecast GHI, W/m²", forecasts), linear_axis("mean error, W/m²", biases));
  chart.horizontal(0, "ink thin");
  for (const verify::Decomposition& parts : diagnostics.decompositions) {
    const Style style = &parts == diagnostics.decompositions.data() ? "c0" : "muted";
    std::vector<Xy> points;
    for (const auto& [forecast, bias] : parts.bins) {
      points.push_back({forecast, bias});
      chart.dot(points.back(), style, fixed(bias, 1));
    }
    chart.line(points, style);
    chart.legend(style, parts.model);
  }
  return chart.figure("Calibration (Murphy-Winkler)",
                      "The mean error of similar forecasts. Above zero they were too high.");
}

Figures reliability_figure(std::span<const verify::Reliability> sets) {
  Chart chart(linear_axis("quantile level, %", {0, 100}), linear_axis("observations below it, %", {0, 100}));
  chart.line({{{0, 0}, {100, 100}}}, "ink thin");
  for (std::size_t index = 0; index < sets.size(); ++index) {
    std::vector<Xy> points;
    for (std::size_t level = 0; level < sets[index].levels.size(); ++level) {
      points.push_back({100 * sets[index].levels[level], 100 * sets[index].below[level]});
      chart.dot(points.back(), series_style(index), fixed(points.back().y, 1));
    }
    chart.line(points, series_style(index));
    chart.legend(series_style(index), sets[index].model);
  }
  return sets.empty() ? Figures{} : chart.figure("Reliability", "Reliable quantiles lie on the diagonal.");
}

}  // namespace

Figures day_figures(const Diagnostics& diagnostics) {
  Figures figures;
  for (const verify::Day& day : diagnostics.days) {
    figures = std::move(figures) + day_figure(day, diagnostics.model);
  }
  return figures;
}

Figures breakdown_figures(const Diagnostics& diagnostics) {
  const std::string& model = diagnostics.model;
  const auto number = [](int key) { return std::to_string(key); };
  const auto month = [](int key) {
    return std::string("JanFebMarAprMayJunJulAugSepOctNovDec").substr(3 * (key - 1), 3);
  };
  Figures figures =
      group_chart(diagnostics.by_hour, model, "hour, mean solar time", number).figure("Error by hour", "") +
      group_chart(diagnostics.by_month, model, "month", month).figure("Error by month", "") +
      group_chart(diagnostics.by_year, model, "year", number).figure("Error by year", "");
  if (!diagnostics.by_sky.empty()) {
    figures = std::move(figures) +
              class_chart(diagnostics.by_sky, model, "observed sky", {"overcast", "broken", "clear"})
                  .figure("Error by sky condition",
                          fmt::format("Overcast is a clear-sky index under {}, and clear is {} or more.",
                                      verify::kOvercastIndex, verify::kClearIndex));
  }
  if (!diagnostics.by_ramp.empty()) {
    figures = std::move(figures) +
              class_chart(diagnostics.by_ramp, model, "observed ramp", {"down", "none", "up"})
                  .figure("Error in ramps",
                          fmt::format("A ramp changes the clear-sky index by {} or more in one step.",
                                      verify::kRampChange));
  }
  return figures;
}

Figures calibration_figures(const Diagnostics& diagnostics) {
  return scatter_figure(diagnostics) + bias_figure(diagnostics) + reliability_figure(diagnostics.reliability);
}

Figures attention_figure(std::span<const float> weights, std::string_view model) {
  const auto rows = static_cast<std::size_t>(std::sqrt(weights.size()));
  if (rows == 0) {
    return {};
  }
  const std::size_t side = std::min(rows, kLargestMap);
  std::vector<double> shades(side * side);  // A long window's cell shows the greatest weight in it.
  for (std::size_t cell = 0; cell < rows * rows; ++cell) {
    double& shade = shades[cell / rows * side / rows * side + cell % rows * side / rows];
    shade = std::max<double>(shade, weights[cell]);
  }
  const auto [least, greatest] = std::ranges::minmax(weights);
  const double most = std::max<double>(greatest, 2.0 / rows);  // so that uniform attention looks pale
  std::ranges::for_each(shades, [most](double& shade) { shade /= most; });
  Axis keys = count_axis("row attended to, in steps before the latest", {-0.5, rows - 0.5});
  keys.grid = false;
  std::swap(keys.low, keys.high);
  Axis queries = keys;
  queries.title = "attending row";
  Chart chart(keys, queries);
  chart.heat(shades, side);
  chart.shade_legend("0", fixed(most, 3));
  return chart.figure(
      fmt::format(R"(Mean attention of "{}")", model),
      fmt::format("The weights lie between {} and {}. Uniform attention would give {} everywhere.",
                  fixed(least, 4), fixed(greatest, 4), fixed(1.0 / rows, 4)));
}

}  // namespace heliocast::report
