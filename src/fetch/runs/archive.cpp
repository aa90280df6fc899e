#include <algorithm>

#include <spdlog/spdlog.h>

#include "fetch/http.h"
#include "fetch/open_meteo.h"
#include "fetch/resume_store.h"
#include "fetch/runs/file_lock.h"
#include "fetch/runs/hourly.h"
#include "heliocast/core/error.h"
#include "heliocast/core/progress.h"
#include "heliocast/fetch/runs.h"

namespace heliocast::fetch {
namespace {

constexpr std::string_view kSingleRunsHost = "https://single-runs-api.open-meteo.com";
constexpr std::string_view kPreviousRunsHost = "https://previous-runs-api.open-meteo.com";
constexpr std::array<std::string_view, 3> kPreviousDays{"_previous_day1", "_previous_day2", "_previous_day3"};
/// Previous Runs refuses earlier days, though it has most models only from 2024.
constexpr Time kFirstPreviousDay = std::chrono::sys_days{std::chrono::year{2016} / 1 / 1};
/// The service can time out on a whole year of this many variables.
constexpr Seconds kPreviousRunsSpan = 91 * kDay;
/// A younger answer is not kept for resuming, since a late run may still change it.
constexpr Seconds kSettlingTime = 2 * kDay;

std::string day_of(Time time) { return fmt::format("{:.10}", format_time(time)); }

/// Gathers a model's runs from either archive.
class Download {
 public:
  Download(const WeatherModel& model, const Request& request)
      : model_(model), request_(request), service_(request), store_(request.resume_folder) {}

  /// One request for each run that starts in the period and is not in the file.
  void get_single_runs(Period period, const RunsFile& file) {
    std::vector<Time> starts;
    for (Time start = period.from; start < period.until; start += model_.cycle) {
      if (file.has_run(start)) {
        found_ = true;
      } else {
        starts.push_back(start);
      }
    }
    Progress progress("Single Runs", static_cast<double>(starts.size()));
    std::vector<Time> missing;
    for (const Time start : starts) {
      // The first of the hours is the start itself.
      const std::string times =
          fmt::format("run={:.16}&forecast_hours={}", format_time(start), kRunLength / kHour + 1);
      Hours hours = hours_of_run(get(kSingleRunsHost, times, kNoSuffix, kRunLength, start)[0], start);
      progress.advance(
          1, fmt::format("Single Runs: {} {}", hours.empty() ? "lacks" : "fetched", format_time(start)));
      if (hours.empty()) {
        missing.push_back(start);
      } else {
        keep(start, std::move(hours));
      }
    }
    if (!missing.empty()) {
      spdlog::warn("skipped {} of {} runs, which Open-Meteo lacks; the first is {} and the last {}",
                   missing.size(), starts.size(), format_time(missing.front()), format_time(missing.back()));
    }
  }

  /// `VARIABLE_previous_dayN` comes from the last run that started at least N days before its hour, so that
  /// moment is a safely late issue time. A coarser model's hours are interpolated from up to two later steps,
  /// which may be of a later run.
  void get_previous_runs(Period period) {
    const Seconds margin = model_.step > kHour ? 2 * model_.step : Seconds{0};
    const Time end = std::chrono::ceil<std::chrono::days>(period.until) + std::ssize(kPreviousDays) * kDay;
    Progress progress("Previous Runs", static_cast<double>((end - period.from).count()));
    std::optional<Time> earliest;
    for (Time from = period.from; from < end; from += kPreviousRunsSpan) {
      const Time until = std::min(from + kPreviousRunsSpan, end);
      const std::string times = fmt::format("start_date={}&end_date={}", day_of(from), day_of(until - kDay));
      Seconds age{0};
      for (const Hours& hours : get(kPreviousRunsHost, times, kPreviousDays, until - from, until)) {
        age += kDay;
        for (const auto& [hour, cells] : hours) {
          if (const Time issue = hour - age + margin; period.contains(issue) && has_ghi(cells)) {
            keep(issue, {{hour, cells}});
            earliest = std::min(earliest.value_or(issue), issue);
          }
        }
      }
      progress.advance(static_cast<double>((until - from).count()),
                       fmt::format("Previous Runs: fetched up to {}", day_of(until - kDay)));
    }
    if (const Time first = earliest.value_or(period.until); !earliest || first > period.from + kDay) {
      spdlog::warn("Previous Runs has no irradiance of {} from {} until {}", model_.name, day_of(period.from),
                   day_of(first));
    }
  }

  void add_to(RunsFile& file) const {
    if (!found_) {
      store_.clear();
      throw InputError(
          "Open-Meteo has no runs of {} for that place and period; give a later period, another "
          "model, or another --archive",
          model_.name);
    }
    const std::size_t count = file.update([&] {
      for (const Run& run : runs_) {
        file.add(run);
      }
    });
    store_.clear();
    spdlog::info("added {} rows of {}", count, model_.name);
  }

 private:
  void keep(Time issue, Hours hours) {
    runs_.push_back({issue, model_.archived_arrival(issue), std::move(hours)});
    found_ = true;
  }

  /// The answer's hours for each suffix. `newest` is the latest start of a run that the answer can hold.
  std::vector<Hours> get(std::string_view host, std::string_view times, Suffixes suffixes, Seconds span,
                         Time newest) {
    const std::string url = hourly_url(host, model_, request_, times, suffixes);
    std::optional<std::string> answer = store_.load(url);
    // A run that the service lacks is stored as an empty answer.
    bool is_missing = answer == "";
    try {
      if (!answer) {
        answer = service_.get(url, hourly_weight(span, suffixes));
      }
    } catch (const MissingRun&) {
      is_missing = true;
    }
    std::vector<Hours> sets =
        is_missing ? std::vector<Hours>(suffixes.size()) : read_hourly(*answer, suffixes);
    if (newest + kSettlingTime < now()) {
      store_.save(url, answer.value_or(""));
    }
    return sets;
  }

  const WeatherModel& model_;
  const Request& request_;
  OpenMeteo service_;
  ResumeStore store_;
  std::vector<Run> runs_;
  bool found_ = false;  ///< The service or the file has a run of the period.
};

}  // namespace

void add_archived_runs(const std::string& model_name, Archive archive, const Request& request,
                       const Destination& destination) {
  const WeatherModel& model = weather_model(model_name);
  Period period = request.days();
  period.until = std::min(period.until, now() - model.delay);
  if (period.from >= period.until) {
    throw InputError("--from: no run since then is sure to have arrived; leave it out for the latest run");
  }
  if (const Time first = archive == Archive::kSingleRuns ? model.single_runs_from : kFirstPreviousDay;
      period.from < first) {
    throw InputError("--from: that archive has no runs of {} before {}; give a later day", model.name,
                     day_of(first));
  }
  const Time change = archive == Archive::kPreviousRuns
                          ? period.until
                          : std::clamp(model.single_runs_from, period.from, period.until);
  // Downloads into one file share a resume folder, so they take turns. The latest run need not wait for them.
  const FileLock turn(request.resume_folder, "-lock");
  RunsFile file(model, request, destination);
  Download download(model, request);
  if (period.from < change) {
    download.get_previous_runs({period.from, change});
  }
  if (change < period.until) {
    download.get_single_runs({change, period.until}, file);
  }
  download.add_to(file);
}

}  // namespace heliocast::fetch
