#include "io/providers/open_meteo_json.h"

#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/json.h"
#include "heliocast/core/output.h"
#include "heliocast/core/text.h"

namespace heliocast::io {
namespace {

std::string cell_of(const Json& value) {
  return value.is_string() ? csv_text(value.get<std::string>()) : value.is_number() ? value.dump() : "";
}

}  // namespace

std::string open_meteo_as_csv(std::string_view json, const std::string& file) {
  const Json all = parse_json(json, file);
  if (all.is_array() && all.size() > 1) {
    throw InputError("{}: holds several locations; download one file for each", file);
  }
  const Json& answer = all.is_array() && !all.empty() ? all[0] : all;
  if (answer.contains("reason")) {
    throw InputError("{}: is an error from Open-Meteo, {}; download it again", file,
                     shown(cell_of(answer["reason"]), 200));
  }
  const std::string section = answer.contains("hourly") ? "hourly" : "minutely_15";
  if (!answer.contains(section) || !answer[section].contains("time") || !answer[section]["time"].is_array()) {
    throw InputError("{}: is JSON, but not Open-Meteo's with 'hourly' values; give that, or a CSV table",
                     file);
  }
  const Json& table = answer[section];
  const Json units = answer.value(section + "_units", Json());
  std::string text = fmt::format(
      "latitude,longitude,utc_offset_seconds\n{},{},{}\ntime", cell_of(answer.value("latitude", Json())),
      cell_of(answer.value("longitude", Json())), cell_of(answer.value("utc_offset_seconds", Json(0))));
  std::vector<const Json*> columns{&table["time"]};
  for (const auto& [name, values] : table.items()) {
    if (!values.is_array() || values.size() != columns[0]->size()) {
      throw InputError("{}: {} has not one value for each time; download the file again", file, shown(name));
    }
    if (name != "time") {
      columns.push_back(&values);
      const bool has_unit = units.contains(name) && units[name].is_string();
      text += ',' + csv_text(has_unit ? fmt::format("{} ({})", name, units[name].get<std::string>()) : name);
    }
  }
  for (std::size_t row = 0; row < columns[0]->size(); ++row) {
    for (const Json* column : columns) {
      text += (column == columns[0] ? '\n' : ',') + cell_of((*column)[row]);
    }
  }
  return text + '\n';
}

}  // namespace heliocast::io
