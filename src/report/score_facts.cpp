#include "heliocast/report/score_facts.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "heliocast/core/json_list.h"

namespace heliocast::report {
namespace {

std::string name_sites(const std::string& first, std::size_t count) {
  return count == 1 ? first : fmt::format("{} and {} more site{}", first, count - 1, count > 2 ? "s" : "");
}

/// `The model`, or `"plain"` for an arm or a rival.
std::string subject(const std::string& model) {
  return model == "model" ? "The model" : fmt::format("\"{}\"", model);
}

}  // namespace

void ScoreFacts::add_references(const TimeSeries& series, Period scored, Period fit) {
  references.push_back(
      {series.site.name, fit, fit.until > series.grid.time(series.grid.rows_before(scored.from))});
}

void ScoreFacts::add_read_ahead(std::string_view model, const std::string& column) {
  if (ColumnReadAhead fact{std::string(model), column}; std::ranges::count(read_ahead, fact) == 0) {
    read_ahead.push_back(std::move(fact));
  }
}

std::vector<std::string> ScoreFacts::warnings() const {
  std::vector<std::string> sentences;
  sentences.reserve(read_ahead.size());
  for (const auto& [model, column] : read_ahead) {
    sentences.push_back(
        fmt::format("{} read the column '{}' past the issue time. Its scores hold only if those values were "
                    "known by then.",
                    subject(model), column));
  }
  return sentences;
}

std::vector<std::string> ScoreFacts::notes() const {
  std::vector<std::string> sentences;
  for (const bool includes : {false, true}) {
    if (const auto first = std::ranges::find(references, includes, &ReferenceFit::includes_scored_rows);
        first != references.end()) {
      const std::size_t count = std::ranges::count(references, includes, &ReferenceFit::includes_scored_rows);
      sentences.push_back(fmt::format(
          "{}: the references were fitted on the observations{}{}.", name_sites(first->site, count),
          count == 1 ? fmt::format(" from {} until {}", format_time(first->period.from),
                                   format_time(first->period.until))
                     : "",
          includes ? ". That includes the scored rows, as under 90 days come before them, and favours the "
                     "references"
                   : ", before the forecasts"));
    }
  }
  std::map<std::pair<std::string, std::string>, std::vector<const DroppedInput*>> by_input;
  for (const DroppedInput& dropout : dropouts) {
    by_input[{dropout.model, dropout.input}].push_back(&dropout);
  }
  // A study's arms mostly lack the same inputs, and then share a sentence.
  std::map<std::string, std::vector<std::string>> models_by_ending;
  for (const auto& [key, sites] : by_input) {
    const DroppedInput& worst = *std::ranges::max(sites, {}, &DroppedInput::share);
    models_by_ending[fmt::format("did without {} in {}{:.3g}% of its forecasts at {}.", worst.input,
                                 sites.size() > 1 ? "up to " : "", 100 * worst.share,
                                 name_sites(worst.site, sites.size()))]
        .push_back(worst.model);
  }
  for (const auto& [ending, models] : models_by_ending) {
    sentences.push_back(
        (models.size() > 1 ? fmt::format("Each of {} models", models.size()) : subject(models[0])) + ' ' +
        ending);
  }
  return sentences;
}

void ScoreFacts::add_to(Json& json) const {
  json["read_ahead"] = json_list(read_ahead, [](const ColumnReadAhead& one) {
    return Json{{"model", one.model}, {"column", one.column}};
  });
  json["dropped_inputs"] = json_list(dropouts, [](const DroppedInput& one) {
    return Json{{"site", one.site}, {"model", one.model}, {"input", one.input}, {"share", one.share}};
  });
  json["reference_periods"] = json_list(references, [](const ReferenceFit& one) {
    return Json{
        {"site", one.site}, {"from", format_time(one.period.from)}, {"until", format_time(one.period.until)}};
  });
}

void ScoreFacts::add_to(report::Table& scores) const {
  if (read_ahead.empty() && dropouts.empty()) {
    return;
  }
  constexpr std::size_t kSiteCell = 0;
  constexpr std::size_t kModelCell = 2;
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> by_site_and_model;
  for (const DroppedInput& one : dropouts) {
    by_site_and_model[{one.site, one.model}].push_back(
        fmt::format("no {} in {:.3g}%", one.input, 100 * one.share));
  }
  scores.columns.push_back({"inputs", false});
  for (std::vector<std::string>& row : scores.rows) {
    std::vector<std::string> facts = by_site_and_model[{row[kSiteCell], row[kModelCell]}];
    for (const auto& [model, column] : read_ahead) {
      if (model == row[kModelCell]) {
        facts.push_back(column + " read ahead");
      }
    }
    row.push_back(fmt::to_string(fmt::join(facts, "; ")));
  }
}

}  // namespace heliocast::report
