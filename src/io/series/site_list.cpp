#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include <glob.h>

#include "heliocast/core/error.h"
#include "heliocast/io/reader.h"
#include "io/table/names.h"
#include "io/table/numbers.h"
#include "io/table/rows.h"
#include "io/time/zone.h"

namespace heliocast::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxTitleLines = 50;

struct ListColumns {
  int site, file, latitude, longitude, elevation, zone, label, weather, local;
  std::vector<std::string> headers;
};

ListColumns start_list(TextTable& table) {
  for (std::size_t index = 0; index < kMaxTitleLines && table.head(index) != nullptr; ++index) {
    for (const char separator : kSeparators) {
      std::vector<std::string> names = table.head_cells(index, separator);
      for (std::string& name : names) {
        name = name.substr(0, name.find_first_of("(["));
      }
      const auto find = [&](std::string_view keys) { return find_key(names, keys); };
      const ListColumns columns{find("site sitename name"),
                                find("file files path"),
                                find("lat latitude"),
                                find("lon longitude long lng"),
                                find("elevation altitude elev alt"),
                                find("tz timezone zone"),
                                find("label"),
                                find("weather"),
                                find("local"),
                                names};
      if (columns.site >= 0 && columns.file >= 0) {
        table.start(index + 1, separator);
        return columns;
      }
    }
  }
  throw InputError(
      "{}: has no header with 'site' and 'file'; start it with site,file,lat,lon,elevation,tz,label",
      table.name());
}

std::optional<double> read_number(std::string_view cell, std::string_view name, double least, double most) {
  const auto value = parse_decimal(cell);
  if (!cell.empty() && (!value || *value < least || *value > most)) {
    throw InputError("{} {} must be a number from {} to {}", name, shown(cell), least, most);
  }
  return value;
}

/// Reads an elevation. The latitude's decimal mark decides whether `1,200` means 1.2 or 1200.
std::optional<double> read_elevation(std::string_view cell, std::string_view latitude) {
  const auto number = parse_number(cell);
  const char mark = parse_number(latitude).value_or(Number{}).mark;
  std::string text(cell);
  if (number && number->ambiguous && mark != number->mark && std::abs(number->value) < 9) {
    if (mark == '\0') {
      throw InputError("elevation {} may have decimals or grouped thousands; write whole metres with no mark",
                       shown(cell));
    }
    std::erase(text, number->mark);
  }
  return read_number(text, "elevation", -500, 9000);
}

ReadSettings read_settings(const Cells& cells, const ListColumns& columns) {
  const std::string_view latitude = cell_at(cells, columns.latitude);
  ReadSettings settings{read_number(latitude, "lat", -90, 90),
                        read_number(cell_at(cells, columns.longitude), "lon", -180, 180),
                        read_elevation(cell_at(cells, columns.elevation), latitude)};
  if (const std::string_view zone = without_guard(cell_at(cells, columns.zone)); !zone.empty()) {
    settings.zone = Zone(zone).name();
  }
  if (const std::string_view label = cell_at(cells, columns.label); !label.empty()) {
    settings.label = parse_label(label);
  }
  return settings;
}

std::vector<fs::path> matching_files(const fs::path& folder, std::string pattern) {
  // A list saved on Windows has backslashes in its paths.
  std::ranges::replace(pattern, '\\', '/');
  const fs::path literal = folder / (folder.empty() && pattern == "-" ? "./-" : pattern);
  std::error_code ignored;
  if (pattern.find_first_of("*?[") == std::string::npos || fs::exists(literal, ignored)) {
    return {literal};
  }
  std::string escaped;
  for (const char letter : folder.string()) {
    escaped += std::string_view("*?[\\").find(letter) == std::string_view::npos ? std::string{letter}
                                                                                : std::string{'\\', letter};
  }
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> release(&found, globfree);
  if (glob((fs::path(escaped) / pattern).c_str(), 0, nullptr, &found) != 0) {
    return {literal};
  }
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

/// A site may take several lines, one for each file.
void add_settings(SiteFiles& site, const Cells& cells, const ListColumns& columns) {
  ReadSettings settings = read_settings(cells, columns);
  settings.fill_from(site.stated);
  site.stated.fill_from(settings);
  if (settings != site.stated) {
    throw InputError("site {} is listed above with other settings; give each site a name of its own",
                     shown(site.name));
  }
  if (const std::string_view zone = without_guard(cell_at(cells, columns.local)); !zone.empty()) {
    site.local = Zone(zone, "local").clock();
  }
}

template <typename Item>
void add_if_new(std::vector<Item>& list, Item item) {
  if (std::ranges::count(list, item) == 0) {
    list.push_back(std::move(item));
  }
}

}  // namespace

NamedFiles named_files(std::span<const std::string> words, std::string_view option, const fs::path& folder) {
  const std::string& first = words[0];
  const std::size_t end = first.find_first_of("=/\\");
  std::error_code ignored;
  const bool is_named =
      end != std::string::npos && end > 0 && first[end] == '=' && !fs::exists(folder / first, ignored);
  NamedFiles named{is_named ? std::string(trim(first.substr(0, end))) : ""};
  for (const std::string& word : words) {
    const std::string pattern = &word == &first && is_named ? word.substr(end + 1) : word;
    if (is_named && &word != &first && word.find('=') != std::string::npos && !fs::exists(word, ignored)) {
      throw InputError("{0}: each name needs an option of its own; write {1} {0}", word, option);
    }
    if (!pattern.empty()) {
      std::ranges::move(
          pattern == "-" && folder.empty() ? std::vector<fs::path>{"-"} : matching_files(folder, pattern),
          std::back_inserter(named.files));
    }
  }
  if (named.files.empty()) {
    throw InputError("{} {}: names no file; write NAME=FILE", option, shown(first));
  }
  return named;
}

WeatherFiles weather_files(std::span<const std::string> words, const fs::path& folder) {
  NamedFiles named = named_files(words, "--weather", folder);
  return {lower_case(named.name), std::move(named.files)};
}

std::vector<SiteFiles> read_site_list(const fs::path& path) {
  TextTable table(path);
  const ListColumns columns = start_list(table);
  std::vector<SiteFiles> sites;
  std::map<std::string, std::size_t> places;
  while (table.next()) {
    const std::string name(without_guard(cell_at(table.cells(), columns.site)));
    const bool has_file = !cell_at(table.cells(), columns.file).empty();
    if (table.cells()[0].starts_with("# ") || (name.empty() && !has_file) ||
        (name.starts_with('#') && !has_file)) {
      continue;
    }
    if (name.empty() || !has_file) {
      throw InputError("{}: line {}: needs both a site and a file", table.name(), table.line());
    }
    refuse_extra_numbers(table, columns.headers.size());
    const auto [place, is_new] = places.try_emplace(name, sites.size());
    SiteFiles& site = is_new ? sites.emplace_back(SiteFiles{name}) : sites[place->second];
    for (int column = 0; column < std::ssize(columns.headers); ++column) {
      site.listed.emplace(lower_case(trim(columns.headers[column])),
                          without_guard(cell_at(table.cells(), column)));
    }
    const fs::path folder = path.parent_path();
    for (fs::path& file : matching_files(folder, std::string(cell_at(table.cells(), columns.file)))) {
      add_if_new(site.files, std::move(file));
    }
    if (const std::string cell(cell_at(table.cells(), columns.weather)); !cell.empty() && cell != "-") {
      add_if_new(site.weather, weather_files({&cell, 1}, folder));
    }
    try {
      add_settings(site, table.cells(), columns);
    } catch (const InputError& error) {
      site.problem = fmt::format("{}: line {}: {}", table.name(), table.line(), error.what());
    }
  }
  if (sites.empty()) {
    throw InputError("{}: lists no site; add a line for each below the header", table.name());
  }
  return sites;
}

}  // namespace heliocast::io
