#include "heliocast/commands/forecast.h"

#include <spdlog/spdlog.h>
#include <unistd.h>
#include <algorithm>
#include <numeric>

#include "commands/output/local_days.h"
#include "commands/output/site_status.h"
#include "heliocast/commands/output_checks.h"
#include "heliocast/core/error.h"
#include "heliocast/core/output.h"
#include "heliocast/core/parallel.h"
#include "heliocast/io/text.h"
#include "heliocast/model/every_window.h"
#include "heliocast/report/table.h"

namespace heliocast::commands {
namespace {

constexpr std::size_t kMostSitesInBatch = 64;
/// Makes a live forecast's summary say what most of its wanted rows rest on, and why if that is not all that
/// the model learned from.
void name_main_basis(model::ForecastSummary& summary, const ChosenForecasts& chosen, bool has_weather,
                     bool never_had_runs) {
  summary.by_basis = model::count_bases(chosen.block, chosen.schedule, chosen.period);
  const auto most = std::ranges::max_element(summary.by_basis);
  const Basis basis = *most > 0 ? static_cast<Basis>(most - summary.by_basis.begin()) : chosen.set().basis(0);
  if (summary.problem.empty() && !never_had_runs && (basis == Basis::kHistory || basis == Basis::kNeither)) {
    summary.problem =
        has_weather ? "no weather run that had arrived by the issue time covers most of the forecast; check "
                      "the runs with `heliocast inspect`"
                    : "the model learned from weather runs, and none are given; name them with --weather";
  }
  summary.source = chosen.source_of(basis);
}

class ForecastJob {
 public:
  ForecastJob(const ForecastOptions& options, const model::Model& model, std::vector<io::SiteFiles> sites)
      : options_(options),
        model_(model),
        predictor_(model, options.networks),
        sites_(std::move(sites)),
        statuses_(sites_.size()) {}

  void every_window(ForecastWriter& output) {
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      attempt(site, [&] {
        const TimeSeries series = read(site);
        const model::ForecastSummary summary = model::EveryWindow(predictor_, series, options_.data.period,
                                                                  options_.data.schedule_at(sites_[site]))
                                                   .stream([&](const ForecastBlock& block) {
                                                     return output.take(choose(site, block, "model"));
                                                   });
        if (summary.windows == 0) {
          throw InputError(
              "{}: no window of {} usable rows has an interval to forecast {}, so there is "
              "nothing to write; give more rows, and check them with `heliocast inspect`",
              summary.site, model_.config.features.window,
              options_.data.schedule.describe().empty() ? "in the period"
                                                        : "that --daily, --day and the period leave");
        }
        statuses_[site].take(summary);
        warn_of_training_rows(series, summary);
      });
    }
  }

  void latest(ForecastWriter& output) {
    const std::size_t size = std::min(kMostSitesInBatch, sites_.size() / thread_budget() + 1);
    parallel_in_order((sites_.size() + size - 1) / size, [&](std::size_t batch) {
      std::vector<model::Excerpt> excerpts;
      std::vector<std::size_t> owners;
      for (std::size_t site = batch * size; site < std::min((batch + 1) * size, sites_.size()); ++site) {
        if (std::optional<model::Excerpt> excerpt = latest_rows(site)) {
          excerpts.push_back(std::move(*excerpt));
          owners.push_back(site);
        }
      }
      set_thread_budget(1);  // So few windows take less time than starting the kernels' threads would.
      std::vector<model::LiveForecast> forecasts = predictor_.latest(std::move(excerpts));
      std::vector<std::function<void()>> writes;
      writes.reserve(forecasts.size());
      for (std::size_t index = 0; index < forecasts.size(); ++index) {
        writes.push_back(take_live(owners[index], forecasts[index], output));
      }
      return
          [writes = std::move(writes)] { std::ranges::for_each(writes, [](const auto& write) { write(); }); };
    });
  }

  [[nodiscard]] const std::vector<SiteStatus>& statuses() const { return statuses_; }

 private:
  [[nodiscard]] ChosenForecasts choose(std::size_t site, const ForecastBlock& block,
                                       std::string_view source) const {
    Schedule schedule = options_.data.schedule_at(sites_[site]);
    if (options_.issue && schedule.day) {
      // Days count from the time that was asked for, whose step boundary may lie on the day before.
      schedule.daily = schedule.clock.shows(*options_.issue) - schedule.clock.date(*options_.issue);
    }
    return {block, source, schedule, options_.data.period,
            source == "model" ? predictor_.forecaster().day_correlations() : model::kUsualDayCorrelations};
  }

  std::function<void()> take_live(std::size_t site, model::LiveForecast& forecast, ForecastWriter& output) {
    const std::string source = forecast.summary.source;
    if (ForecastSet& set = forecast.block.forecasts[0];
        source == "model" && set.bases.empty() && !sites_[site].weather.empty()) {
      set.bases.assign(set.values.size(),
                       Basis::kHistory);  // `global` was given files that hold no run for now.
    }
    const ChosenForecasts chosen = choose(site, forecast.block, source);
    if (sites_[site].files.empty() && source == "model") {
      forecast.summary.problem.clear();  // A forecast from the runs alone was asked for.
    }
    const model::SiteProfile* known = predictor_.sites().find(forecast.block.site);
    const bool never_had_runs =
        known != nullptr && known->weather_settings.empty() && sites_[site].weather.empty();
    if (never_had_runs) {
      std::erase_if(forecast.summary.missing_inputs,
                    [](const model::MissingInput& input) { return input.is_of_runs; });
    }
    name_main_basis(forecast.summary, chosen, !sites_[site].weather.empty(), never_had_runs);
    SiteStatus& status = statuses_[site];
    status.take(forecast.summary);
    if (const Schedule& schedule = chosen.schedule;
        schedule.day &&
        has_light_after(chosen, 0, schedule.wanted_of(chosen.issue_time(0), model_.config.step))) {
      status.cautions.push_back(fmt::format(
          "the model's {} leads end before the daylight of day {} does; train one with more --leads",
          model_.config.leads, *schedule.day));
    }
    if (options_.totals && day_totals(chosen, 0).empty()) {
      status.add_problem(
          "no day has a total, since the leads end too soon or too many of today's readings are missing");
    }
    return output.take(chosen);
  }

  /// In a list, a site's unusable input costs only that site.
  template <typename Work>
  void attempt(std::size_t site, const Work& work) {
    try {
      work();
    } catch (const InputError& error) {
      statuses_[site].site = sites_[site].site_name();
      statuses_[site].add_problem(error.what());
      if (options_.data.site_list.empty()) {
        throw;
      }
    }
  }

  /// `verify` cannot know that a file's forecasts are of the rows that their model learned from.
  void warn_of_training_rows(const TimeSeries& series, const model::ForecastSummary& summary) const {
    const Period forecast{std::max(summary.first_issue, options_.data.period.from),
                          std::min(summary.last_issue + series.grid.step, options_.data.period.until)};
    for (const Period trained : predictor_.trained_periods(series)) {
      if (trained.from < forecast.until && forecast.from < trained.until) {
        spdlog::warn(
            "{}: the model was trained on some of these intervals, so their forecasts look better than it is",
            report::printable(summary.site));
        return;
      }
    }
  }

  /// A site whose readings are unusable is still forecast from its runs. If it has none, it gets climatology,
  /// given an issue time.
  io::Reading read_measurements(std::size_t site, const io::ReadOptions& how) {
    const io::SiteFiles& source = sites_[site];
    std::optional<io::Reading> empty = io::without_readings(source, Time{}, model_.config.step);
    const bool can_do_without =
        empty && (!source.weather.empty() || (options_.issue && !options_.data.site_list.empty()));
    try {
      if (!source.files.empty() || !empty) {
        return io::read_site(source, how);
      }
    } catch (const InputError& error) {
      if (!can_do_without) {
        throw;
      }
      statuses_[site].problem = error.what();
    }
    // Align the grid with the one that the site was trained on.
    if (const model::SiteProfile* trained_here = predictor_.sites().find(empty->series.site)) {
      empty->series.grid.start = trained_here->trained[0].from;
    }
    return std::move(*empty);
  }

  TimeSeries read(std::size_t site) {
    io::ReadOptions how = model_.read_options();
    how.trust_clock = options_.data.trust_clock;
    how.period = options_.data.period;
    how.live = !options_.all;
    how.issue = options_.issue;
    io::Reading reading = read_measurements(site, how);
    try {
      io::read_weather(reading, sites_[site], how);
      statuses_[site].add_problem(reading.weather_problem);
    } catch (const InputError& error) {
      if (options_.data.site_list.empty() && (options_.all || reading.series.grid.size == 0)) {
        throw;
      }
      statuses_[site].add_problem(error.what());  // The readings can still serve.
    }
    statuses_[site].take(reading,
                         model_.is_global() || predictor_.sites().find(reading.series.site) != nullptr);
    return std::move(reading.series);
  }

  std::optional<model::Excerpt> latest_rows(std::size_t site) {
    std::optional<model::Excerpt> excerpt;
    attempt(site, [&] {
      excerpt = predictor_.excerpt(read(site), options_.issue);
      excerpt->trust_clock = options_.data.trust_clock;
    });
    return excerpt;
  }

  const ForecastOptions& options_;
  const model::Model& model_;
  model::Predictor predictor_;
  std::vector<io::SiteFiles> sites_;
  std::vector<SiteStatus> statuses_;
};

void check_outputs(const ForecastOptions& options, const std::vector<io::SiteFiles>& sites) {
  const auto inputs = io::input_paths(options.data, sites, {options.model});
  check_output(options.output, OutputKind::kForecasts, inputs);
  check_output(options.status, OutputKind::kStatus, inputs);
  output_format(options.status, {"json"});
  const auto place = [](const std::filesystem::path& path) {
    return weakly_canonical(absolute(path.empty() ? "-" : path));
  };
  if (!options.status.empty() && place(options.status) == place(options.output)) {
    throw InputError("--status {}: the forecasts go there too; choose another path", options.status.string());
  }
}

/// An empty result must not replace a good file, nor pass for a forecast.
void require_some_forecast(const ForecastOptions& options, const ForecastWriter& output,
                           std::span<const SiteStatus> statuses) {
  if (std::ranges::all_of(statuses, &std::string::empty, &SiteStatus::source)) {
    throw InputError("{}: no site could be forecast", options.data.site_list.string());
  }
  if (!output.has_rows() && (options.totals || options.data.schedule.day)) {
    throw InputError(
        "the forecast holds {}; check --local, --from and --until, or train a model with more --leads",
        options.totals ? "no whole day to total" : "no interval of the day that --day asks for");
  }
  if (!output.has_rows()) {
    throw InputError(
        "--from and --until leave none of the forecast's intervals; leave them out, add --all, or give an "
        "--issue between them");
  }
}

/// A live forecast that goes to a terminal is a chart, unless a format is asked for.
std::unique_ptr<ForecastWriter> open_writer(const ForecastOptions& options,
                                            const std::vector<double>& levels) {
  const bool can_chart = !options.all && !options.totals;
  const bool to_terminal = can_chart && options.format.empty() && options.output.empty() &&
                           options.data.site_list.empty() && isatty(STDOUT_FILENO) != 0;
  const std::string format =
      output_format(options.output, {"csv", "json", "svg"}, to_terminal ? "chart" : options.format);
  if (format == "csv" || format == "json") {
    return (options.totals ? total_writer : interval_writer)(options.output, format == "json", levels);
  }
  if (!can_chart) {
    throw InputError("a chart shows one forecast, with its totals; leave out {}, or write CSV or JSON",
                     options.all ? "--all" : "--totals");
  }
  if (to_terminal) {
    spdlog::info("--format csv, -o FILE or a pipe gives this forecast as a table");
  }
  return chart_writer(options.output, format == "svg");
}

/// The sites, without the runs that the model cannot read.
std::vector<io::SiteFiles> sites_for(const model::Model& model, const ForecastOptions& options) {
  std::vector<io::SiteFiles> sites = model::sources_for(model, options.data, true);
  check_outputs(options, sites);
  if (!model.reads_weather() &&
      !std::ranges::all_of(sites, [](const io::SiteFiles& site) { return site.weather.empty(); })) {
    spdlog::warn(
        "the model was trained without weather runs, so it does not read them; train it with --weather");
    std::ranges::for_each(sites, [](io::SiteFiles& site) { site.weather.clear(); });
  }
  return sites;
}

}  // namespace

bool write_forecasts(const ForecastOptions& options) {
  if (options.data.schedule.daily && !options.all) {
    throw InputError("--daily chooses among many forecasts, so it needs --all; for one, give --issue TIME");
  }
  const model::Model model = model::load_model(options.model);
  ForecastJob run(options, model, sites_for(model, options));
  const std::unique_ptr<ForecastWriter> writer = open_writer(options, model.config.levels);
  ForecastWriter& output = *writer;
  std::optional<Output> status;
  if (!options.status.empty()) {
    status.emplace(options.status);
  }
  const auto write_status = [&] {
    if (status) {
      status->write(status_json(run.statuses()));
      status->commit();
    }
  };
  try {
    options.all ? run.every_window(output) : run.latest(output);
    log_statuses(run.statuses(), !options.all, !options.all && !options.issue);
    require_some_forecast(options, output, run.statuses());
  } catch (const InputError&) {
    write_status();  // Otherwise an older status file would go on saying that all is well.
    throw;
  }
  output.commit();
  write_status();
  return std::ranges::all_of(run.statuses(), &std::string::empty, &SiteStatus::problem);
}

}  // namespace heliocast::commands
