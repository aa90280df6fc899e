#include "io/providers/providers.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <sstream>

#include <fmt/ranges.h>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/physics/sun.h"
#include "io/providers/open_meteo_columns.h"
#include "io/table/names.h"
#include "io/table/numbers.h"
#include "io/time/zone.h"

namespace heliocast::io {
namespace {

constexpr auto kNowhere = std::string::npos;

/// The lines above a table's header row.
class Preamble {
 public:
  explicit Preamble(const TableLayout& layout) : rows_(layout.preamble) {
    for (const Texts& row : rows_) {
      lines_.push_back(lower_case(fmt::format("{}", fmt::join(row, std::string(1, layout.separator)))));
    }
  }

  /// In lower case, from `words` to the end of the first line that holds them. Empty if none does.
  [[nodiscard]] std::string_view from(std::string_view words) const {
    for (const std::string_view line : lines_) {
      if (const std::size_t at = line.find(words); at != kNowhere) {
        return line.substr(at);
      }
    }
    return {};
  }

  [[nodiscard]] bool has(std::string_view words) const { return !from(words).empty(); }

  /// The line `count` lines below the first that holds `words`. Empty if there is none.
  [[nodiscard]] std::string_view below(std::string_view words, std::size_t count) const {
    const auto holds = [&](const std::string& line) { return line.find(words) != kNowhere; };
    const std::size_t index = std::ranges::find_if(lines_, holds) - lines_.begin() + count;
    return index < lines_.size() ? std::string_view(lines_[index]) : "";
  }

  /// The first number after `words`, and after `mark` on their line.
  [[nodiscard]] std::optional<double> number(std::string_view words, char mark) const {
    std::string_view text = from(words);
    text.remove_prefix(std::min(text.find_first_of("-0123456789", text.find(mark)), text.size()));
    text = text.substr(0, text.find_first_not_of("-0123456789.,"));
    return parse_decimal(text.substr(0, text.find_last_not_of(".,") + 1));
  }

  /// The cell below the one whose key is `key`.
  [[nodiscard]] std::string_view field(std::string_view key) const {
    for (std::size_t row = 0; row + 1 < rows_.size(); ++row) {
      if (const int column = find_key(rows_[row], key); column >= 0 && column < std::ssize(rows_[row + 1])) {
        return rows_[row + 1][column];
      }
    }
    return {};
  }

 private:
  const std::vector<Texts>& rows_;
  Texts lines_;
};

struct FileFacts {
  const TableLayout& layout;
  const std::string& name;
  Preamble above;
  const Headers& stated;

  [[nodiscard]] bool has_column(std::string_view keys) const { return find_key(layout.names, keys) >= 0; }
};

using Match = std::optional<Description>;

std::optional<std::string> zone_of(std::optional<double> hours) {
  return hours && std::abs(*hours) <= 14 ? std::optional(offset_name(Seconds{std::lround(*hours * 3600)}))
                                         : std::nullopt;
}

/// For metadata as a row of names above a row of values.
ReadSettings site_from_fields(const Preamble& above) {
  return {parse_decimal(above.field("latitude")), parse_decimal(above.field("longitude")),
          parse_decimal(above.field("elevation"))};
}

/// `015d57N`, as it stands between underscores in a POWER file's name.
std::optional<double> power_coordinate(const std::string& name, char positive, char negative) {
  for (std::size_t at = name.find('_'); at != kNowhere; at = name.find('_', at + 1)) {
    const std::size_t end = name.find_first_not_of("0123456789d", at + 1);
    if (end != kNowhere && (name[end] == positive || name[end] == negative)) {
      std::string digits = name.substr(at + 1, end - at - 1);
      std::ranges::replace(digits, 'd', '.');
      if (const auto degrees = parse_decimal(digits)) {
        return name[end] == positive ? *degrees : -*degrees;
      }
    }
  }
  return std::nullopt;
}

Match nasa_power(const FileFacts& file) {
  const std::string name = lower_case(std::filesystem::path(file.name).filename().string());
  const bool named = name.find("power_point_") != kNowhere;
  if (!file.above.has("nasa/power") && !named &&
      !(file.has_column("mo") && file.has_column("dy") && file.has_column("allskysfcswdwn"))) {
    return std::nullopt;
  }
  Description power{"NASA POWER", {.label = Label::kStart}};
  ReadSettings& site = power.settings;
  site.latitude =
      file.above.has("latitude") ? file.above.number("latitude", ' ') : power_coordinate(name, 'n', 's');
  site.longitude =
      file.above.has("longitude") ? file.above.number("longitude", ' ') : power_coordinate(name, 'e', 'w');
  site.elevation = file.above.number("elevation", '=');
  const std::string_view dates = file.above.from("dates (");
  const auto says = [&](std::string_view standard) {
    return dates.find(" in ") != kNowhere ? dates.find(standard) != kNowhere
                                          : named && name.find(fmt::format("_{}", standard)) != kNowhere;
  };
  if (says("utc")) {
    site.zone = "UTC";
  } else if (says("lst") && site.longitude) {
    site.zone = zone_of(std::round(*site.longitude / 15));
  }
  for (int column = 0; column < std::ssize(file.layout.names); ++column) {
    for (const Texts& row : file.layout.preamble) {
      const std::string line = fmt::format("{}", fmt::join(row, " "));
      if (line.find('(') != kNowhere &&
          key_of(line.substr(0, line.find(' '))) == key_of(file.layout.names[column])) {
        power.units[column] = line.substr(line.rfind('('));
      }
    }
  }
  return power;
}

/// The older India product stamps the start of each hour, and gives the zenith angle for its middle. Around
/// midnight and noon the two angles can be too close to tell apart.
std::optional<Label> label_by_zenith(const TableLayout& layout, const Texts& row, const ReadSettings& site,
                                     double hours) {
  constexpr double kClearDegrees = 1;
  const Cells cells(row.begin(), row.end());
  const auto stamp = layout.time.read(cells);
  const auto zenith = parse_decimal(cell_at(cells, find_key(layout.names, "solarzenithangle")));
  if (!stamp || !zenith || !site.latitude || !site.longitude) {
    return std::nullopt;
  }
  const auto error_after = [&](double later) {
    const Time time = stamp->time + Seconds{std::lround((later - hours) * 3600)};
    return std::abs(physics::solar_zenith({"", *site.latitude, *site.longitude}, time) - *zenith);
  };
  const double at_stamp = error_after(0);
  const double at_middle = error_after(0.5);
  if (std::abs(at_stamp - at_middle) > kClearDegrees && std::min(at_stamp, at_middle) < kClearDegrees) {
    return at_middle < at_stamp ? Label::kStart : Label::kInstant;
  }
  return std::nullopt;
}

Match nsrdb(const FileFacts& file) {
  if (file.above.field("locationid").empty()) {
    return std::nullopt;
  }
  Description nsrdb{"NSRDB", site_from_fields(file.above)};
  const auto hours = parse_decimal(file.above.field("timezone"));
  nsrdb.settings.zone = zone_of(hours);
  std::optional<Label>& label = nsrdb.settings.label;
  for (const Texts* row : {&file.layout.first_row, &file.layout.later_row}) {
    label =
        label || !nsrdb.settings.zone ? label : label_by_zenith(file.layout, *row, nsrdb.settings, *hours);
  }
  // Only the India product's metadata speaks of the Perez model.
  label = label.value_or(file.above.has("perez") ? Label::kStart : Label::kInstant);
  return nsrdb;
}

Match open_meteo(const FileFacts& file) {
  const auto offset = parse_decimal(file.above.field("utcoffsetseconds"));
  if (!offset) {
    return std::nullopt;
  }
  if (!file.above.field("locationid").empty()) {
    throw InputError("{}: holds several locations; download one file for each", file.name);
  }
  Description meteo{"Open-Meteo", site_from_fields(file.above)};
  meteo.settings.zone = zone_of(*offset / 3600);
  meteo.settings.headers = open_meteo_headers(file.layout.names, file.stated, file.name);
  const auto ghi = meteo.settings.headers.find("ghi");
  const bool samples = ghi != meteo.settings.headers.end() && has_any(words_of(ghi->second), "instant");
  meteo.settings.label = samples ? Label::kInstant : Label::kEnd;
  meteo.names_all_columns = true;
  meteo.quirk = StampQuirk::kWholeHourOffset;
  meteo.utc_offset = Seconds{std::lround(std::clamp(*offset, -1e5, 1e5))};
  meteo.several_tables = true;
  meteo.may_hold_forecasts = true;
  return meteo;
}

Match cams(const FileFacts& file) {
  if (!file.has_column("observationperiod")) {
    return std::nullopt;
  }
  if (file.above.from("time reference").find("solar") != kNowhere) {
    throw InputError("{}: is in true solar time; download it again in universal time", file.name);
  }
  if (!file.has_column("ghi")) {
    throw InputError("{}: is a McClear file, which holds only a clear sky; download the all-sky product",
                     file.name);
  }
  const Preamble& above = file.above;
  Description cams{"CAMS",
                   {above.number("latitude (", ':'), above.number("longitude (", ':'),
                    above.number("altitude (", ':'), "UTC", Label::kStart}};
  cams.settings.headers["ghi"] = "GHI";  // A verbose file also has `GHI no corr`.
  cams.settings.headers["dhi"] = "DHI";
  for (int column = 0; column < std::ssize(file.layout.names); ++column) {
    cams.units[column] = "Wh/m2";
  }
  return cams;
}

Match pvgis(const FileFacts& file) {
  const Preamble& above = file.above;
  if (!above.has("latitude (decimal degrees)")) {
    return std::nullopt;
  }
  Description pvgis{"PVGIS",
                    {above.number("latitude (", ':'), above.number("longitude (", ':'),
                     above.number("elevation (", ':'), "UTC", Label::kInstant}};
  pvgis.quirk = StampQuirk::kSampleInClockHour;
  if (file.has_column("gh")) {
    return pvgis;
  }
  if (above.number("slope", ':') != 0.0 || (above.has("azimuth") && !above.number("azimuth", ':'))) {
    throw InputError(
        "{}: is for a tilted or tracking plane, which is not GHI; download it again with slope 0", file.name);
  }
  pvgis.settings.headers = {{"ghi", file.has_column("gi") ? "G(i)" : "Gb(i)"}, {"dhi", "Gd(i)"}};
  pvgis.ghi_addend = file.has_column("gi") ? -1 : find_key(file.layout.names, "gdi");
  return pvgis;
}

Match tmy3(const FileFacts& file) {
  const auto& rows = file.layout.preamble;
  const auto is_station = [](const Texts& row) { return row.size() >= 7 && parse_decimal(row[5]); };
  const auto station = std::ranges::find_if(rows, is_station);  // id, name, state, zone, lat, lon, elevation
  if (station == rows.end() || !file.has_column("datemmddyyyy") || !file.has_column("timehhmm")) {
    return std::nullopt;
  }
  const Texts& row = *station;
  return Description{"TMY3",
                     {parse_decimal(row[4]), parse_decimal(row[5]), parse_decimal(row[6]),
                      zone_of(parse_decimal(row[3])), Label::kEnd}};
}

Match toa5(const FileFacts& file) {
  return file.above.has("toa5") ? Match({"Campbell TOA5", {.label = Label::kEnd}}) : std::nullopt;
}

/// Its `period_end` column gives the clock and the label, as in any table.
Match solcast(const FileFacts& file) {
  return file.has_column("periodend") && file.has_column("period")
             ? Match({.format = "Solcast", .may_hold_forecasts = true})
             : std::nullopt;
}

/// A provider's name for a column, and the unit that its documentation gives.
struct KnownColumn {
  std::string_view quantity;
  std::string_view header;
  std::string_view unit;
};

/// A national service's table, whose stamps are the ends of intervals in UTC. Of two columns for one
/// quantity, the first is read.
Description station_table(const FileFacts& file, std::string format,
                          std::initializer_list<KnownColumn> known) {
  Description table{.format = std::move(format),
                    .settings = {.zone = "UTC", .label = Label::kEnd},
                    .names_all_columns = true};
  for (const auto& [quantity, header, unit] : known) {
    if (const int column = find_header(file.layout.names, header); column >= 0) {
      table.settings.headers.emplace(quantity, header);
      table.units[column] = unit;
    }
  }
  return table;
}

/// The hourly data of the Royal Netherlands Meteorological Institute. Hour 1 runs from 00:00 to 01:00 UTC.
Match knmi(const FileFacts& file) {
  if (!file.has_column("stn") || !file.has_column("yyyymmdd")) {
    return std::nullopt;
  }
  Description knmi = station_table(file, "KNMI",
                                   {{"ghi", "Q", "J/cm2"},
                                    {"temp_air", "T", "0.1 C"},
                                    {"temp_dew", "TD", "0.1 C"},
                                    {"relative_humidity", "U", "%"},
                                    {"wind_speed", "FH", "0.1 m/s"},
                                    {"wind_speed", "FF", "0.1 m/s"},
                                    {"pressure", "P", "0.1 hPa"}});
  // A download by script lists its stations: `# 260  5.180  52.100  1.90  De Bilt`.
  const auto station_in = [&](std::size_t lines_below) {
    std::istringstream line{std::string(file.above.below("lon(east)", lines_below))};
    std::string mark;
    std::string number;
    Site site;
    return line >> mark >> number >> site.longitude >> site.latitude >> site.elevation ? std::optional(site)
                                                                                       : std::nullopt;
  };
  if (const auto site = station_in(1); site && !station_in(2)) {
    knmi.settings.fill_from({site->latitude, site->longitude, site->elevation});
  }
  return knmi;
}

/// The solar data of the German Weather Service's Climate Data Center, by the hour or by ten minutes.
Match dwd(const FileFacts& file) {
  if (!file.has_column("messdatum")) {
    return std::nullopt;
  }
  Description dwd = station_table(file, "DWD",
                                  {{"ghi", "FG_LBERG", "J/cm2"},
                                   {"dhi", "FD_LBERG", "J/cm2"},
                                   {"ghi", "GS_10", "J/cm2"},
                                   {"dhi", "DS_10", "J/cm2"},
                                   {"temp_air", "TT_10", "C"},
                                   {"temp_dew", "TD_10", "C"},
                                   {"relative_humidity", "RF_10", "%"},
                                   {"pressure", "PP_10", "hPa"},
                                   {"wind_speed", "FF_10", "m/s"}});
  // A file without the column of true solar time is taken to be converted to clock hours already.
  dwd.quirk = file.has_column("messdatumwoz") ? StampQuirk::kTrueSolarHours
              : file.has_column("gs10")       ? StampQuirk::kCetBefore2000
                                              : StampQuirk::kNone;
  return dwd;
}

}  // namespace

ReadSettings site_in_row(const Texts& names, const Cells& row) {
  const auto number = [&](std::string_view keys) {
    return parse_decimal(cell_at(row, find_key(names, keys)));
  };
  return {number("latitude lat"), number("longitude lon lng"), number("elevation altitude")};
}

Description describe(const TableLayout& layout, const Headers& stated, const std::string& file) {
  const FileFacts facts{layout, file, Preamble(layout), stated};
  Description found;
  for (const auto provider : {open_meteo, nsrdb, cams, pvgis, tmy3, toa5, nasa_power, solcast, knmi, dwd}) {
    if (auto match = provider(facts)) {
      found = std::move(*match);
      break;
    }
  }
  found.settings.label = found.settings.label ? found.settings.label : layout.time.label;
  if (layout.time.offset) {
    found.zone_in_header = true;
    found.settings.zone = offset_name(*layout.time.offset);
  }
  return found;
}

}  // namespace heliocast::io
