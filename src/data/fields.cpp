#include "data/fields.h"

#include <algorithm>
#include <cmath>

#include "data/quantities.h"
#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/core/time_series.h"

namespace heliocast::data {
namespace {

int listed_column(const Layout& layout, const Headers& headers, std::string_view name) {
  const auto entry = headers.find(lower_case(name));
  return entry == headers.end() ? -1 : find_header(layout.names, entry->second);
}

int match_by_name(const Layout& layout, const Quantity& wanted, const std::string& file) {
  const std::vector<int> columns = match_columns(layout.names, wanted);
  if (columns.size() == 1 || wanted.name != quantity::kGhi) {
    return columns.size() == 1 ? columns[0] : -1;
  }
  if (columns.empty()) {
    throw InputError(
        "{}: has no irradiance (GHI) column among {}; if one of them is, name it with --column ghi=HEADER",
        file, list_names(layout.names));
  }
  throw InputError("{}: several columns could be GHI: {}; choose one with --column ghi=HEADER", file,
                   list_names(layout.names, columns));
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
void refuse_observations_ahead(std::span<const Field> fields, std::size_t observed, const Layout& layout,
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

int stated_column(const Layout& layout, std::string_view name, std::string_view header,
                  const std::string& file) {
  const int column = find_header(layout.names, header);
  if (column < 0) {
    throw InputError("{}: has no column {}; correct {}=HEADER to one of {}", file, shown(header), name,
                     list_names(layout.names));
  }
  return column;
}

Field make_field(std::string_view name, int column, Dimension dimension, const Layout& layout) {
  const Unit* below =
      column < std::ssize(layout.units) ? find_unit(layout.units[column], dimension) : nullptr;
  return {std::string(name), column, dimension,
          below != nullptr ? below : unit_of(layout.names[column], dimension), name == quantity::kGhi};
}

std::vector<Field> choose_fields(const Layout& layout, const Description& description, const Source& source,
                                 std::span<const std::string> extra_columns, const std::string& file) {
  check_stated_names(source.stated.headers, extra_columns);
  for (const auto& [name, header] : source.stated.headers) {
    stated_column(layout, name, header, file);
  }
  std::vector<Field> fields;
  const auto choose = [&](std::string_view name) {
    const Quantity* known = find_quantity(name);
    int column = -1;
    for (const ReadSettings* settings : {&source.stated, &description.settings, &source.remembered}) {
      column = column < 0 ? listed_column(layout, settings->headers, name) : column;
    }
    if (column < 0) {
      column = known != nullptr ? match_by_name(layout, *known, file) : find_header(layout.names, name);
    }
    if (column < 0 || std::ranges::count(fields, name, &Field::name) > 0) {
      return;
    }
    Field field = make_field(name, column, known != nullptr ? known->dimension : Dimension::kNone, layout);
    if (const auto unit = description.units.find(column); unit != description.units.end()) {
      field.unit = find_unit(unit->second, field.dimension);
    }
    if (field.unit == nullptr || !std::isnan(field.unit->scale)) {
      fields.push_back(std::move(field));
    } else if (name == quantity::kGhi) {
      throw InputError("{}: column {} is in volts; divide it by the sensor's sensitivity, and head it W/m2",
                       file, shown(layout.names[column]));
    }
  };
  for (const Quantity& each : quantities()) {
    if (!each.on_request) {
      choose(each.name);
    }
  }
  const std::size_t observed = fields.size();
  std::ranges::for_each(extra_columns, choose);
  refuse_observations_ahead(fields, observed, layout, file);
  if (fields[0].column == listed_column(layout, description.settings.headers, quantity::kGhi)) {
    fields[0].addend = description.ghi_addend;
  }
  return fields;
}

}  // namespace heliocast::data
