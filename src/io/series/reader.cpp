#include "heliocast/io/reader.h"

#include <algorithm>
#include <cmath>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/core/text.h"
#include "heliocast/io/text.h"
#include "heliocast/quality/quality.h"
#include "io/series/raw_series.h"
#include "io/time/zone.h"

namespace heliocast::io {
namespace {

Site site_of(const RawSeries& raw, const SiteFiles& source) {
  const ReadSettings& settings = raw.settings;
  const std::string& file = raw.files[0].name;
  if (!settings.latitude || !settings.longitude) {
    throw InputError("{}: does not say where the site is; give --lat and --lon, in degrees north and east",
                     file);
  }
  Site site{source.name.empty() ? plain_name(file) : source.name, *settings.latitude, *settings.longitude,
            settings.elevation.value_or(0)};
  const bool on_earth = std::abs(site.latitude) <= 90 && std::abs(site.longitude) <= 180 &&
                        site.elevation >= -500 && site.elevation <= 9000;
  if (!on_earth) {
    throw InputError(
        "{}: latitude {}, longitude {} and elevation {} m are no place on Earth; correct them, or give "
        "--lat, --lon and --elevation",
        file, site.latitude, site.longitude, site.elevation);
  }
  return site;
}

bool has_value(std::span<const float> values) {
  return std::ranges::any_of(values, [](float value) { return !std::isnan(value); });
}

/// Takes a site's rows to a checked series.
class SeriesBuilder {
 public:
  SeriesBuilder(RawSeries raw, const SiteFiles& source, const ReadOptions& options)
      : raw_(std::move(raw)), options_(options) {
    raw_.order();
    const Seconds step = raw_.step(options.step);
    reading_.series.site = site_of(raw_, source);
    reading_.notes = std::move(raw_.notes);
    reading_.summary = {
        .format = raw_.format, .label_source = raw_.label_source, .place_is_assumed = raw_.place_is_assumed};
    reading_.summary.stamps = {.source = file(),
                               .step = step,
                               .zone = raw_.settings.zone.value_or(""),
                               .utc_offset = raw_.utc_offset,
                               .zone_in_header = raw_.zone_in_header,
                               .samples_off_centre = raw_.samples_off_centre};
    refuse_unused_units(source);
    if (const Site& site = reading_.series.site; raw_.place_is_assumed) {
      reading_.notes.push_back(
          fmt::format("{} does not say where it was measured, so the place that the model was trained at is "
                      "assumed: latitude {:g}, longitude {:g}; --lat and --lon give another",
                      file(), site.latitude, site.longitude));
    }
    raw_.snap_to_steps(options.step);
  }

  Reading build() {
    if (!has_value(raw_.rows.values[0])) {
      throw InputError(
          "{}: column {} holds no irradiance value; give a period that has data, or another --column "
          "ghi=HEADER",
          file(), shown(raw_.settings.headers["ghi"]));
    }
    if (!raw_.settings.label) {
      ask_the_sun();
    }
    reading_.summary.stamps.label = *raw_.settings.label;
    average();
    attempt([&] { leave_out_future(); });
    leave_out_weather_in_other_units();
    check();
    count();
    reading_.settings = std::move(raw_.settings);
    return std::move(reading_);
  }

 private:
  [[nodiscard]] const std::string& file() const { return raw_.files[0].name; }

  [[nodiscard]] quality::GhiOrigin origin() const {
    const Unit* unit = raw_.fields[0].unit;
    return {file(), unit == nullptr || (unit->scale == 1 && !unit->per_row) ? "" : std::string(unit->name)};
  }

  void refuse_unused_units(const SiteFiles& source) const {
    for (const auto& [name, unit] : source.stated.units) {
      if (std::ranges::count(raw_.fields, name, [](const Field& field) { return lower_case(field.name); }) ==
          0) {
        throw InputError(
            "--unit {0}={1}: {2} has no column that is read as {0}; name one with --column {0}=HEADER", name,
            unit, file());
      }
    }
  }

  /// Runs the jobs in parallel, unless the file is so short that starting a thread would take longer.
  void side_by_side(std::size_t count, const std::function<void(std::size_t)>& job) const {
    constexpr std::size_t kRowsWorthAThread = 2000;
    const std::size_t groups = raw_.rows.stamps.size() > kRowsWorthAThread ? count : 1;
    parallel_for(groups, [&](std::size_t group) {
      for (std::size_t index = group; index < count; index += groups) {
        job(index);
      }
    });
  }

  /// Runs a check. With `describe_only`, as for `inspect`, the first failure is recorded and not thrown.
  template <typename Check>
  void attempt(const Check& check) {
    try {
      check();
    } catch (const InputError& error) {
      if (!options_.describe_only) {
        throw;
      }
      reading_.summary.refusal = reading_.summary.refusal.empty() ? error.what() : reading_.summary.refusal;
    }
  }

  void ask_the_sun() {
    const Resampler as_start = raw_.resample(Label::kStart, reading_.summary.stamps.step);
    TimeSeries series{reading_.series.site, as_start.grid()};
    series.set(quantity::kGhi, as_start.average(raw_.rows.values[0], Dimension::kIrradiance));
    raw_.settings.label = Label::kStart;
    reading_.summary.label_source = "a guess";
    attempt([&] {
      quality::check_units(series, origin());  // A wrong unit would leave the sun nothing to go by.
      raw_.settings.label = quality::decide_label(series.site, series.grid, series.ghi().values,
                                                  reading_.summary.stamps, options_.trust_clock);
      reading_.summary.label_source = "the sun";
      reading_.notes.push_back(
          fmt::format("the sun shows that the stamps fit --label {}", label_name(*raw_.settings.label)));
    });
  }

  void check_fit(const Resampler& resampler) {
    const std::string step = format_duration(options_.step);
    if (const auto& misfits = resampler.misfits(); !misfits.empty()) {
      const std::string fact = fmt::format("{} is off the grid of {} that the first rows set ({} such rows)",
                                           raw_.where(misfits[0]), step, misfits.size());
      if (misfits.size() > 1 + raw_.steps.size() / 10) {
        throw InputError("{}; correct the times, or give the parts as separate sites", fact);
      }
      reading_.notes.push_back(fact + ", and was left out");
    }
    if (resampler.grid().size == 0) {
      throw InputError("{}: its rows fill no whole interval of {}; give more rows, or a finer --step", file(),
                       step);
    }
  }

  void average() {
    const Resampler resampler = raw_.resample(*raw_.settings.label, options_.step);
    check_fit(resampler);
    reading_.series.grid = resampler.grid();
    side_by_side(raw_.fields.size(), [&](std::size_t index) {
      raw_.rows.values[index] = resampler.average(raw_.rows.values[index], raw_.fields[index].dimension);
    });
    for (std::size_t index = 0; index < raw_.fields.size(); ++index) {
      const Field& field = raw_.fields[index];
      std::vector<float>& values = raw_.rows.values[index];
      const std::string& header = raw_.settings.headers[field.name];
      if (index > 0 && !has_value(values)) {
        reading_.notes.push_back(fmt::format("column {} has no values, and was left out", shown(header)));
        continue;
      }
      reading_.series.set(field.name, std::move(values));
      reading_.summary.columns.push_back(
          {field.name, header, field.unit != nullptr ? std::string(field.unit->name) : ""});
    }
  }

  /// An interval that has not ended has no measurement. Columns that are known in advance stay.
  void leave_out_future() {
    constexpr Seconds kClockSlack{300};  // A logger's clock may be this far ahead of ours.
    TimeSeries& series = reading_.series;
    const Grid& grid = series.grid;
    const std::size_t unfinished = grid.rows_before(now() + kClockSlack - grid.step + Seconds{1});
    const auto is_lit = [](float value) { return value > 30; };
    const std::span ghi = series.ghi().values;
    const bool daylight_ahead = std::ranges::any_of(ghi.subspan(std::min(unfinished + 1, grid.size)), is_lit);
    if (unfinished == 0 || (daylight_ahead && !raw_.may_hold_forecasts)) {
      throw InputError(
          "{}: has GHI dated in the future, up to {}, and it is now {}; check the dates, --tz and this "
          "computer's "
          "clock. Forecasts are not observations, and `heliocast verify --forecast` scores them",
          file(), format_time(grid.end()), format_time(now()));
    }
    if (has_value(ghi.subspan(unfinished))) {
      reading_.notes.push_back(
          fmt::format("{}: its rows in the future are not measurements, and were left out", file()));
    }
    for (auto& [name, column] : series.columns) {
      if (std::ranges::count(options_.extra_columns, name) == 0) {
        std::ranges::fill(std::span(column.values).subspan(unfinished), kMissing);
      }
    }
    if (options_.extra_columns.empty() && unfinished < grid.size) {
      std::size_t size = unfinished;
      while (size > 1 && std::isnan(ghi[size - 1])) {
        --size;
      }
      series = series.slice(0, size);
    }
  }

  void leave_out_weather_in_other_units() {
    std::vector<ColumnSummary>& columns = reading_.summary.columns;
    std::vector<std::string> left_out;
    for (const ColumnSummary& column : columns) {
      if (const std::string_view unit =
              column.unit.empty() ? quality::suspected_unit(reading_.series, column.quantity) : "";
          !unit.empty()) {
        left_out.push_back(column.quantity);
        reading_.warnings.push_back(fmt::format(
            "column {} states no unit and looks like {}, so it was left out; --unit {}={} reads it",
            shown(column.header), unit, column.quantity, unit == "°F" ? "F" : unit));
      }
    }
    for (const std::string& quantity : left_out) {
      reading_.series.columns.erase(quantity);
      std::erase_if(columns, [&](const ColumnSummary& column) { return column.quantity == quantity; });
    }
  }

  void check() {
    TimeSeries& series = reading_.series;
    ReadingSummary& summary = reading_.summary;
    const physics::SunGeometry sun = physics::sun_geometry(series.site, series.grid);
    // The first job changes only the flags, and the second reads only the values.
    side_by_side(2, [&](std::size_t job) {
      if (job == 0) {
        quality::flag_faults(series, sun, options_.trust_clock);
      } else {
        attempt([&] { quality::check_units(series, sun, origin()); });
        summary.offset = quality::measure_clock(series.site, series.grid, series.ghi().values);
      }
    });
    if (!options_.live) {
      attempt([&] { quality::check_scale_flags(series, options_.period, origin()); });
    }

    if (!options_.trust_clock) {
      attempt([&] {
        try {
          quality::check_clock(series, summary.offset, summary.stamps);
        } catch (const InputError& error) {
          throw InputError(
              "{}{}", error.what(),
              summary.place_is_assumed
                  ? ". The model's place was assumed; if the file is from another, give --lat and --lon"
                  : "");
        }
      });
    }
  }

  void count() {
    const std::size_t gaps = count_missing(reading_.series.ghi());
    for (const auto& [name, column] : reading_.series.columns) {
      const quality::FaultCounts faults = quality::count_faults(column);
      const std::size_t missing = count_missing(column);
      // POWER gives no clearness index at night.
      if (name == quantity::kGhi ? missing > 0 : missing > gaps && name != quantity::kClearnessIndex) {
        reading_.notes.push_back(
            fmt::format("{} is missing in {} of {} intervals", name, missing, column.values.size()));
      }
      if (faults.total() > 0) {
        reading_.notes.push_back(
            fmt::format("{} is flagged in {} intervals ({} impossible, {} stuck, {} in outages, {} of the "
                        "wrong scale, {} on a wrong clock)",
                        name, faults.total(), faults.impossible, faults.stuck, faults.outage, faults.scale,
                        faults.clock));
      }
    }
    for (const auto& [fault, cause] :
         {std::pair{Fault::kScale,
                    "is too small or too large for any weather, as after a change of unit or scale"},
          {Fault::kClock, "shows sunlight at night, as on a wrong clock"}}) {
      if (const std::string when = quality::describe_stretches(reading_.series, fault); !when.empty()) {
        reading_.warnings.push_back(
            fmt::format("{}, GHI {}; those rows are neither trained on nor scored", when, cause));
      }
    }
  }

  RawSeries raw_;
  const ReadOptions& options_;
  Reading reading_;
};

void check_step(Seconds step) {
  if (step < std::chrono::minutes{1} || step > kDay || kDay % step != Seconds{0}) {
    throw InputError("--step {}: must be a minute or more, and divide a day, as 15min and 1h do",
                     format_duration(step));
  }
}

}  // namespace

std::size_t count_missing(const Column& column) {
  return std::ranges::count_if(column.values, [](float value) { return std::isnan(value); });
}

Reading read_site(const SiteFiles& source, const ReadOptions& options) {
  check_step(options.step);
  if (!source.problem.empty()) {
    throw InputError("{}", source.problem);
  }
  std::optional<RawSeries> raw;
  parallel_in_order(source.files.size(), [&](std::size_t index) {
    TextTable table(source.files[index]);
    return [&raw, next = read_file(table, source, options)]() mutable {
      if (raw) {
        raw->append(std::move(next));
      } else {
        raw = std::move(next);
      }
    };
  });
  if (!raw) {
    throw InputError("{}: has no file; name one", source.name);
  }
  return SeriesBuilder(std::move(*raw), source, options).build();
}

std::optional<Reading> without_readings(const SiteFiles& source, Time boundary, Seconds step) {
  Reading reading{.settings = source.stated};
  ReadSettings& known = reading.settings;
  reading.summary.place_is_assumed = !known.latitude || !known.longitude;
  known.fill_from(source.remembered);
  if (!known.latitude || !known.longitude) {
    return std::nullopt;
  }
  reading.series = {{source.site_name(), *known.latitude, *known.longitude, known.elevation.value_or(0)},
                    {boundary, step, 0}};
  reading.series.set(quantity::kGhi, {});
  return reading;
}

DownloadSummary summarise_download(const std::string& name, std::string text) {
  TextTable table(name, std::move(text));
  const RawSeries raw = read_file(table, {}, {});
  return {raw.format, raw.rows.stamps.back().time, has_value(raw.rows.values[0])};
}

std::string zone_name(std::string_view text) { return Zone(text).name(); }

LocalClock local_clock(std::string_view text) { return Zone(text, "--local").clock(); }

Time parse_time_option(std::string_view text, std::string_view option) {
  const std::string spelled(trim(text));
  // A year or a month alone means its start.
  const auto stamp = parse_stamp(spelled.size() == 4   ? spelled + "-01-01"
                                 : spelled.size() == 7 ? spelled + "-01"
                                                       : spelled);
  if (!stamp || stamp->month_first_days != 0) {
    throw InputError(
        "{} {}: is not a time that can be read one way only; write 2024-06-01 or 2024-06-01T12:00Z", option,
        shown(text));
  }
  return stamp->time;
}

}  // namespace heliocast::io
