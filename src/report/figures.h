#pragma once

#include <span>
#include <string>

#include "heliocast/verify/diagnostics.h"
#include "heliocast/verify/study.h"
#include "report/chart.h"

// Each figure function gives a list of figures, which is empty if there is nothing to draw.
namespace heliocast::report {

/// The class of assets/report.css that colours a verdict.
std::string_view verdict_style(verify::Verdict verdict);

Figures effect_figure(const verify::Findings& findings);
/// The rest of these are for one comparison, by its index.
Figures forest_figure(const verify::Findings& findings, std::size_t pair);
Figures subset_figure(const verify::Findings& findings, std::size_t pair);
Figures lead_effect_figure(const verify::Study& study, std::size_t pair);

Figures sweep_figures(const verify::Study& study, const verify::Findings& findings);
Figures seed_figure(const verify::Findings& findings);
Figures size_figure(const verify::Findings& findings);
Figures learning_figures(const verify::Findings& findings);

/// `scores` are the daytime ones of one site.
Figures forecaster_figure(std::span<const verify::Score> scores);
Figures lead_figure(std::span<const verify::Score> scores);
/// `scores` has one for each site, in descending order of skill.
Figures site_figure(std::span<const verify::Score> scores);

Figures day_figures(const verify::Diagnostics& diagnostics);
Figures breakdown_figures(const verify::Diagnostics& diagnostics);
Figures calibration_figures(const verify::Diagnostics& diagnostics);
/// `weights` is square, [query][key], oldest row first.
Figures attention_figure(std::span<const float> weights, std::string_view model);

}  // namespace heliocast::report
