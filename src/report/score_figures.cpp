#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "heliocast/report/table.h"
#include "report/chart.h"
#include "report/figures.h"

namespace heliocast::report {
namespace {

using verify::Arm;

using verify::Findings;
using verify::Score;

constexpr const char* kRmseTitle = "daytime RMSE, W/m²";
constexpr std::size_t kMostCurves = 5;  // The most learning curves drawn for one arm.
constexpr std::size_t kMostSites = 12;

/// Undefined if the study has no CLIPER.
double cliper_rmse(const Findings& findings) {
  const auto found =
      std::ranges::find(findings.references, verify::kSkillReference, &verify::ReferenceScore::name);
  return found == findings.references.end() ? verify::kUndefined : found->rmse;
}

Extent rmse_extent(const Findings& findings) {
  Extent extent;
  extent.add(cliper_rmse(findings));
  for (const Arm& arm : findings.arms) {
    std::ranges::for_each(arm.runs, [&](const verify::SeedRun& run) { extent.add(run.rmse); });
    extent.add({{arm.rmse.mean - arm.rmse.deviation, arm.rmse.mean + arm.rmse.deviation}});
  }
  return extent;
}

std::vector<Xy> by_epoch(std::span<const double> values) {
  std::vector<Xy> points;
  for (const double value : values) {
    points.push_back({points.size() + 1.0, value});
  }
  return points;
}

Figures learning_figure(const Arm& arm) {
  const auto runs = std::span(arm.runs).first(std::min(arm.runs.size(), kMostCurves));
  Extent epochs{1, 0};
  Extent errors;
  for (const verify::SeedRun& run : runs) {
    epochs.high = std::max<double>(epochs.high, run.curve.validation.size());
    errors.add(run.curve.training);
    errors.add(run.curve.validation);
  }
  if (epochs.high == 0) {
    return {};
  }
  Chart chart(count_axis("epoch", epochs), linear_axis("RMSE, W/m²", errors));
  for (const verify::SeedRun& run : runs) {
    chart.line(by_epoch(run.curve.training), "muted thin");
    chart.line(by_epoch(run.curve.validation), "c0 thin");
  }
  chart.legend("c0", "validation");
  chart.legend("muted", "training");
  const bool cut = runs.size() < arm.runs.size();
  return chart.figure("Learning curves of " + arm.name,
                      cut ? fmt::format("The first {} of {} seeds.", runs.size(), arm.runs.size()) : "");
}

/// A labelled bar from zero.
struct Bar {
  std::string name;
  double value;
  Style style;
};

Chart bar_chart(std::span<const Bar> bars, const std::string& title) {
  Extent extent{0, 0};
  std::ranges::for_each(bars, [&](const Bar& bar) { extent.add(bar.value); });
  Chart chart(linear_axis(title, extent), bars.size());
  for (std::size_t row = 0; row < bars.size(); ++row) {
    const std::string text = fmt::format("{}: {}", bars[row].name, fixed(bars[row].value, 1));
    chart.row_label(row, text);
    chart.box({0, row - 0.16}, {bars[row].value, row + 0.16}, bars[row].style, text);
  }
  return chart;
}

}  // namespace

Figures seed_figure(const Findings& findings) {
  Chart chart(linear_axis(kRmseTitle, rmse_extent(findings)), findings.arms.size());
  chart.vertical(cliper_rmse(findings), "muted dashed");
  chart.legend("muted dashed", verify::kSkillReference);
  for (std::size_t row = 0; row < findings.arms.size(); ++row) {
    chart.row_label(row, findings.arms[row].name);
    for (const verify::SeedRun& run : findings.arms[row].runs) {
      chart.dot({run.rmse, static_cast<double>(row)}, series_style(row),
                fmt::format("seed {}: {}", run.seed, fixed(run.rmse, 2)));
    }
  }
  return chart.figure("Every run", "One dot a seed. The scatter within a row is training noise.");
}

Figures size_figure(const Findings& findings) {
  const auto size_of = [](const Arm& arm) { return std::log10(std::max<double>(arm.parameters, 1)); };
  Extent sizes;
  std::ranges::for_each(findings.arms,
                        [&](const Arm& arm) { sizes.add(arm.is_outside ? NAN : size_of(arm)); });
  Chart chart(log_axis("parameters", sizes), linear_axis(kRmseTitle, rmse_extent(findings)));
  chart.horizontal(cliper_rmse(findings), "muted dashed");
  for (std::size_t index = 0; index < findings.arms.size(); ++index) {
    const Arm& arm = findings.arms[index];
    if (arm.is_outside) {
      continue;
    }
    const auto [x, y] = Xy{size_of(arm), arm.rmse.mean};
    chart.line({{{x, y - arm.rmse.deviation}, {x, y + arm.rmse.deviation}}}, series_style(index));
    chart.dot({x, y}, series_style(index), fmt::format("{}: {}", arm.name, fixed(y, 2)));
    chart.label({x, y}, std::to_string(index + 1));
    chart.legend(series_style(index), fmt::format("{}. {}", index + 1, arm.name));
  }
  chart.legend("muted dashed", verify::kSkillReference);
  return chart.figure("Error against size", "The mean over seeds, with one standard deviation either side.");
}

Figures learning_figures(const Findings& findings) {
  Figures figures;
  std::ranges::for_each(findings.arms,
                        [&](const Arm& arm) { figures = std::move(figures) + learning_figure(arm); });
  return figures;
}

Figures forecaster_figure(std::span<const Score> scores) {
  std::vector<Bar> bars;
  for (const Score& score : scores) {
    if (score.lead == scores.front().lead) {
      bars.push_back({score.model, score.rmse, bars.empty() ? "c0" : "muted"});
    }
  }
  return bars.empty() ? Figures{}
                      : bar_chart(bars, kRmseTitle)
                            .figure(fmt::format("Error at lead {}", scores.front().lead),
                                    "Every forecaster is scored on the same rows, and a raw run on those of "
                                    "them that it has.");
}

Figures lead_figure(std::span<const Score> scores) {
  if (scores.empty() || scores.front().lead == scores.back().lead) {
    return {};
  }
  std::vector<std::string> models;
  std::map<std::string, std::vector<Xy>> lines;
  Extent errors{0, 0};
  for (const Score& score : scores) {
    if (score.model == "persistence") {
      continue;
    }
    if (!lines.contains(score.model)) {
      models.push_back(score.model);
    }
    lines[score.model].push_back({static_cast<double>(score.lead), score.rmse});
    errors.add(score.rmse);
  }
  const Extent leads{static_cast<double>(scores.front().lead), static_cast<double>(scores.back().lead)};
  Chart chart(count_axis("lead, in steps", leads), linear_axis(kRmseTitle, errors));
  for (std::size_t index = 0; index < models.size(); ++index) {
    const Style style = models[index] == verify::kSkillReference ? "ink dashed" : series_style(index);
    chart.line(lines[models[index]], style);
    chart.legend(style, models[index]);
  }
  return chart.figure("Error by lead",
                      "Lead 1 is the interval that starts at the issue time. Plain persistence is left out, "
                      "as its errors would flatten the rest.");
}

Figures site_figure(std::span<const Score> scores) {
  std::vector<Bar> bars;
  for (std::size_t rank = 0; rank < scores.size(); ++rank) {
    if (rank < kMostSites / 2 || rank + kMostSites / 2 >= scores.size()) {
      bars.push_back(
          {scores[rank].site, 100 * scores[rank].skill, scores[rank].skill < 0 ? "worse" : "better"});
    }
  }
  const std::string caption =
      bars.size() < scores.size() ? fmt::format("The best and the worst of {} sites.", scores.size()) : "";
  return bars.empty() ? Figures{} : bar_chart(bars, "skill over CLIPER, %").figure("Skill by site", caption);
}

}  // namespace heliocast::report
