#include "heliocast/workflow/forecast.h"

#include <spdlog/spdlog.h>
#include <algorithm>

#include "heliocast/core/error.h"
#include "heliocast/report/table.h"
#include "workflow/csv_lines.h"
#include "workflow/forecast_output.h"
#include "workflow/output_checks.h"
#include "workflow/site_status.h"

namespace heliocast::workflow {
namespace {

constexpr std::size_t kMostSitesInBatch = 64;
constexpr std::size_t kLinesInBlock = 8192;

class Run {
 public:
  Run(const ForecastOptions& options, const model::Model& model, std::vector<data::Source> sites)
      : options_(options),
        model_(model),
        predictor_(model, options.device),
        sites_(std::move(sites)),
        statuses_(sites_.size()) {}

  void every_window(ForecastOutput& output) {
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      model::SiteForecast forecast;
      attempt(site, [&] {
        forecast = predictor_.every_window(read(site), options_.data.period, false);
        if (forecast.table.issues.empty()) {
          throw InputError(
              "{}: no window of {} usable rows has an interval to forecast in the period, so there is "
              "nothing to write; give more rows, and check them with `heliocast inspect`",
              forecast.table.site.name, model_.config.features.window);
        }
        statuses_[site].take(forecast);
        warn_of_training_rows(forecast.table);
      });
      const ForecastLines lines(forecast, options_.data.period, output);
      write_lines(output, forecast.table.issues.size(), kLinesInBlock / model_.config.leads + 1,
                  std::bind_front(&ForecastLines::append, &lines));
    }
  }

  void latest(ForecastOutput& output) {
    const std::size_t size = std::min(kMostSitesInBatch, sites_.size() / thread_budget() + 1);
    write_lines(output, (sites_.size() + size - 1) / size, 1, [&](std::string& text, std::size_t batch) {
      std::vector<model::Excerpt> excerpts;
      std::vector<std::size_t> owners;
      for (std::size_t site = batch * size; site < std::min((batch + 1) * size, sites_.size()); ++site) {
        if (std::optional<model::Excerpt> excerpt = latest_rows(site)) {
          excerpts.push_back(std::move(*excerpt));
          owners.push_back(site);
        }
      }
      const std::vector<model::SiteForecast> forecasts = predictor_.latest(std::move(excerpts));
      for (std::size_t index = 0; index < forecasts.size(); ++index) {
        statuses_[owners[index]].take(forecasts[index]);
        ForecastLines(forecasts[index], options_.data.period, output).append(text, 0);
      }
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
      const data::Source& source = sites_[site];
      statuses_[site].site = source.name.empty() ? source.files[0].stem().string() : source.name;
      statuses_[site].problem = error.what();
      if (options_.data.site_list.empty()) {
        throw;
      }
    }
  }

  /// `verify` cannot know that a file's forecasts are of the rows that their model learned from.
  void warn_of_training_rows(const Hindcast& table) const {
    const Period forecast{std::max(table.grid.time(table.issues.front() + 1), options_.data.period.from),
                          std::min(table.grid.time(table.issues.back() + 2), options_.data.period.until)};
    for (const Period trained : table.trained) {
      if (trained.from < forecast.until && forecast.from < trained.until) {
        spdlog::warn(
            "{}: the model was trained on some of these intervals, so their forecasts look better than it is",
            report::printable(table.site.name));
        return;
      }
    }
  }

  TimeSeries read(std::size_t site) {
    data::ReadOptions how = model_.config.read_options();
    how.trust_clock = options_.data.trust_clock;
    how.period = options_.data.period;
    how.live = !options_.all;
    data::Reading reading = data::read_site(sites_[site], how);
    statuses_[site].take(reading, model_.find(reading.series.site) != nullptr);
    return std::move(reading.series);
  }

  /// A site that cannot be read still gets climatology, if its place and the issue time are known.
  std::optional<model::Excerpt> latest_rows(std::size_t site) {
    std::optional<model::Excerpt> excerpt;
    attempt(site, [&] {
      excerpt = predictor_.excerpt(read(site), options_.issue);
      excerpt->trust_clock = options_.data.trust_clock;
    });
    data::ReadSettings known = sites_[site].stated;
    known.fill_from(sites_[site].remembered);
    if (excerpt || !options_.issue || !known.latitude || !known.longitude) {
      return excerpt;
    }
    TimeSeries empty{
        {sites_[site].name, *known.latitude, *known.longitude, known.elevation.value_or(0)}, {}, {}};
    const model::SiteProfile* trained_here = model_.find(empty.site);
    empty.grid = {trained_here != nullptr ? trained_here->trained[0].from : Time{}, model_.config.step,
                  0};  // On the phase that it was trained with.
    empty.set(quantity::kGhi, {});
    return predictor_.excerpt(empty, options_.issue);
  }

  const ForecastOptions& options_;
  const model::Model& model_;
  model::Predictor predictor_;
  std::vector<data::Source> sites_;
  std::vector<SiteStatus> statuses_;
};

void check_outputs(const ForecastOptions& options, const std::vector<data::Source>& sites) {
  const auto inputs = input_paths(options.data, sites, {options.model});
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
  std::vector<data::Source> sites = sources_for(model, options.data);
  check_outputs(options, sites);
  Run run(options, model, std::move(sites));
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
    write_status();  // An older one must not go on saying that all is well.
    throw;
  }
  output.commit();
  write_status();
  return std::ranges::all_of(run.statuses(), &std::string::empty, &SiteStatus::problem);
}

}  // namespace heliocast::workflow
