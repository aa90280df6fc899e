#include <algorithm>

#include "commands/scoring/gates.h"
#include "commands/scoring/score_sheet.h"
#include "heliocast/core/error.h"
#include "heliocast/model/every_window.h"
#include "heliocast/model/importance.h"
#include "heliocast/report/sources.h"

namespace heliocast::commands {
namespace {

/// The rival's forecasts, for the issues and leads of `block`. NaN where it gave none.
ForecastSet rival_forecasts(model::EveryWindow& windows, const ForecastBlock& block) {
  const ForecastBlock rival =
      windows.block({block.grid.time(block.issues.front() + 1), block.grid.time(block.issues.back() + 2)});
  if (rival.issues.empty()) {
    return {std::string(kRivalName), block.forecasts[0].leads,
            std::vector(block.forecasts[0].values.size(), kMissing)};
  }
  ForecastSet set = rival.aligned_with(block);
  return {std::string(kRivalName), set.leads, std::move(set.values)};
}

/// The model that `--beats` names.
class Rival {
 public:
  Rival(const EvaluateOptions& options, const model::Config& challenger)
      : model_(model::load_model(options.rival)), predictor_(model_, options.networks) {
    if (model_.config.step != challenger.step) {
      throw InputError(
          "--beats {}: its step is {} and the model's is {}, so they forecast no interval in common",
          options.rival.string(), format_duration(model_.config.step), format_duration(challenger.step));
    }
  }

  [[nodiscard]] const model::Config& config() const { return model_.config; }

  [[nodiscard]] const model::Predictor& predictor() const { return predictor_; }

 private:
  model::Model model_;
  model::Predictor predictor_;
};

/// The model's read options, extended to what the rival reads.
io::ReadOptions read_options(const model::Model& model, const std::optional<Rival>& rival) {
  io::ReadOptions how = model.read_options();
  const io::ReadOptions other = rival ? rival->predictor().model().read_options() : how;
  for (const auto list : {&io::ReadOptions::extra_columns, &io::ReadOptions::observed_columns,
                          &io::ReadOptions::weather_names}) {
    std::ranges::copy_if(other.*list, std::back_inserter(how.*list),
                         [&](const std::string& name) { return std::ranges::count(how.*list, name) == 0; });
  }
  return how;
}

void score_site(ScoreSheet& sheet, const model::Predictor& predictor, const std::optional<Rival>& rival,
                const TimeSeries& series, Period period, const Schedule& schedule) {
  const model::Config& config = predictor.model().config;
  SiteScoring scoring(series, period, config.leads, config.levels, sheet.has_report(), schedule);
  std::optional<model::EveryWindow> rival_windows;
  if (rival) {
    rival_windows.emplace(rival->predictor(), series, period, schedule);
  }
  sheet.note_inputs(
      "model", model::EveryWindow(predictor, series, period, schedule, true).stream([&](ForecastBlock block) {
        if (rival) {
          block.forecasts.push_back(rival_forecasts(*rival_windows, block));
        }
        return scoring.take(std::move(block));
      }));
  sheet.add(scoring, predictor.trained_periods(series));
  if (config.prior == model::Prior::kGlobal) {
    sheet.note_pretraining(scoring);
  }
  if (!rival) {
    return;
  }
  sheet.note_inputs(kRivalName, rival_windows->summary());
  if (const std::size_t seen =
          scoring.scores.trained_rows(rival->predictor().trained_periods(series)).count) {
    sheet.warn(fmt::format("{}: the other model was trained on {} of the scored rows, which favours it.",
                           series.site.name, seen));
  }
}

}  // namespace

bool evaluate(const EvaluateOptions& options) {
  const model::Model model = model::load_model(options.model);
  const model::Predictor predictor(model, options.networks);
  std::optional<Rival> rival;
  if (!options.rival.empty()) {
    rival.emplace(options, model.config);
  }
  const std::vector<io::SiteFiles> sites = model::sources_for(model, options.data);
  ScoreSheet sheet(options.scores, options.data.schedule,
                   io::input_paths(options.data, sites, {options.model, options.rival}));
  if (rival && rival->config().leads != model.config.leads) {
    sheet.warn(
        fmt::format("The model has {} leads and the other has {}, so only those that both have are scored.",
                    model.config.leads, rival->config().leads));
  }
  sheet.note_horizon(options.data.schedule, model.config.step * model.config.leads);
  const Period period = options.data.period;
  const std::vector<io::Reading> readings = io::read_sites(options.data, sites, read_options(model, rival));
  if (!model.reads_weather() &&
      std::ranges::any_of(readings, [](const io::Reading& site) { return !site.weather.empty(); })) {
    sheet.warn("The model was trained without weather runs, so they serve only as a reference here.");
  }
  for (std::size_t site = 0; site < sites.size(); ++site) {
    sheet.note_reading(readings[site]);
    score_site(sheet, predictor, rival, readings[site].series, period, options.data.schedule_at(sites[site]));
  }
  report::Exhibits exhibits{.attention_of = "model", .facts = {{"Model", options.model.filename()}}};
  if (rival) {
    sheet.expect_rival();
    exhibits.facts.emplace_back("Other model", options.rival.filename());
  }
  report::add_sources(exhibits, io::input_paths(options.data, sites));
  if (!options.scores.report.empty()) {
    exhibits.attention = model::attention_map(model, readings[0].series, period);
  }
  return sheet.publish(std::move(exhibits));
}

}  // namespace heliocast::commands
