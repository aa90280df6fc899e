#include <algorithm>

#include "heliocast/core/error.h"
#include "workflow/gates.h"
#include "workflow/report_facts.h"
#include "workflow/score_sheet.h"

namespace heliocast::workflow {
namespace {

/// The rival's forecasts, for the issues and leads of `table`. NaN where it gave none.
ForecastSet align(const Hindcast& rival, const Hindcast& table) {
  const ForecastSet& from = rival.forecasts[0];
  ForecastSet set{std::string(kRivalName), table.forecasts[0].leads};
  set.ghi.assign(table.issues.size() * set.leads, kMissing);
  for (std::size_t issue = 0; issue < table.issues.size(); ++issue) {
    const auto same = std::ranges::lower_bound(rival.issues, table.issues[issue]);
    if (same != rival.issues.end() && *same == table.issues[issue]) {
      std::copy_n(&from.ghi[from.at(same - rival.issues.begin(), 1)], std::min(from.leads, set.leads),
                  &set.ghi[set.at(issue, 1)]);
    }
  }
  return set;
}

/// The model that `--beats` names.
class Rival {
 public:
  Rival(const EvaluateOptions& options, const model::Config& challenger)
      : model_(model::load_model(options.rival)), predictor_(model_, options.device) {
    if (model_.config.step != challenger.step) {
      throw InputError(
          "--beats {}: its step is {} and the model's is {}, so they forecast no interval in common",
          options.rival.string(), format_duration(model_.config.step), format_duration(challenger.step));
    }
  }

  [[nodiscard]] const model::Config& config() const { return model_.config; }

  /// Adds its forecasts to `table`, and returns the periods that it was trained on.
  std::vector<Period> join(Hindcast& table, const TimeSeries& series, Period period,
                           ScoreSheet& sheet) const {
    const model::SiteForecast forecast = predictor_.every_window(series, period, false);
    sheet.note_inputs(kRivalName, forecast);
    table.forecasts.push_back(align(forecast.table, table));
    return forecast.table.trained;
  }

 private:
  model::Model model_;
  model::Predictor predictor_;
};

/// With the columns that either model reads ahead.
data::ReadOptions read_options(const model::Config& config, const std::optional<Rival>& rival) {
  data::ReadOptions how = config.read_options();
  for (const std::string& column :
       rival ? rival->config().features.known_columns : std::vector<std::string>{}) {
    if (std::ranges::count(how.extra_columns, column) == 0) {
      how.extra_columns.push_back(column);
    }
  }
  return how;
}

void note_assumed_place(ScoreSheet& sheet, const data::Reading& reading) {
  if (const Site& site = reading.series.site; reading.account.place_is_assumed) {
    sheet.note(fmt::format(
        "{}: taken to be where the model was trained, at latitude {:g} and longitude {:g}, {:g} m up.",
        site.name, site.latitude, site.longitude, site.elevation));
  }
}

}  // namespace

bool evaluate(const EvaluateOptions& options) {
  const model::Model model = model::load_model(options.model);
  const model::Predictor predictor(model, options.device);
  std::optional<Rival> rival;
  if (!options.rival.empty()) {
    rival.emplace(options, model.config);
  }
  const std::vector<data::Source> sites = sources_for(model, options.data);
  ScoreSheet sheet(options.scores, input_paths(options.data, sites, {options.model, options.rival}));
  if (rival && rival->config().leads != model.config.leads) {
    sheet.warn(
        fmt::format("The model has {} leads and the other has {}, so only those that both have are scored.",
                    model.config.leads, rival->config().leads));
  }
  const Period period = options.data.period;
  const std::vector<data::Reading> readings =
      read_sites(options.data, sites, read_options(model.config, rival));
  for (const data::Reading& site : readings) {
    model::SiteForecast forecast = predictor.every_window(site.series, period, true);
    sheet.note_inputs("model", forecast);
    note_assumed_place(sheet, site);
    const std::vector<Period> rival_trained =
        rival ? rival->join(forecast.table, site.series, period, sheet) : std::vector<Period>{};
    const Hindcast& scored = sheet.add(std::move(forecast.table), site.series, period);
    if (const std::size_t seen = verify::count_trained_rows(scored, rival_trained).count) {
      sheet.warn(fmt::format("{}: the other model was trained on {} of the scored rows, which favours it.",
                             site.series.site.name, seen));
    }
  }
  report::Exhibits exhibits{.attention_of = "model", .facts = {{"Model", options.model.filename()}}};
  if (rival) {
    exhibits.facts.emplace_back("Other model", options.rival.filename());
  }
  add_sources(exhibits, input_paths(options.data, sites));
  if (!options.scores.report.empty()) {
    exhibits.attention = model::attention_map(model, readings[0].series, period);
  }
  return sheet.publish(std::move(exhibits));
}

}  // namespace heliocast::workflow
