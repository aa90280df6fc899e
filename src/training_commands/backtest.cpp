#include "heliocast/training_commands/backtest.h"

#include <algorithm>
#include <charconv>

#include <spdlog/spdlog.h>

#include "heliocast/commands/backtest_scores.h"
#include "heliocast/commands/output_checks.h"
#include "heliocast/core/error.h"
#include "heliocast/core/output.h"
#include "heliocast/core/parallel.h"
#include "heliocast/core/progress.h"
#include "heliocast/core/text.h"
#include "heliocast/train/provenance.h"
#include "heliocast/train/train.h"

namespace heliocast::commands {
namespace {

namespace fs = std::filesystem;
using std::chrono::days;

constexpr std::size_t kMaxSteps = 1000;

/// The time from one training to the next: calendar months, or else days.
struct Cycle {
  std::chrono::months months{};
  days length{};

  /// A month with fewer days gives its last.
  [[nodiscard]] Time after(Time first, int count) const {
    const std::chrono::sys_days day = floor<days>(first);
    const std::chrono::year_month_day date = std::chrono::year_month_day{day} + months * count;
    const std::chrono::sys_days real =
        std::min<std::chrono::sys_days>(date, date.year() / date.month() / std::chrono::last);
    return real + length * count + (first - day);
  }
};

Cycle parse_cycle(const std::string& text) {
  int count = 1;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  std::string unit = lower_case(trim(rest));
  unit.resize(unit.size() - (unit.ends_with('s') ? 1 : 0));
  const int months = unit == "month" || unit == "mo" ? 1 : unit == "year" || unit == "y" ? 12 : 0;
  const int length = unit == "day" || unit == "d" ? 1 : unit == "week" || unit == "w" ? 7 : 0;
  if (count < 1 || count > 1000 || months + length == 0) {
    throw InputError(
        "--every {}: write a whole number of days, weeks, months or years, such as 14d or 1month", text);
  }
  return {std::chrono::months{months * count}, days{length * count}};
}

/// A model's name changes with anything that could change the model, so only the same one is ever reused.
std::vector<BacktestStep> plan_steps(const BacktestOptions& options, Cycle cycle, const model::Config& config,
                                     std::span<const io::Reading> readings) {
  const Period period = options.data.period;
  const Time end = std::min(period.until, std::ranges::max(readings, {}, [](const io::Reading& site) {
                                            return site.series.grid.end();
                                          }).series.grid.end());
  if (period.from >= end) {
    throw InputError("--from {}: the data ends at {}, so nothing is left to forecast",
                     format_time(period.from), format_time(end));
  }
  std::vector<BacktestStep> steps;
  for (int count = 0; cycle.after(period.from, count) < end; ++count) {
    if (steps.size() == kMaxSteps) {
      throw InputError("--every {}: gives more trainings than the limit of {}; train less often",
                       options.every, kMaxSteps);
    }
    steps.push_back({{cycle.after(period.from, count), std::min(cycle.after(period.from, count + 1), end)}});
  }
  for (BacktestStep& step : steps) {
    std::string identity = config.identity + train::Provenance::current(options.device).tag(config);
    for (const io::Reading& site : readings) {
      identity += fingerprint(site.series, {.until = step.issues.from});
    }
    step.model = options.folder / "models" /
                 fmt::format("{:.10}-{:.12}.model", format_time(step.issues.from), content_hash(identity));
  }
  return steps;
}

void train_step(const BacktestStep& step, const model::Config& config, std::span<const io::Reading> readings,
                train::Device device) {
  // A site that has yet to start is forecast as an unknown one.
  std::vector<io::Reading> started;
  std::ranges::copy_if(readings, std::back_inserter(started),
                       [&](const io::Reading& site) { return site.series.grid.start < step.issues.from; });
  try {
    const train::Trained trained = train::train_model(config, started.empty() ? readings : started,
                                                      {{.until = step.issues.from}, device});
    write_output(step.model, model::serialize(trained.model));
  } catch (const InputError& error) {
    throw InputError("training on the rows before {}: {}", format_time(step.issues.from), error.what());
  }
}

}  // namespace

bool backtest(const BacktestOptions& options) {
  if (options.data.period.from == Time::min()) {
    throw InputError(
        "--from is required: the first model is trained on the rows before it, and forecasts from then on");
  }
  const Cycle cycle = parse_cycle(options.every);
  const model::Config config = model::resolve_config(options.config, options.data);
  const std::vector<io::SiteFiles> sites = io::sources(options.data);
  ScoreOptions scores = options.scores;
  scores.report = options.folder / "report.html";
  scores.json_copy = options.folder / "scores.json";
  const fs::path forecasts = options.folder / "forecasts.csv";
  const std::vector<fs::path> inputs = io::input_paths(options.data, sites, {options.config.name});
  check_output(scores.report, OutputKind::kReport, inputs);
  check_output(scores.json_copy, OutputKind::kScores, inputs);
  check_output(forecasts, OutputKind::kForecasts, inputs);

  io::DataOptions all_rows = options.data;
  all_rows.period.from = Time::min();
  const std::vector<io::Reading> readings = io::read_sites(all_rows, sites, config.read_options());
  const std::vector<BacktestStep> steps = plan_steps(options, cycle, config, readings);
  std::vector<BacktestStep> missing;
  std::ranges::copy_if(steps, std::back_inserter(missing),
                       [](const BacktestStep& step) { return !fs::exists(step.model); });
  spdlog::info("{}: {} of {} models to train", options.folder.string(), missing.size(), steps.size());
  {
    Progress progress("Training", static_cast<double>(missing.size()));
    parallel_for(missing.size(), [&](std::size_t index) {
      train_step(missing[index], config, readings, options.device);
      progress.advance(
          1, fmt::format("trained on the rows before {:.10}", format_time(missing[index].issues.from)));
    });
  }
  const bool passed = score_backtest(steps, options.data, sites, readings, scores, forecasts);
  spdlog::info("{}: wrote forecasts.csv, scores.json and report.html", options.folder.string());
  return passed;
}

}  // namespace heliocast::commands
