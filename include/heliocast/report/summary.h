#pragma once

#include <set>
#include <string>
#include <vector>

#include "heliocast/report/table.h"
#include "heliocast/verify/study.h"

// The tables and sentences that the terminal, the table files and the HTML report share.
namespace heliocast::report {

/// kFew keeps the first lead, the last and some between, if there are more than six.
enum class Leads { kFew, kAll };

Table score_table(const verify::Evaluation& evaluation, Leads leads);
/// The table has no rows if no forecaster gave quantiles.
Table quantile_table(const verify::Evaluation& evaluation, Leads leads);
/// For forecasts that `--daily` or `--day` chose, whose leads differ only by the time of day.
Table over_leads_table(const verify::Evaluation& evaluation);
/// How the first forecaster did against CLIPER at its first lead: a sentence for each site.
std::vector<std::string> answers(const verify::Evaluation& evaluation);

/// The leads that a table shows.
std::set<std::size_t> shown_leads(const verify::Evaluation& evaluation, Leads leads);

}  // namespace heliocast::report
