#include <algorithm>
#include <cmath>

#include "data/dates.h"
#include "data/fields.h"
#include "data/record.h"
#include "data/steps.h"
#include "data/zone.h"
#include "heliocast/core/error.h"

namespace heliocast::data {
namespace {

template <typename Condition>
void keep_if(Rows& rows, Condition condition) {
  std::vector<std::uint32_t> indices;
  for (std::uint32_t row = 0; row < rows.stamps.size(); ++row) {
    if (condition(row)) {
      indices.push_back(row);
    }
  }
  rows = rows.select(indices);
}

/// A table with a `site` column may hold several, as the output of `features` does.
void read_rows_of_site(Table& table, const Layout& layout, const Description& description,
                       const Source& source, Record& record) {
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
  record.rows = read_rows(table, layout, record.fields, options, record.notes);
  if (several && !place) {
    throw InputError("{}: holds several sites; name each as its column {} does, in a file for --sites",
                     table.name(), shown(layout.names[column]));
  }
  if (several) {
    keep_if(record.rows, [&](std::size_t row) { return is_wanted[row]; });
  }
  record.settings.fill_from(place ? *place : site_in_row(layout.names, layout.first_cells()));
  record.settings.fill_from(
      {source.remembered.latitude, source.remembered.longitude, source.remembered.elevation});
}

void reverse_if_newest_first(Rows& rows) {
  std::ptrdiff_t balance = 0;
  for (std::size_t row = 1; row < rows.stamps.size(); ++row) {
    balance += rows.stamps[row].time < rows.stamps[row - 1].time ? -1 : 1;
  }
  if (balance < 0) {
    std::ranges::reverse(rows.stamps);
    std::ranges::for_each(rows.values, std::ranges::reverse);
  }
}

void make_utc(Record& record, const Source& source) {
  std::vector<Stamp>& stamps = record.rows.stamps;
  const auto naive = std::ranges::find_if(stamps, [](const Stamp& stamp) { return !stamp.is_utc; });
  if (naive == stamps.end()) {
    record.settings.zone.reset();
    if (source.stated.zone) {
      record.notes.push_back(fmt::format("{}: the stamps carry their offsets, so the zone {} is not used",
                                         record.files[0].name, Zone(*source.stated.zone).name()));
    }
    return;
  }
  if (!record.settings.zone) {
    throw InputError(
        "{}: its time has no offset, and the file names no clock; give --tz, such as UTC, +05:30 or "
        "Europe/Berlin",
        record.where(naive - stamps.begin()));
  }
  const Zone zone(*record.settings.zone);
  const Time shown_time = naive->time;
  zone.to_utc(stamps, record.files[0].name);
  record.utc_offset = shown_time - naive->time;
  record.settings.zone = zone.name();
}

void leave_out_future(Record& record) {
  const auto now = std::chrono::floor<Seconds>(std::chrono::system_clock::now());
  const std::vector<Stamp>& stamps = record.rows.stamps;
  if (stamps.front().time > now) {
    throw InputError("{}: holds only forecasts; download a period in the past", record.files[0].name);
  }
  if (stamps.back().time > now) {
    keep_if(record.rows, [&](std::size_t row) { return stamps[row].time <= now; });
    record.notes.push_back(
        fmt::format("{}: its rows in the future are forecasts, and were left out", record.files[0].name));
  }
}

void note_overrides(Record& record, const ReadSettings& said) {
  const ReadSettings& used = record.settings;
  const auto note = [&](std::string_view what, std::string_view given, std::string_view own) {
    if (given != own) {
      record.notes.push_back(fmt::format("{}: the {} '{}' was given, and is used in place of the file's '{}'",
                                         record.files[0].name, what, given, own));
    }
  };
  if (said.zone) {
    note("zone", Zone(*used.zone).name(), *said.zone);
  }
  if (said.label && !record.period) {
    note("label", label_name(*used.label), label_name(*said.label));
  }
}

void settle_date_order(Record& record, const Source& source, const Layout& layout) {
  const DateOrder stated = date_order(source.stated.headers);
  const DateOrder order =
      settle_dates(record.rows.stamps, stated != DateOrder::kEither ? stated : layout.time.order,
                   date_order(source.remembered.headers), record.files[0].name);
  const bool ordered = order == DateOrder::kDayFirst || order == DateOrder::kMonthFirst;
  if (layout.time.stamp >= 0 && (ordered || source.stated.headers.contains("time"))) {
    record.settings.headers[!ordered                        ? "time"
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

Record begin_record(const Table& table, const Layout& layout, const Description& description,
                    const Source& source, std::vector<Field> fields) {
  Record record{.files = {{table.name()}},
                .line_count = static_cast<std::uint32_t>(table.line_count()),
                .format = description.format,
                .settings = source.stated,
                .period = layout.time.period(layout.first_cells()),
                .fields = std::move(fields)};
  ReadSettings& settings = record.settings;
  if (record.period) {
    settings.label = Label::kStart;  // Rows that give both their ends leave nothing for an option to say.
  }
  settings.fill_from(description.settings);
  note_overrides(record, description.settings);
  record.label_source = source.stated.label && !record.period ? "the option"
                        : settings.label                      ? "the file"
                                                              : "the model";
  settings.fill_from({.zone = source.remembered.zone, .label = source.remembered.label});
  settings.headers.clear();
  for (const Field& field : record.fields) {
    settings.headers[field.name] = layout.names[field.column];
  }
  return record;
}

void settle_times(Record& record, const Layout& layout, const Source& source) {
  settle_date_order(record, source, layout);
  refuse_stray_dates(record.rows.stamps, record.files[0].name);
  reverse_if_newest_first(record.rows);
  make_utc(record, source);
}

Record read_record(Table& table, const Source& source, const ReadOptions& options) {
  Headers expected = source.stated.headers;
  if (std::ranges::none_of(expected, [](const auto& entry) { return is_in(kTimeKeys, entry.first); })) {
    expected.insert(source.remembered.headers.begin(), source.remembered.headers.end());
  }
  const Layout layout = find_layout(table, expected);
  const Description description = describe(layout, table.name());
  Record record =
      begin_record(table, layout, description, source,
                   choose_fields(layout, description, source, options.extra_columns, table.name()));
  read_rows_of_site(table, layout, description, source, record);
  settle_times(record, layout, source);
  if (description.hour_holds_sample && record.settings.label == Label::kInstant) {
    for (Stamp& stamp : record.rows.stamps) {
      stamp.time += kHour / 2 - phase_of(stamp.time, kHour);
    }
  }
  record.order();
  if (description.may_hold_forecasts) {
    leave_out_future(record);
  }
  record.energy_to_power(options.step);
  return record;
}

}  // namespace heliocast::data
