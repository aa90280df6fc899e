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
  rows.keep(indices);
}

/// A table with a `site` column may hold several, as the output of `features` does.
Rows read_rows_of_site(Table& table, const Layout& layout, const Description& description,
                       const std::string& site, Record& record) {
  RowOptions options{description.several_tables};
  const int column = find_key(layout.names, "site locationid");
  std::vector<bool> is_wanted;
  bool several = false;
  if (column >= 0) {
    options.on_row = [&, first = std::string(layout.first_cell("site locationid"))](const Cells& cells) {
      const std::string_view cell = cell_at(cells, column);
      is_wanted.push_back(!site.empty() && without_guard(cell) == site);
      several |= cell != first && !cell.empty();
    };
  }
  Rows rows = read_rows(table, layout, record.fields, options, record.notes);
  if (several) {
    keep_if(rows, [&](std::size_t row) { return is_wanted[row]; });
  }
  if (rows.stamps.empty()) {
    throw InputError("{}: holds several sites; name each as its column {} does, in a file for --sites",
                     table.name(), shown(layout.names[column]));
  }
  return rows;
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

void energy_to_power(Record& record, Seconds model_step) {
  for (std::size_t index = 0; index < record.fields.size(); ++index) {
    if (const Unit* unit = record.fields[index].unit; unit != nullptr && unit->per_row) {
      const auto steps = row_steps(record.rows.stamps, record.step(model_step), model_step);
      std::vector<float>& values = record.rows.values[index];
      for (std::size_t row = 0; row < values.size(); ++row) {
        values[row] = static_cast<float>(values[row] * (unit->scale / steps[row]));
      }
    }
  }
}

void settle_settings(Record& record, const Source& source, const Description& description,
                     const Layout& layout) {
  record.settings = source.stated;
  record.settings.fill_from(description.settings);
  record.settings.fill_from(source.remembered);
  record.label_source = source.stated.label          ? "the option"
                        : description.settings.label ? "the file"
                                                     : "the model";
  record.settings.headers.clear();
  for (const Field& field : record.fields) {
    record.settings.headers[field.name] = layout.names[field.column];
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

Record read_record(Table& table, const Source& source, const ReadOptions& options) {
  Headers expected = source.stated.headers;
  if (std::ranges::none_of(expected, [](const auto& entry) { return is_in(kTimeKeys, entry.first); })) {
    expected.insert(source.remembered.headers.begin(), source.remembered.headers.end());
  }
  const Layout layout = find_layout(table, expected);
  const Description description = describe(layout, table.name());
  Record record{.files = {{table.name()}},
                .line_count = static_cast<std::uint32_t>(table.line_count()),
                .format = description.format,
                .period = layout.time.period({layout.first_row.begin(), layout.first_row.end()}),
                .fields = choose_fields(layout, description, source, options.extra_columns, table.name())};
  settle_settings(record, source, description, layout);
  record.rows = read_rows_of_site(table, layout, description, source.name, record);
  settle_date_order(record, source, layout);
  refuse_stray_dates(record.rows.stamps, table.name());
  reverse_if_newest_first(record.rows);
  make_utc(record, source);
  if (description.hour_holds_sample && record.settings.label == Label::kInstant) {
    for (Stamp& stamp : record.rows.stamps) {
      stamp.time += kHour / 2 - phase_of(stamp.time, kHour);
    }
  }
  record.order();
  if (description.may_hold_forecasts) {
    leave_out_future(record);
  }
  energy_to_power(record, options.step);
  return record;
}

}  // namespace heliocast::data
