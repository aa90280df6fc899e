// The figures of a study's comparisons.

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "heliocast/report/verdicts.h"
#include "report/figures.h"

namespace heliocast::report {
namespace {

using verify::Effect;
using verify::Verdict;

constexpr const char* kChangeTitle = "change in daytime RMSE, % (left is better)";

Axis change_axis(std::span<const Effect> effects) {
  Extent extent{0, 0};
  for (const Effect& one : effects) {
    extent.add({{one.low, one.percent, one.high}});
  }
  return linear_axis(kChangeTitle, extent);
}

void draw_effects(Chart& chart, std::span<const Effect> effects) {
  chart.vertical(0, "ink thin");
  for (std::size_t row = 0; row < effects.size(); ++row) {
    const Effect& effect = effects[row];
    const auto y = static_cast<double>(row);
    chart.line({{{effect.low, y}, {effect.high, y}}}, verdict_style(effect.verdict));
    chart.dot({effect.percent, y}, verdict_style(effect.verdict), answer(effect));
  }
  for (const Verdict verdict : {Verdict::kBetter, Verdict::kWorse, Verdict::kNoDetectableDifference}) {
    chart.legend(verdict_style(verdict), verdict_name(verdict));
  }
}

Chart listed_effects(std::span<const Effect> effects, std::span<const std::string> labels) {
  Chart chart = Chart::listing(change_axis(effects), labels);
  draw_effects(chart, effects);
  return chart;
}

Figures sweep_figure(const verify::Sweep& sweep, const verify::Findings& findings) {
  // Values such as 1, 10 and 100 are spread on a log scale.
  const bool logarithmic = sweep.values.front() > 0 && sweep.values.back() >= 8 * sweep.values.front();
  const auto x_of = [&](double value) { return logarithmic ? std::log10(value) : value; };
  const double room = (x_of(sweep.values.back()) - x_of(sweep.values.front())) / 20 + 1e-9;
  Axis x{sweep.factor + (logarithmic ? ", on a log scale" : ""), x_of(sweep.values.front()) - room,
         x_of(sweep.values.back()) + room};
  for (const double value : sweep.values) {
    if (x.ticks.empty() || x_of(value) - x.ticks.back().value > 2 * room) {
      x.ticks.push_back({x_of(value), fmt::format("{:g}", value)});
    }
  }
  Extent errors;
  for (const verify::Sweep::Line& line : sweep.lines) {
    for (const std::size_t arm : line.arms) {
      const auto [mean, deviation] = findings.arms[arm].rmse;
      errors.add({{mean, mean - deviation, mean + deviation}});
    }
  }
  Chart chart(std::move(x), linear_axis("daytime RMSE, W/m²", errors));
  for (std::size_t index = 0; index < sweep.lines.size(); ++index) {
    const verify::Sweep::Line& line = sweep.lines[index];
    std::vector<Xy> points;
    for (const std::size_t arm : line.arms) {
      const auto [mean, deviation] = findings.arms[arm].rmse;
      const Xy point = points.emplace_back(x_of(sweep.values[points.size()]), mean);
      chart.line({{{point.x, mean - deviation}, {point.x, mean + deviation}}},
                 std::string(series_style(index)) + " thin");
      chart.dot(point, series_style(index), fmt::format("{}: {}", findings.arms[arm].name, fixed(mean, 2)));
    }
    chart.line(points, series_style(index));
    if (!line.held.empty()) {
      chart.legend(series_style(index), line.held);
    }
  }
  return chart.figure("Error against " + sweep.factor,
                      findings.arms[0].runs.size() > 1
                          ? "The mean over seeds, with one standard deviation either side."
                          : "");
}

}  // namespace

std::string_view verdict_style(Verdict verdict) {
  return verdict == Verdict::kBetter ? "better" : verdict == Verdict::kWorse ? "worse" : "muted";
}

Figures effect_figure(const verify::Findings& findings) {
  if (findings.effects.empty()) {
    return {};
  }
  Chart chart(change_axis(findings.effects), findings.effects.size());
  draw_effects(chart, findings.effects);
  for (std::size_t row = 0; row < findings.effects.size(); ++row) {
    const Effect& effect = findings.effects[row];
    const auto& [from, to, held] = effect.change;
    chart.row_label(row, to.empty() ? effect.b + " vs " + effect.a
                                    : fmt::format("{} vs {}{}{}", to, from, held.empty() ? "" : "; ", held));
  }
  return chart.figure(
      "All comparisons",
      interval_meaning(findings.effects) +
          " Verdicts also allow for the number of comparisons, so a line can miss zero without one.");
}

Figures forest_figure(const verify::Findings& findings, std::size_t pair) {
  const Effect& effect = findings.effects[pair];
  std::vector<Effect::AtSite> sites = effect.sites;
  if (sites.empty()) {
    return {};
  }
  std::ranges::stable_sort(sites, std::greater{}, &Effect::AtSite::percent);
  std::vector<std::string> labels(sites.size());
  std::ranges::transform(sites, labels.begin(), &Effect::AtSite::site);
  // A few wide intervals would squeeze the rest together, so they are cut at the edge.
  const double reach = (sites.front().percent - sites.back().percent) / 2;
  Extent extent{0, 0};
  extent.add({{effect.low, effect.high}});
  for (const Effect::AtSite& site : sites) {
    extent.add({{std::max(site.low, sites.back().percent - reach), site.percent,
                 std::min(site.high, sites.front().percent + reach)}});
  }
  Chart chart = Chart::listing(linear_axis(kChangeTitle, extent), labels);
  const double last = static_cast<double>(sites.size()) - 0.3;
  chart.box({effect.low, -0.7}, {effect.high, last}, "c1 band", answer(effect));
  chart.vertical(0, "ink thin");
  for (std::size_t row = 0; row < sites.size(); ++row) {
    const auto y = static_cast<double>(row);
    chart.line({{{sites[row].low, y}, {sites[row].high, y}}}, "muted thin");
    chart.dot({sites[row].percent, y}, "c0",
              fmt::format("{}: {}%", sites[row].site, fixed(sites[row].percent, 1)));
  }
  chart.vertical(effect.percent, "c1");
  chart.legend("c0", "one site");
  chart.legend("c1", "all sites: " + estimate_of(effect));
  return chart.figure(
      "By site: " + subject_of(effect),
      fmt::format(
          "The RMSE is higher at {} sites and lower at {}, with a standard deviation of {}%. A site's 95% "
          "interval is over its days{}.",
          effect.higher, effect.lower, fixed(effect.spread, 1),
          findings.arms[0].runs.size() > 1 ? " and seeds" : ", and leaves out the luck of its one seed"));
}

Figures subset_figure(const verify::Findings& findings, std::size_t pair) {
  std::vector<Effect> effects;
  std::vector<std::string> labels;
  for (const verify::Subset& subset : findings.subsets) {
    effects.push_back(subset.effects[pair]);
    labels.push_back(subset.by == "sky" || subset.by == "ramp" ? subset.by + ": " + subset.name
                                                               : subset.name);
  }
  return effects.empty() ? Figures{}
                         : listed_effects(effects, labels)
                               .figure("By subset: " + subject_of(findings.effects[pair]),
                                       "Lines are 95% intervals. Sky and ramp are those that were observed, "
                                       "which favours a forecast that leans their way.");
}

Figures lead_effect_figure(const verify::Study& study, std::size_t pair) {
  std::vector<Effect> effects;
  std::vector<std::string> labels;
  for (const verify::LeadFindings& found : study.leads) {
    effects.push_back(found.overall.effects[pair]);
    labels.push_back(format_duration(study.step * found.lead) + " ahead");
  }
  return effects.size() < 2 ? Figures{}
                            : listed_effects(effects, labels)
                                  .figure("By lead: " + subject_of(effects[0]), interval_meaning(effects));
}

Figures sweep_figures(const verify::Study& study, const verify::Findings& findings) {
  Figures figures;
  for (const verify::Sweep& sweep : study.sweeps) {
    figures = std::move(figures) + sweep_figure(sweep, findings);
  }
  return figures;
}

}  // namespace heliocast::report
