#include "io/table/fields.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/core/time_series.h"
#include "io/table/column_names.h"
#include "io/table/numbers.h"

namespace heliocast::io {
namespace {

int listed_column(const TableLayout& layout, const Headers& headers, std::string_view name) {
  const auto entry = headers.find(lower_case(name));
  return entry == headers.end() ? -1 : find_header(layout.names, entry->second);
}

InputError no_ghi_column(const TableLayout& layout, const std::string& file) {
  return InputError(
      "{}: has no irradiance (GHI) column among {}. Forecasts, models and accumulated totals are not taken "
      "for "
      "measurements; if one of them is the measured GHI, name it with --column ghi=HEADER",
      file, list_names(layout.names));
}

int match_by_name(const TableLayout& layout, const Quantity& wanted, const std::string& file) {
  const std::vector<int> columns = match_columns(layout.names, wanted);
  if (columns.size() == 1 || wanted.name != quantity::kGhi) {
    return columns.size() == 1 ? columns[0] : -1;
  }
  if (columns.empty()) {
    throw no_ghi_column(layout, file);
  }
  throw InputError("{}: several columns could be GHI: {}; choose one with --column ghi=HEADER", file,
                   list_names(layout.names, columns));
}

/// An option wins over the provider's names, and those over what a model remembers. -1 if there is no column.
int find_column(std::string_view name, const TableLayout& layout, const Description& description,
                const SiteFiles& source, const std::string& file) {
  for (const ReadSettings* settings : {&source.stated, &description.settings, &source.remembered}) {
    const bool trusted = settings != &source.remembered || !description.names_all_columns;
    if (const int column = listed_column(layout, settings->headers, name); column >= 0 && trusted) {
      return column;
    }
  }
  const Quantity* known = find_quantity(name);
  if (known == nullptr) {
    return find_header(layout.names, name);
  }
  if (description.names_all_columns && name == quantity::kGhi) {
    throw no_ghi_column(layout, file);
  }
  return description.names_all_columns && !known->on_request ? -1 : match_by_name(layout, *known, file);
}

/// Whether the unit can be converted. A column with no stated unit counts as convertible.
bool is_convertible(const StatedUnit& stated) {
  return stated.unknown.empty() && (stated.unit == nullptr || !std::isnan(stated.unit->scale));
}

void check_stated_names(const Headers& headers, std::span<const std::string> extra_columns) {
  for (const auto& [name, header] : headers) {
    const bool extra = std::ranges::any_of(
        extra_columns, [&](const std::string& column) { return lower_case(column) == name; });
    if (find_quantity(name) == nullptr && !is_in(kTimeKeys, name) && !extra) {
      Texts known{"time", "dmy", "mdy"};
      for (const Quantity& each : quantities()) {
        known.emplace_back(each.name);
      }
      throw InputError("--column {}={}: no such quantity; use one of {}", name, header, list_names(known));
    }
  }
}

/// The fields after the first `observed` may be read past the issue time, so none may be an observation.
void refuse_observations_ahead(std::span<const Field> fields, std::size_t observed, const TableLayout& layout,
                               const std::string& file) {
  for (const Field& extra : fields.subspan(observed)) {
    const auto same = std::ranges::find(fields, extra.column, &Field::column);
    if (same - fields.begin() < static_cast<std::ptrdiff_t>(observed)) {
      throw InputError(
          "{}: column {} is read as the observed {}, so it cannot be known in advance; take it out of "
          "features.known_columns, or name the observed column with --column",
          file, shown(layout.names[extra.column]), same->name);
    }
  }
}

}  // namespace

int stated_column(const TableLayout& layout, std::string_view name, std::string_view header,
                  const std::string& file) {
  const int column = find_header(layout.names, header);
  if (column < 0) {
    throw InputError("{}: has no column {}; correct {}=HEADER to one of {}", file, shown(header), name,
                     list_names(layout.names));
  }
  return column;
}

StatedUnit unit_in_file(int column, Dimension dimension, const TableLayout& layout) {
  const StatedUnit below =
      parse_unit(column < std::ssize(layout.units) ? layout.units[column] : "", dimension);
  const StatedUnit in_header = unit_of(layout.names[column], dimension);
  return below.unit != nullptr || !in_header.is_stated() ? below : in_header;
}

StatedUnit unit_in_option(std::string_view option, std::string_view name, std::string_view text,
                          Dimension dimension) {
  StatedUnit stated = parse_unit(text, dimension);
  if (!is_convertible(stated) || stated.unit == nullptr) {
    throw InputError("{} {}={}: {}", option, name, text,
                     dimension == Dimension::kNone
                         ? "that column has no unit to convert; leave the option out"
                         : "that unit is not converted; use one of " + list_units(dimension));
  }
  return stated;
}

Field make_field(std::string_view name, int column, Dimension dimension, const StatedUnit& unit,
                 const TableLayout& layout, std::string_view unit_option, const std::string& file) {
  if (!is_convertible(unit)) {
    throw InputError(
        "{}: column {} is in {}, which cannot be converted to {}; convert it yourself to one of {}, or give "
        "{} "
        "{}=UNIT if the file states its unit wrongly",
        file, shown(layout.names[column]),
        unit.unit != nullptr ? std::string(unit.unit->name) : shown(unit.unknown), name,
        list_units(dimension), unit_option, name);
  }
  return {std::string(name), column, dimension, unit.unit, name == quantity::kGhi, -1, unit.factor};
}

const std::string* given_unit(const SiteFiles& source, std::string_view name, int column,
                              const TableLayout& layout) {
  const std::string key = lower_case(name);
  if (source.stated.units.contains(key)) {
    return &source.stated.units.at(key);
  }
  const Headers& headers = source.remembered.headers;
  const bool remembered = source.remembered.units.contains(key) && headers.contains(key) &&
                          key_of(headers.at(key)) == key_of(layout.names[column]);
  return remembered ? &source.remembered.units.at(key) : nullptr;
}

std::vector<Field> choose_fields(const TableLayout& layout, const Description& description,
                                 const SiteFiles& source, const ReadOptions& options,
                                 const std::string& file) {
  Texts asked_for = options.extra_columns;
  std::ranges::copy(options.observed_columns, std::back_inserter(asked_for));
  check_stated_names(source.stated.headers, asked_for);
  for (const auto& [name, header] : source.stated.headers) {
    stated_column(layout, name, header, file);
  }
  std::vector<Field> fields;
  const auto choose = [&](std::string_view name) {
    const int column = find_column(name, layout, description, source, file);
    if (column < 0 || std::ranges::count(fields, name, &Field::name) > 0) {
      return;
    }
    const Quantity* known = find_quantity(name);
    const Dimension dimension = known != nullptr ? known->dimension : Dimension::kNone;
    const std::string* given = given_unit(source, name, column, layout);
    const StatedUnit unit = given != nullptr ? unit_in_option("--unit", name, *given, dimension)
                            : description.units.contains(column)
                                ? parse_unit(description.units.at(column), dimension)
                                : unit_in_file(column, dimension, layout);
    // A weather column that nobody asked for is not worth refusing the file. It is listed as not read.
    if (is_convertible(unit) || name == quantity::kGhi || source.stated.headers.contains(lower_case(name))) {
      fields.push_back(make_field(name, column, dimension, unit, layout, "--unit", file));
    }
  };
  for (const Quantity& each : quantities()) {
    if (!each.on_request) {
      choose(each.name);
    }
  }
  for (const std::string& name : options.observed_columns) {
    // A column that the config declares to be known in advance is not also found by a usual name.
    const int column = find_column(name, layout, description, source, file);
    if (std::ranges::none_of(options.extra_columns, [&](const std::string& known) {
          return find_column(known, layout, description, source, file) == column;
        })) {
      choose(name);
    }
  }
  const std::size_t observed = fields.size();
  std::ranges::for_each(options.extra_columns, choose);
  refuse_observations_ahead(fields, observed, layout, file);
  if (fields[0].column == listed_column(layout, description.settings.headers, quantity::kGhi)) {
    fields[0].addend = description.ghi_addend;
  }
  return fields;
}

std::vector<int> unread_columns(const TableLayout& layout, std::span<const Field> fields) {
  constexpr std::string_view kPlaceKeys = "latitude lat longitude lon lng elevation altitude";

  std::vector<int> columns;
  for (int column = 0; column < std::ssize(layout.names); ++column) {
    const std::string key = key_of(layout.names[column]);
    const auto holds_number = [&](const Texts& row) {
      return column < std::ssize(row) && parse_decimal(row[column]);
    };
    if (!layout.names[column].empty() && (holds_number(layout.first_row) || holds_number(layout.later_row)) &&
        !layout.time.holds(column) && column != fields[0].addend &&
        std::ranges::count(fields, column, &Field::column) == 0 && !is_in(kPlaceKeys, key) &&
        !is_in(kSiteKeys, key)) {
      columns.push_back(column);
    }
  }
  return columns;
}

}  // namespace heliocast::io
