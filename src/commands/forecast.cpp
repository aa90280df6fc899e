#include "heliocast/commands/forecast.h"

#include <spdlog/spdlog.h>
#include <algorithm>

#include "commands/output/forecast_output.h"
#include "commands/output/site_status.h"
#include "heliocast/commands/output_checks.h"
#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/io/text.h"
#include "heliocast/model/every_window.h"
#include "heliocast/report/table.h"

namespace heliocast::commands {
namespace {

constexpr std::size_t kMostSitesInBatch = 64;
constexpr std::size_t kUsualLineBytes = 128;

class ForecastJob {
 public:
  ForecastJob(const ForecastOptions& options, const model::Model& model, std::vector<io::SiteFiles> sites)
      : options_(options),
        model_(model),
        predictor_(model, options.networks),
        sites_(std::move(sites)),
        statuses_(sites_.size()) {}

  void every_window(ForecastOutput& output) {
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      attempt(site, [&] {
        const TimeSeries series = read(site);
        const Period period = options_.data.period;
        const model::ForecastSummary summary =
            model::EveryWindow(predictor_, series, period).stream([&](const ForecastBlock& block) {
              std::string text;
              text.reserve(block.forecasts[0].values.size() * kUsualLineBytes);
              append_lines(text, block, "model", period, output);
              return [&output, text = std::move(text)] { output.write(text); };
            });
        if (summary.windows == 0) {
          throw InputError(
              "{}: no window of {} usable rows has an interval to forecast in the period, so there is "
              "nothing to write; give more rows, and check them with `heliocast inspect`",
              summary.site, model_.config.features.window);
        }
        statuses_[site].take(summary);
        warn_of_training_rows(series, summary);
      });
    }
  }

  void latest(ForecastOutput& output) {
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
      const std::vector<model::LiveForecast> forecasts = predictor_.latest(std::move(excerpts));
      std::string text;
      for (std::size_t index = 0; index < forecasts.size(); ++index) {
        const auto& [block, summary] = forecasts[index];
        statuses_[owners[index]].take(summary);
        append_lines(text, block, summary.source, options_.data.period, output);
      }
      return [&output, text = std::move(text)] { output.write(text); };
    });
  }

  [[nodiscard]] const std::vector<SiteStatus>& statuses() const { return statuses_; }

 private:
  /// In a list, a site's unusable input costs only that site.
  template <typename Work>
  void attempt(std::size_t site, const Work& work) {
    try {
      work();
    } catch (const InputError& error) {
      const io::SiteFiles& source = sites_[site];
      statuses_[site].site = source.name.empty() ? io::plain_name(source.files[0]) : source.name;
      statuses_[site].problem = error.what();
      if (options_.data.site_list.empty()) {
        throw;
      }
    }
  }

  /// `verify` cannot know that a file's forecasts are of the rows that their model learned from.
  void warn_of_training_rows(const TimeSeries& series, const model::ForecastSummary& summary) const {
    const Period forecast{std::max(summary.first_issue, options_.data.period.from),
                          std::min(summary.last_issue + series.grid.step, options_.data.period.until)};
    for (const Period trained : predictor_.sites().trained_periods(series)) {
      if (trained.from < forecast.until && forecast.from < trained.until) {
        spdlog::warn(
            "{}: the model was trained on some of these intervals, so their forecasts look better than it is",
            report::printable(summary.site));
        return;
      }
    }
  }

  TimeSeries read(std::size_t site) {
    io::ReadOptions how = model_.config.read_options();
    how.trust_clock = options_.data.trust_clock;
    how.period = options_.data.period;
    how.live = !options_.all;
    io::Reading reading = io::read_site(sites_[site], how);
    statuses_[site].take(reading, predictor_.sites().find(reading.series.site) != nullptr);
    return std::move(reading.series);
  }

  /// A site that cannot be read still gets climatology, if its place and the issue time are known.
  std::optional<model::Excerpt> latest_rows(std::size_t site) {
    std::optional<model::Excerpt> excerpt;
    attempt(site, [&] {
      excerpt = predictor_.excerpt(read(site), options_.issue);
      excerpt->trust_clock = options_.data.trust_clock;
    });
    io::ReadSettings known = sites_[site].stated;
    known.fill_from(sites_[site].remembered);
    if (excerpt || !options_.issue || !known.latitude || !known.longitude) {
      return excerpt;
    }
    TimeSeries empty{
        {sites_[site].name, *known.latitude, *known.longitude, known.elevation.value_or(0)}, {}, {}};
    const model::SiteProfile* trained_here = predictor_.sites().find(empty.site);
    // Align the grid with the one that the site was trained on.
    empty.grid = {trained_here != nullptr ? trained_here->trained[0].from : Time{}, model_.config.step, 0};
    empty.set(quantity::kGhi, {});
    return predictor_.excerpt(empty, options_.issue);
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
void require_some_forecast(const ForecastOptions& options, const ForecastOutput& output,
                           std::span<const SiteStatus> statuses) {
  if (std::ranges::all_of(statuses, &std::string::empty, &SiteStatus::source)) {
    throw InputError("{}: no site could be forecast", options.data.site_list.string());
  }
  if (!output.has_rows()) {
    throw InputError(
        "--from and --until leave none of the forecast's intervals; leave them out, add --all, or give an "
        "--issue between them");
  }
}

}  // namespace

bool write_forecasts(const ForecastOptions& options) {
  const model::Model model = model::load_model(options.model);
  std::vector<io::SiteFiles> sites = model::sources_for(model, options.data);
  check_outputs(options, sites);
  ForecastJob run(options, model, std::move(sites));
  ForecastOutput output(options.output,
                        output_format(options.output, {"csv", "json"}, options.format) == "json",
                        model.config.levels);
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
