#include "heliocast/commands/backtest_scores.h"

#include "commands/output/forecast_writer.h"
#include "commands/scoring/score_sheet.h"
#include "heliocast/model/every_window.h"
#include "heliocast/report/sources.h"

namespace heliocast::commands {

bool score_backtest(std::span<const BacktestStep> steps, const io::DataOptions& data,
                    const std::vector<io::SiteFiles>& sites, std::span<const io::Reading> readings,
                    const ScoreOptions& scores, const std::filesystem::path& forecasts) {
  ScoreSheet sheet(scores, data.schedule, io::input_paths(data, sites));
  const model::Config config = model::load_model(steps[0].model).config;
  sheet.note_horizon(data.schedule, config.step * config.leads);
  const std::unique_ptr<ForecastWriter> writer = interval_writer(forecasts, false, config.levels);
  for (std::size_t site = 0; site < sites.size(); ++site) {
    const TimeSeries& series = readings[site].series;
    const Schedule schedule = data.schedule_at(sites[site]);
    SiteScoring scoring(series, data.period, config.leads, config.levels, sheet.has_report(), schedule);
    model::ForecastSummary summary{.site = series.site.name};
    for (const BacktestStep& step : steps) {
      const model::Model model = model::load_model(step.model);
      const model::Predictor predictor(model);
      model::EveryWindow windows(predictor, series, data.period, schedule);
      windows.limit_issues(step.issues);
      summary.add(windows.stream([&](ForecastBlock block) {
        std::function<void()> write = writer->take({block, "model", schedule, data.period});
        return [write = std::move(write), score = scoring.take(std::move(block))] {
          write();
          score();
        };
      }));
    }
    sheet.note_reading(readings[site]);
    sheet.note_inputs("model", summary);
    sheet.add(scoring, {});
    if (config.prior == model::Prior::kGlobal) {
      sheet.note_pretraining(scoring);
    }
  }
  sheet.note(fmt::format("The model was trained {} times, each time on the rows before its first forecast.",
                         steps.size()));
  report::Exhibits exhibits{.facts = {{"Models", steps[0].model.parent_path().string()}}};
  report::add_sources(exhibits, io::input_paths(data, sites));
  const bool passed = sheet.publish(std::move(exhibits));
  writer->commit();
  return passed;
}

}  // namespace heliocast::commands
