#pragma once

// Comparisons in words, tables and JSON, as the terminal, the table files and the HTML report share them.

#include "heliocast/core/json.h"
#include "heliocast/report/summary.h"
#include "heliocast/verify/study.h"

namespace heliocast::report {

/// What is compared, such as `window 12 against 24, with attention`.
std::string subject_of(const verify::Effect& effect);
/// Such as `+1.2% (+0.2 to +2.2)`.
std::string estimate_of(const verify::Effect& effect);
/// The subject, the verdict and the estimate.
std::string answer(const verify::Effect& effect);
std::string answer(const verify::Comparison& comparison);

/// The lead, the place and the period, such as `1h ahead, at 26 sites, from 2012-01-11 to 2024-12-31`.
std::string scope_of(const verify::Study& study, const verify::LeadFindings& found);
/// What the intervals allow for, as a sentence.
std::string interval_meaning(std::span<const verify::Effect> effects);
/// A few lines for a terminal.
std::string conclusion(const verify::Study& study, const verify::LeadFindings& found);

/// The daytime RMSE of each arm and reference, at each lead.
Table rmse_table(const verify::Study& study);
/// A row for each arm, and then one for each reference.
Table arm_table(const verify::Findings& findings, const std::string& scope);
Table comparison_table(const verify::Findings& findings, verify::ScoredHours rows);
Table effect_table(std::span<const verify::Effect> effects, const std::string& scope);
Table subset_table(const verify::Findings& findings, const std::string& scope);
Table subset_score_table(const verify::Findings& findings, const std::string& scope);
/// A row for each site, with each arm's RMSE.
Table site_table(const verify::LeadFindings& found, const std::string& scope);

Json comparison_json(const verify::Comparison& comparison);
Json effect_json(const verify::Effect& effect);

// These are for several forecasters in `verify`, and give nothing otherwise.
Table contest_table(const verify::Evaluation& evaluation, Leads leads);
/// At the first lead.
std::vector<std::string> contest_answers(const verify::Evaluation& evaluation);
void add_contests(Json& json, std::span<const verify::LeadContest> contests);

}  // namespace heliocast::report
