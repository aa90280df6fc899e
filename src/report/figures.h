#pragma once

#include <span>
#include <string>

#include "heliocast/verify/diagnostics.h"
#include "heliocast/verify/study.h"

// Each figure function gives `<figure>` elements, or nothing if there is nothing to draw.
namespace heliocast::report {

/// The class of assets/report.css that colours a verdict.
std::string_view verdict_style(verify::Verdict verdict);

std::string difference_figure(const verify::Findings& findings, verify::ScoredHours rows);
std::string seed_figure(const verify::Findings& findings);
std::string size_figure(const verify::Findings& findings);
std::string learning_figures(const verify::Findings& findings);

/// `scores` are the daytime ones of one site.
std::string forecaster_figure(std::span<const verify::Score> scores);
std::string lead_figure(std::span<const verify::Score> scores);
/// `scores` has one for each site, in descending order of skill.
std::string site_figure(std::span<const verify::Score> scores);

std::string day_figures(const verify::Diagnostics& diagnostics);
std::string breakdown_figures(const verify::Diagnostics& diagnostics);
std::string calibration_figures(const verify::Diagnostics& diagnostics);
/// `weights` is square, [query][key], oldest row first.
std::string attention_figure(std::span<const float> weights, std::string_view model);

}  // namespace heliocast::report
