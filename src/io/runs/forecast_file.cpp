#include "heliocast/io/forecast_file.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "heliocast/core/error.h"
#include "io/providers/stamp_quirks.h"
#include "io/runs/forecast_columns.h"
#include "io/series/raw_series.h"
#include "io/table/numbers.h"
#include "io/time/dates.h"
#include "io/time/steps.h"
#include "io/time/zone.h"

namespace heliocast::io {
namespace {

/// Splits a file into runs, each a site's forecasts from one issue time, and reads each run as a series.
class ForecastReader {
 public:
  ForecastReader(const std::filesystem::path& path, const ForecastFileOptions& options)
      : step_(options.step),
        finest_(options.finest),
        table_(std::in_place, path),
        name_(table_->name()),
        layout_(find_layout(*table_, options.stated.headers, "--forecast-column")),
        columns_(find_forecast_columns(layout_, options.stated, name_)) {
    by_line_.reserve(table_->lines().expected_count() + 1);
    SiteFiles source{.stated = options.stated, .remembered = options.observed};
    source.remembered.units.clear();
    const Description description =
        describe(layout_, {{"ghi", layout_.names[columns_.fields[0].column]}}, name_);
    raw_ = begin_series(*table_, layout_, description, source, columns_.fields);
    if (!raw_.settings.label) {
      throw InputError(
          "{}: does not say whether its stamps mark the start or the end of an interval; give "
          "--forecast-label",
          name_);
    }
    const auto on_row = [this](const Cells& cells) { read_run(cells); };
    raw_.rows = read_rows(*table_, layout_, raw_.fields, {description.several_tables, on_row}, result_.notes);
    table_.reset();
    const std::optional<std::string> zone = raw_.settings.zone;
    settle_times(raw_, layout_, source);
    settle_issues(zone);
    if (description.quirk == StampQuirk::kWholeHourOffset) {
      undo_stamp_quirk(raw_, description);
    }
    std::ranges::move(raw_.notes, std::back_inserter(result_.notes));
  }

  ForecastFile read() {
    result_.header = layout_.names[columns_.fields[0].column];
    result_.levels = columns_.levels;
    result_.has_issues = columns_.issue >= 0 || columns_.lead >= 0;
    settle_step();
    const Unit* unit = columns_.fields[0].unit;
    result_.unit = unit == nullptr || (unit->scale == 1 && !unit->per_row) ? "" : unit->name;
    result_.stamps = {.source = name_,
                      .step = result_.own_step,
                      .label = *raw_.settings.label,
                      .zone = raw_.settings.zone.value_or(""),
                      .utc_offset = raw_.utc_offset,
                      .zone_in_header = raw_.zone_in_header,
                      .option_prefix = "--forecast-"};
    const std::map<RunKey, std::vector<std::uint32_t>> runs = split();
    const bool may_be_sparse = columns_.lead >= 0 || runs.size() == raw_.rows.stamps.size();
    raw_.known_step = may_be_sparse ? std::min(result_.own_step, step_) : result_.own_step;
    const ParsedRows all = std::exchange(raw_.rows, {});
    result_.width = all.values.size();
    result_.values.reserve(all.stamps.size() * result_.width);
    for (const auto& [key, indices] : runs) {
      raw_.rows = all.select(indices);
      add_run(key);
    }
    if (!has_forecast_) {
      throw InputError("{}: column {} holds no forecast for an interval after its issue time; check the file",
                       name_, shown(result_.header));
    }
    order_quantiles();
    if (late_ > 0) {
      result_.notes.push_back(
          fmt::format("{}: {} intervals had begun by their issue time, and were left out", name_, late_));
    }
    return std::move(result_);
  }

 private:
  /// The site, and the issue time if the file has issue times or leads.
  using RunKey = std::pair<std::string_view, std::optional<Time>>;
  struct LineKey {
    std::uint32_t site = 0;
    std::uint32_t issue = 0;
    float lead = 1;  ///< As written: in steps or in hours.
  };

  [[noreturn]] void refuse(int column, std::string_view mend) const {
    throw InputError("{}: line {}: {} in column {} cannot be read; write {}", name_, table_->line(),
                     shown(cell_at(table_->cells(), column)), shown(layout_.names[column]), mend);
  }

  void read_run(const Cells& cells) {
    by_line_.resize(table_->line() + 1);
    LineKey& run = by_line_.back();
    if (const std::string_view site = without_guard(cell_at(cells, columns_.site));
        sites_.empty() || site != sites_.back()) {
      sites_.emplace_back(site);
    }
    run.site = sites_.size() - 1;
    if (columns_.issue >= 0) {
      read_issue(cell_at(cells, columns_.issue));
      run.issue = issues_.size() - 1;
    } else if (columns_.lead >= 0) {
      run.lead = static_cast<float>(parse_decimal(cell_at(cells, columns_.lead)).value_or(-1));
      if (run.lead < 0) {
        refuse(columns_.lead, "a whole number of steps");
      }
      if (run.lead == 0) {
        throw InputError(
            "{}: line {}: has a lead of 0, which may be the first interval after the issue time or the one "
            "before it; count the leads from 1, or add a column issue_time",
            name_, table_->line());
      }
    }
  }

  void read_issue(std::string_view cell) {
    if (issues_.empty() || cell != last_issue_) {
      const auto stamp = parse_stamp(cell);
      if (!stamp) {
        refuse(columns_.issue, "a time such as 2024-06-01T12:00Z");
      }
      issues_.emplace_back(*stamp).line = table_->line();
      last_issue_ = cell;
    }
  }

  void settle_issues(const std::optional<std::string>& zone) {
    settle_dates(issues_, date_order(raw_.settings.headers), DateOrder::kEither, name_);
    const auto naive = std::ranges::find_if(issues_, [](const Stamp& stamp) { return !stamp.is_utc; });
    if (naive != issues_.end()) {
      if (!zone) {
        throw InputError("{}: line {}: the issue time has no offset; add one, or give --forecast-tz", name_,
                         naive->line);
      }
      Zone(*zone).to_utc(issues_, name_);
    }
  }

  [[nodiscard]] std::int32_t lead_steps(std::size_t line) const {
    const double steps = by_line_[line].lead * (columns_.lead_in_hours ? kHour / (1.0 * step_) : 1);
    if (steps > 1e5 || std::abs(steps - std::round(steps)) > 0.01) {
      throw InputError(
          "{}: line {}: the lead of {} must come to a whole number of steps of {}, at most 100000", name_,
          line, by_line_[line].lead, format_duration(step_));
    }
    return static_cast<std::int32_t>(std::lround(steps));
  }

  [[nodiscard]] std::map<RunKey, std::vector<std::uint32_t>> split() const {
    const Label label = *raw_.settings.label;
    std::map<RunKey, std::vector<std::uint32_t>> runs;
    for (std::uint32_t row = 0; row < raw_.rows.stamps.size(); ++row) {
      const Stamp& stamp = raw_.rows.stamps[row];
      const LineKey& run = by_line_[stamp.line];
      RunKey key{sites_[run.site], std::nullopt};
      if (columns_.issue >= 0) {
        key.second = issues_[run.issue].time;
      } else if (columns_.lead >= 0) {
        key.second =
            span_of(snap(stamp.time, step_), step_, label).from - step_ * (lead_steps(stamp.line) - 1);
      }
      runs[key].push_back(row);
    }
    return runs;
  }

  /// The file's step, found from all its times together, since a run may have only one row.
  [[nodiscard]] Seconds own_step() const {
    std::vector<Stamp> times = raw_.rows.stamps;
    std::ranges::sort(times, {}, &Stamp::time);
    times.erase(std::ranges::unique(times, {}, &Stamp::time).begin(), times.end());
    return first_step(times, step_);
  }

  void settle_step() {
    const Seconds own = raw_.period ? *raw_.period : own_step();
    if (finest_ && own >= std::chrono::minutes{1} && own % *finest_ == Seconds{0} &&
        step_ % own == Seconds{0}) {
      step_ = own;
    }
    if (own < step_ && columns_.lead >= 0 && columns_.issue < 0) {
      throw InputError("{0}: counts its leads in steps of {1}; give observations that fine, and --step {1}",
                       name_, format_duration(own));
    }
    result_.step = step_;
    result_.own_step = own;
  }

  void add_run(const RunKey& key) {
    raw_.order();
    raw_.energy_to_power(step_);
    raw_.snap_to_steps(step_);
    const Resampler resampler = raw_.resample(*raw_.settings.label, step_);
    std::vector<std::vector<float>> means;
    means.reserve(raw_.rows.values.size());
    for (const std::vector<float>& values : raw_.rows.values) {
      means.push_back(resampler.average(values, Dimension::kIrradiance));
    }
    const std::vector<float> listed =
        resampler.average(std::vector<float>(raw_.rows.stamps.size(), 1), Dimension::kIrradiance);
    for (std::size_t row = 0; row < resampler.grid().size; ++row) {
      const Time start = resampler.grid().time(row);
      const Time issue = key.second.value_or(start);
      if (std::isnan(listed[row]) || start < issue) {
        late_ += std::isnan(means[0][row]) ? 0 : 1;
        continue;
      }
      has_forecast_ = has_forecast_ || !std::isnan(means[0][row]);
      add_row(key.first, issue, start);
      for (std::size_t field = 0; field < means.size(); ++field) {
        const bool is_quantile = field >= 1 && field <= columns_.levels.size();
        const float value = means[field][row];
        result_.values.push_back(is_quantile && !is_conceivable(value, Dimension::kIrradiance) ? kMissing
                                                                                               : value);
      }
    }
  }

  /// Lengthens the last run by one interval, or starts a new one.
  void add_row(std::string_view site, Time issue, Time start) {
    if (result_.sites.empty() || result_.sites.back() != site) {
      result_.sites.emplace_back(site);
    }
    std::vector<ForecastRun>& runs = result_.runs;
    const std::size_t number = result_.sites.size() - 1;
    if (runs.empty() || runs.back().site != number || runs.back().issue != issue ||
        runs.back().start + runs.back().count * step_ != start) {
      runs.emplace_back(issue, start, number, (start - issue) / step_ + 1, 0,
                        result_.values.size() / result_.width);
    }
    ++runs.back().count;
  }

  /// Sorts each row's quantiles, since those fitted one by one cross now and then. If many rows descend, the
  /// file is refused: its names are probably exceedance probabilities, like a yield report's P90.
  void order_quantiles() {
    std::size_t rising = 0;
    std::size_t falling = 0;
    std::size_t sorted = 0;
    for (std::size_t first = 0; first < result_.values.size(); first += result_.width) {
      const std::span values = std::span(result_.values).subspan(first + 1, columns_.levels.size());
      if (!values.empty() && std::ranges::none_of(values, [](float value) { return std::isnan(value); })) {
        rising += values.front() < values.back() ? 1 : 0;
        falling += values.front() > values.back() ? 1 : 0;
        sorted += std::ranges::is_sorted(values) ? 0 : 1;
        std::ranges::sort(values);
      }
    }
    if (10 * falling > rising) {
      const std::string& low = columns_.fields[1].name;
      const std::string& high = columns_.fields[columns_.levels.size()].name;
      throw InputError(
          "{0}: the quantile {1} is under {2} in {3} rows. If those are exceedance probabilities, swap them "
          "with --forecast-column p{4:g}={1} --forecast-column p{5:g}={2}",
          name_, shown(high), shown(low), falling, 100 * columns_.levels.front(),
          100 * columns_.levels.back());
    }
    if (sorted > 0) {
      result_.notes.push_back(
          fmt::format("{}: the quantiles of {} rows crossed, and were sorted", name_, sorted));
    }
  }

  Seconds step_;
  std::optional<Seconds> finest_;
  /// Released once the rows are read, because its buffer is large.
  std::optional<TextTable> table_;
  std::string name_;
  TableLayout layout_;
  ForecastColumns columns_;
  RawSeries raw_;
  std::vector<LineKey> by_line_;
  /// One entry for each stretch of consecutive lines with the same site. `issues_` is kept the same way.
  Texts sites_;
  std::vector<Stamp> issues_;
  std::string last_issue_;
  std::size_t late_ = 0;
  bool has_forecast_ = false;
  ForecastFile result_;
};

}  // namespace

ForecastRow ForecastFile::row(const ForecastRun& run, std::size_t index) const {
  const std::span cells = std::span(values).subspan((run.first_row + index) * width, width);
  return {run.start + index * step, run.first_lead + index, cells[0],
          width > 1 + levels.size() ? cells.back() : kMissing, cells.subspan(1, levels.size())};
}

ForecastFile read_forecast_file(const std::filesystem::path& path, const ForecastFileOptions& options) {
  return ForecastReader(path, options).read();
}

}  // namespace heliocast::io
