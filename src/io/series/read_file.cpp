#include <algorithm>
#include <cmath>

#include "heliocast/core/error.h"
#include "io/providers/stamp_quirks.h"
#include "io/series/raw_series.h"
#include "io/table/fields.h"
#include "io/time/dates.h"
#include "io/time/steps.h"
#include "io/time/zone.h"

namespace heliocast::io {
namespace {

template <typename Condition>
void keep_if(ParsedRows& rows, Condition condition) {
  std::vector<std::uint32_t> indices;
  for (std::uint32_t row = 0; row < rows.stamps.size(); ++row) {
    if (condition(row)) {
      indices.push_back(row);
    }
  }
  rows = rows.select(indices);
}

/// A table with a `site` column may hold several, as the output of `features` does.
void read_rows_of_site(TextTable& table, const TableLayout& layout, const Description& description,
                       const SiteFiles& source, RawSeries& raw) {
  RowOptions options{description.several_tables};
  const int column = find_key(layout.names, kSiteKeys);
  const std::string_view first = cell_at(layout.first_cells(), column);
  std::vector<bool> is_wanted;
  std::optional<ReadSettings> place;
  bool several = false;
  if (column >= 0) {
    options.on_row = [&](const Cells& cells) {
      const std::string_view cell = cell_at(cells, column);
      is_wanted.push_back(!source.name.empty() && without_guard(cell) == source.name);
      if (is_wanted.back() && !place) {
        place = site_in_row(layout.names, cells);
      }
      several |= cell != first && !cell.empty();
    };
  }
  raw.rows = read_rows(table, layout, raw.fields, options, raw.notes);
  if (several && !place) {
    throw InputError("{}: holds several sites; name each as its column {} does, in a file for --sites",
                     table.name(), shown(layout.names[column]));
  }
  if (several) {
    keep_if(raw.rows, [&](std::size_t row) { return is_wanted[row]; });
  }
  raw.settings.fill_from(place ? *place : site_in_row(layout.names, layout.first_cells()));
  raw.place_is_assumed = !raw.settings.latitude || !raw.settings.longitude;
  raw.settings.fill_from(
      {source.remembered.latitude, source.remembered.longitude, source.remembered.elevation});
}

void reverse_if_newest_first(ParsedRows& rows) {
  std::ptrdiff_t balance = 0;
  for (std::size_t row = 1; row < rows.stamps.size(); ++row) {
    balance += rows.stamps[row].time < rows.stamps[row - 1].time ? -1 : 1;
  }
  if (balance < 0) {
    std::ranges::reverse(rows.stamps);
    std::ranges::for_each(rows.values, std::ranges::reverse);
  }
}

void make_utc(RawSeries& raw, const SiteFiles& source) {
  std::vector<Stamp>& stamps = raw.rows.stamps;
  const auto naive = std::ranges::find_if(stamps, [](const Stamp& stamp) { return !stamp.is_utc; });
  if (naive == stamps.end()) {
    raw.settings.zone.reset();
    if (source.stated.zone) {
      raw.notes.push_back(fmt::format("{}: the stamps carry their offsets, so the zone {} is not used",
                                      raw.files[0].name, Zone(*source.stated.zone).name()));
    }
    return;
  }
  if (!raw.settings.zone) {
    throw InputError(
        "{}: its time has no offset, and the file names no time zone; give --tz, such as UTC, +05:30 or "
        "Europe/Berlin",
        raw.where(naive - stamps.begin()));
  }
  const Zone zone(*raw.settings.zone);
  const Time shown_time = naive->time;
  zone.to_utc(stamps, raw.files[0].name);
  raw.utc_offset = shown_time - naive->time;
  raw.settings.zone = zone.name();
}

void note_overrides(RawSeries& raw, const ReadSettings& said) {
  const ReadSettings& used = raw.settings;
  const auto note = [&](std::string_view what, std::string_view given, std::string_view own) {
    if (given != own) {
      raw.notes.push_back(fmt::format("{}: the {} '{}' was given, and is used in place of the file's '{}'",
                                      raw.files[0].name, what, given, own));
    }
  };
  if (said.zone) {
    note("zone", Zone(*used.zone).name(), *said.zone);
  }
  if (said.label && !raw.period) {
    note("label", label_name(*used.label), label_name(*said.label));
  }
  if (said.latitude && said.longitude &&
      !same_place({"", *said.latitude, *said.longitude}, {"", *used.latitude, *used.longitude})) {
    note("place", fmt::format("{:g}, {:g}", *used.latitude, *used.longitude),
         fmt::format("{:g}, {:g}", *said.latitude, *said.longitude));
  }
}

/// Notes each option that is ignored because the time column itself states the zone or the interval.
void note_unused_options(RawSeries& raw, const ReadSettings& stated) {
  const std::string& file = raw.files[0].name;
  if (raw.zone_in_header && stated.zone && Zone(*stated.zone).name() != raw.settings.zone) {
    raw.notes.push_back(fmt::format("{}: the header of its time column says {}, so the zone {} is not used",
                                    file, *raw.settings.zone, Zone(*stated.zone).name()));
  }
  if (raw.period && stated.label) {
    raw.notes.push_back(
        fmt::format("{}: its rows give both a start and an end time, so the label '{}' is not used", file,
                    label_name(*stated.label)));
  }
}

void settle_date_order(RawSeries& raw, const SiteFiles& source, const TableLayout& layout) {
  const DateOrder stated = date_order(source.stated.headers);
  const DateOrder order =
      settle_dates(raw.rows.stamps, stated != DateOrder::kEither ? stated : layout.time.order,
                   date_order(source.remembered.headers), raw.files[0].name);
  const bool ordered = order == DateOrder::kDayFirst || order == DateOrder::kMonthFirst;
  if (layout.time.stamp >= 0 && (ordered || source.stated.headers.contains("time"))) {
    raw.settings.headers[!ordered                        ? "time"
                         : order == DateOrder::kDayFirst ? "dmy"
                                                         : "mdy"] = layout.names[layout.time.stamp];
  }
}

}  // namespace

DateOrder date_order(const Headers& headers) {
  if (headers.contains("dmy")) {
    return DateOrder::kDayFirst;
  }
  return headers.contains("mdy") ? DateOrder::kMonthFirst : DateOrder::kEither;
}

RawSeries begin_series(const TextTable& table, const TableLayout& layout, const Description& description,
                       const SiteFiles& source, std::vector<Field> fields) {
  RawSeries raw{.files = {{table.name()}},

                .format = description.format,
                .settings = source.stated,
                .period = layout.time.period(layout.first_cells()),
                .fields = std::move(fields)};
  ReadSettings& settings = raw.settings;
  if (raw.period) {
    settings.label = Label::kStart;  // Rows that give both their ends leave nothing for an option to say.
  }
  raw.zone_in_header = description.zone_in_header;
  raw.may_hold_forecasts = description.may_hold_forecasts;
  if (description.zone_in_header) {
    settings.zone = description.settings.zone;
  }
  settings.fill_from(description.settings);
  note_overrides(raw, description.settings);
  note_unused_options(raw, source.stated);
  raw.label_source = source.stated.label && !raw.period ? "the option"
                     : settings.label                   ? "the file"
                                                        : "the model";
  settings.fill_from({.zone = source.remembered.zone, .label = source.remembered.label});
  settings.headers.clear();
  settings.units.clear();
  for (const Field& field : raw.fields) {
    settings.headers[field.name] = layout.names[field.column];
    if (const std::string* unit = given_unit(source, field.name, field.column, layout)) {
      settings.units[field.name] = *unit;
    }
  }
  return raw;
}

void settle_times(RawSeries& raw, const TableLayout& layout, const SiteFiles& source) {
  settle_date_order(raw, source, layout);
  refuse_stray_dates(raw.rows.stamps, raw.files[0].name);
  reverse_if_newest_first(raw.rows);
  make_utc(raw, source);
}

RawSeries read_file(TextTable& table, const SiteFiles& source, const ReadOptions& options) {
  Headers expected = source.stated.headers;
  if (std::ranges::none_of(expected, [](const auto& entry) { return is_in(kTimeKeys, entry.first); })) {
    expected.insert(source.remembered.headers.begin(), source.remembered.headers.end());
  }
  const TableLayout layout = find_layout(table, expected);
  Headers chosen = source.stated.headers;
  if (const auto ghi = expected.find("ghi");
      ghi != expected.end() && find_header(layout.names, ghi->second) >= 0) {
    chosen.insert(*ghi);
  }
  const Description description = describe(layout, chosen, table.name());
  RawSeries raw = begin_series(table, layout, description, source,
                               choose_fields(layout, description, source, options, table.name()));
  read_rows_of_site(table, layout, description, source, raw);
  raw.line_count = static_cast<std::uint32_t>(table.lines().count());
  settle_times(raw, layout, source);
  undo_stamp_quirk(raw, description);
  raw.order();
  if (const std::vector<int> unread = unread_columns(layout, raw.fields); !unread.empty()) {
    raw.notes.push_back(fmt::format("these columns are not read: {}; --column QUANTITY=HEADER names one",
                                    list_names(layout.names, unread)));
  }
  raw.energy_to_power(options.step);
  return raw;
}

}  // namespace heliocast::io
