#include "heliocast/data/reader.h"

#include <algorithm>
#include <cmath>

#include "data/record.h"
#include "data/zone.h"
#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/data/quality.h"

namespace heliocast::data {
namespace {

Site site_of(const Record& record, const Source& source) {
  const ReadSettings& settings = record.settings;
  const std::string& file = record.files[0].name;
  if (!settings.latitude || !settings.longitude) {
    throw InputError("{}: does not say where the site is; give --lat and --lon, in degrees north and east",
                     file);
  }
  Site site{source.name.empty() ? std::filesystem::path(file).stem().string() : source.name,
            *settings.latitude, *settings.longitude, settings.elevation.value_or(0)};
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
  SeriesBuilder(Record record, const Source& source, const ReadOptions& options)
      : record_(std::move(record)), options_(options) {
    record_.order();
    const Seconds step = record_.step(options.step);
    reading_.series.site = site_of(record_, source);
    reading_.notes = std::move(record_.notes);
    reading_.account = {.format = record_.format,
                        .label_source = record_.label_source,
                        .place_is_assumed = record_.place_is_assumed};
    reading_.account.stamps = {.source = file(),
                               .step = step,
                               .zone = record_.settings.zone.value_or(""),
                               .utc_offset = record_.utc_offset,
                               .zone_in_header = record_.zone_in_header,
                               .samples_off_centre = record_.samples_off_centre};
    refuse_unused_units(source);
    if (const Site& site = reading_.series.site; record_.place_is_assumed) {
      reading_.notes.push_back(
          fmt::format("{} does not say where it was measured, so the place that the model was trained at is "
                      "assumed: latitude {:g}, longitude {:g}; --lat and --lon give another",
                      file(), site.latitude, site.longitude));
    }
    record_.snap_to_steps(options.step);
  }

  Reading build() {
    if (!has_value(record_.rows.values[0])) {
      throw InputError(
          "{}: column {} holds no irradiance value; give a period that has data, or another --column "
          "ghi=HEADER",
          file(), shown(record_.settings.headers["ghi"]));
    }
    if (!record_.settings.label) {
      ask_the_sun();
    }
    reading_.account.stamps.label = *record_.settings.label;
    average();
    attempt([&] { leave_out_future(); });
    leave_out_weather_in_other_units();
    check();
    count();
    reading_.settings = std::move(record_.settings);
    return std::move(reading_);
  }

 private:
  [[nodiscard]] const std::string& file() const { return record_.files[0].name; }

  [[nodiscard]] GhiOrigin origin() const {
    const Unit* unit = record_.fields[0].unit;
    return {file(), unit == nullptr || (unit->scale == 1 && !unit->per_row) ? "" : std::string(unit->name)};
  }

  void refuse_unused_units(const Source& source) const {
    for (const auto& [name, unit] : source.stated.units) {
      if (std::ranges::count(record_.fields, name,
                             [](const Field& field) { return lower_case(field.name); }) == 0) {
        throw InputError(
            "--unit {0}={1}: {2} has no column that is read as {0}; name one with --column {0}=HEADER", name,
            unit, file());
      }
    }
  }

  /// Runs a check that `inspect` reports instead of stopping at.
  template <typename Check>
  void attempt(const Check& check) {
    try {
      check();
    } catch (const InputError& error) {
      if (!options_.describe_only) {
        throw;
      }
      reading_.account.refusal = reading_.account.refusal.empty() ? error.what() : reading_.account.refusal;
    }
  }

  void ask_the_sun() {
    const Resampler as_start = record_.resample(Label::kStart, reading_.account.stamps.step);
    TimeSeries series{reading_.series.site, as_start.grid()};
    series.set(quantity::kGhi, as_start.average(record_.rows.values[0], Dimension::kIrradiance));
    record_.settings.label = Label::kStart;
    reading_.account.label_source = "a guess";
    attempt([&] {
      check_units(series, origin());  // A wrong unit would leave the sun nothing to go by.
      record_.settings.label = decide_label(series.site, series.grid, series.ghi().values,
                                            reading_.account.stamps, options_.trust_clock);
      reading_.account.label_source = "the sun";
      reading_.notes.push_back(
          fmt::format("the sun shows that the stamps fit --label {}", label_name(*record_.settings.label)));
    });
  }

  void check_fit(const Resampler& resampler) {
    const std::string step = format_duration(options_.step);
    if (const auto& misfits = resampler.misfits(); !misfits.empty()) {
      const std::string fact = fmt::format("{} is off the grid of {} that the first rows set ({} such rows)",
                                           record_.where(misfits[0]), step, misfits.size());
      if (misfits.size() > 1 + record_.steps.size() / 10) {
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
    const Resampler resampler = record_.resample(*record_.settings.label, options_.step);
    check_fit(resampler);
    reading_.series.grid = resampler.grid();
    for (std::size_t index = 0; index < record_.fields.size(); ++index) {
      const Field& field = record_.fields[index];
      std::vector<float> values = resampler.average(record_.rows.values[index], field.dimension);
      const std::string& header = record_.settings.headers[field.name];
      if (index > 0 && !has_value(values)) {
        reading_.notes.push_back(fmt::format("column {} has no values, and was left out", shown(header)));
        continue;
      }
      reading_.series.set(field.name, std::move(values));
      reading_.account.columns.push_back(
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
    if (unfinished == 0 || (daylight_ahead && !record_.may_hold_forecasts)) {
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
    std::vector<ColumnAccount>& columns = reading_.account.columns;
    std::vector<std::string> left_out;
    for (const ColumnAccount& column : columns) {
      if (const std::string_view unit =
              column.unit.empty() ? suspected_unit(reading_.series, column.quantity) : "";
          !unit.empty()) {
        left_out.push_back(column.quantity);
        reading_.warnings.push_back(fmt::format(
            "column {} states no unit and looks like {}, so it was left out; --unit {}={} reads it",
            shown(column.header), unit, column.quantity, unit == "°F" ? "F" : unit));
      }
    }
    for (const std::string& quantity : left_out) {
      reading_.series.columns.erase(quantity);
      std::erase_if(columns, [&](const ColumnAccount& column) { return column.quantity == quantity; });
    }
  }

  void check() {
    TimeSeries& series = reading_.series;
    Account& account = reading_.account;
    attempt([&] { check_units(series, origin()); });
    flag_faults(series, options_.trust_clock);
    if (!options_.live) {
      attempt([&] { check_scale_flags(series, options_.period, origin()); });
    }
    account.offset = measure_clock(series.site, series.grid, series.ghi().values);
    if (!options_.trust_clock) {
      attempt([&] {
        try {
          check_clock(series, account.offset, account.stamps);
        } catch (const InputError& error) {
          throw InputError(
              "{}{}", error.what(),
              account.place_is_assumed
                  ? ". The model's place was assumed; if the file is from another, give --lat and --lon"
                  : "");
        }
      });
    }
  }

  void count() {
    const std::size_t gaps = count_missing(reading_.series.ghi());
    for (const auto& [name, column] : reading_.series.columns) {
      const FaultCounts faults = count_faults(column);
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
      if (const std::string when = describe_stretches(reading_.series, fault); !when.empty()) {
        reading_.warnings.push_back(
            fmt::format("{}, GHI {}; those rows are neither trained on nor scored", when, cause));
      }
    }
  }

  Record record_;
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

Reading read_site(const Source& source, const ReadOptions& options) {
  check_step(options.step);
  if (!source.problem.empty()) {
    throw InputError("{}", source.problem);
  }
  std::optional<Record> record;
  for (const std::filesystem::path& path : source.files) {
    Table table(path);
    Record next = read_record(table, source, options);
    if (record) {
      record->append(std::move(next));
    } else {
      record = std::move(next);
    }
  }
  if (!record) {
    throw InputError("{}: has no file; name one", source.name);
  }
  return SeriesBuilder(std::move(*record), source, options).build();
}

std::string zone_name(std::string_view text) { return Zone(text).name(); }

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

}  // namespace heliocast::data
