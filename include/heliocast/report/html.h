#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "heliocast/core/forecast_block.h"
#include "heliocast/verify/study.h"

// Self-contained pages: inline SVG and CSS, no scripts and no links to other files. The charts summarise, so
// a page's size does not grow with the length of the data.
namespace heliocast::report {

/// What a page shows beside the scores. Every part may be empty.
struct Exhibits {
  /// The forecasts to draw, pooled. Each site's first forecaster is the subject, and `cliper` stands beside
  /// it. The charts are for the first lead at which there is anything to score.
  std::span<const ForecastBlock> sites;
  /// Mean attention weights, [query][key], square, oldest row first.
  std::vector<float> attention;
  std::string attention_of;  ///< The model or arm that the attention weights belong to.
  /// Where the page came from, such as {"Model", "thar.model"}. Plain text.
  std::vector<std::pair<std::string, std::string>> facts;
};

/// The page of `evaluate --report` and `verify --report`.
std::string evaluation_page(const verify::Evaluation& evaluation, const Exhibits& exhibits);

struct StudyReport {
  std::string page;
  std::map<std::string, std::string>
      figures;  ///< The page's figures as standalone SVG, by their files' names.
};

/// The `report.html` of `ablate`. `exhibits.sites` would hold the forecasts of one run of the best arm.
StudyReport study_report(const verify::Study& study, const Exhibits& exhibits);

}  // namespace heliocast::report
