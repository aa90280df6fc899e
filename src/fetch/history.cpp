#include "heliocast/fetch/history.h"

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>

#include <spdlog/spdlog.h>

#include "fetch/http.h"
#include "fetch/open_meteo.h"
#include "fetch/resume_store.h"
#include "heliocast/core/error.h"
#include "heliocast/core/progress.h"
#include "heliocast/io/reader.h"

namespace heliocast::fetch {
namespace {

using std::chrono::days;
using std::chrono::sys_days;

struct Api {
  std::string_view format;  ///< As describe() names it.
  std::string_view base_url;
  std::string_view path;
  std::string_view query;  ///< Takes the latitude, the longitude, and the first and the last day.
  bool compact_dates;
  int first_year;
  std::string_view names;     ///< How the line of column names starts.
  std::size_t variables = 0;  ///< How many the query names, if the service weighs requests by that.
};

// In the order of Service.
constexpr std::array<Api, 3> kApis{
    {{"NASA POWER", "https://power.larc.nasa.gov", "/api/temporal/hourly/point",
      "parameters=ALLSKY_SFC_SW_DWN,ALLSKY_SFC_SW_DNI,ALLSKY_SFC_SW_DIFF,CLRSKY_SFC_SW_DWN,ALLSKY_KT,"
      "T2M,T2MDEW,T2MWET,RH2M,PS,WS10M&community=RE&latitude={:.4f}&longitude={:.4f}&start={}&end={}"
      "&format=CSV&time-standard=UTC",
      true, 2001, "\nYEAR,"},
     {"Open-Meteo", "https://archive-api.open-meteo.com", "/v1/archive",
      "latitude={:.4f}&longitude={:.4f}&start_date={}&end_date={}&hourly=shortwave_radiation,"
      "direct_normal_irradiance,diffuse_radiation,temperature_2m,dew_point_2m,relative_humidity_2m,"
      "surface_pressure,wind_speed_10m&format=csv&timezone=GMT",
      false, 1940, "\ntime,", 8},
     // Without the model's name, this host too answers with a reanalysis.
     {"Open-Meteo", "https://satellite-api.open-meteo.com", "/v1/archive",
      "latitude={:.4f}&longitude={:.4f}&start_date={}&end_date={}&hourly=shortwave_radiation,"
      "direct_normal_irradiance,diffuse_radiation&models=satellite_radiation_seamless&format=csv&timezone="
      "GMT",
      false, 1983, "\ntime,", 3}}};

/// Open-Meteo chooses a satellite by longitude, and has none west of this.
constexpr double kWesternmostSatelliteView = -60;

int year_of(sys_days day) { return static_cast<int>(std::chrono::year_month_day{day}.year()); }

std::string url_for(const Api& api, const Request& request, sys_days first, sys_days last) {
  const auto date = [&](sys_days day) {
    std::string text = format_time(day).substr(0, 10);
    std::erase(text, api.compact_dates ? '-' : ' ');
    return text;
  };
  return fmt::format(
      "{}?{}", address_of(api.base_url, request.base_url, api.path),
      fmt::format(fmt::runtime(api.query), request.latitude, request.longitude, date(first), date(last)));
}

/// A year's answer, split after its line of names. Sets `has_ghi` if it has any. Throws unless it reads as
/// the service's format, and reaches the day `last`.
std::pair<std::string, std::string> split_answer(const Api& api, const std::string& answer, sys_days last,
                                                 bool& has_ghi) {
  const std::string name = fmt::format("{}'s answer for {}", api.format, year_of(last));
  try {
    const io::DownloadSummary summary = io::summarise_download(name, answer);
    if (summary.format != api.format || answer.find(api.names) == std::string::npos) {
      throw InputError("{}: lacks the service's header", name);
    }
    // The services take some months to fill in the latest days.
    constexpr days kLongestDelay{200};
    if (last + kLongestDelay < now() && summary.last_stamp < last - kDay) {
      throw InputError("{}: stops before {}; try again later", name, format_time(last));
    }
    has_ghi |= summary.has_ghi;
  } catch (const InputError& error) {
    throw std::runtime_error(fmt::format("the download is unusable, and was not kept. {}", error.what()));
  }
  const std::size_t rows = answer.find('\n', answer.find(api.names) + 1) + 1;
  return {answer.substr(0, rows), answer.substr(rows, answer.find_last_not_of("\r\n") + 1 - rows) + '\n'};
}

/// Open-Meteo fills the rest of today with a forecast. Its rows start with their end in UTC, as
/// `2024-06-01T13:00`.
void drop_future_rows(std::string& rows) {
  const std::string present = format_time(now()).substr(0, std::string_view("2024-06-01T13:00").size());
  std::size_t line = 0;
  while (line < rows.size() && rows.compare(line, present.size(), present) <= 0) {
    line = rows.find('\n', line) + 1;
  }
  rows.resize(line);
}

/// POWER's header says `Dates (month/day/year): 01/01/2020 through 12/31/2020`.
void extend_dates(std::string& text, const std::string& later_header) {
  constexpr std::string_view kThrough = " through 12/31/2020";
  const std::size_t old_at = text.find(" through ");
  const std::size_t new_at = later_header.find(" through ");
  if (old_at != std::string::npos && new_at != std::string::npos) {
    text.replace(old_at, kThrough.size(), later_header, new_at, kThrough.size());
  }
}

}  // namespace

std::string download_history(Service service, const Request& request) {
  const Api& api = kApis.at(static_cast<std::size_t>(service));
  const Period period = request.days();
  const sys_days first = floor<days>(period.from);
  const sys_days last = floor<days>(period.until - kDay);
  if (service == Service::kSatellite && request.longitude < kWesternmostSatelliteView) {
    throw InputError(
        "--lon: Open-Meteo has no satellite west of {} degrees; use --provider open-meteo or power",
        kWesternmostSatelliteView);
  }
  if (year_of(first) < api.first_year) {
    throw InputError("--from: {}'s hourly data starts in {}; give a later day", api.format, api.first_year);
  }
  std::optional<OpenMeteo> open_meteo;
  if (service != Service::kPower) {
    open_meteo.emplace(request);
  }
  ResumeStore store(request.resume_folder);
  Progress progress(std::string(api.format), year_of(last) - year_of(first) + 1);
  std::string text;
  std::string names;
  bool has_ghi = false;
  for (int year = year_of(first); year <= year_of(last); ++year) {
    const std::chrono::year whole{year};
    const sys_days year_end = std::min(last, sys_days{whole / 12 / 31});
    const sys_days year_start = std::max(first, sys_days{whole / 1 / 1});
    const std::string url = url_for(api, request, year_start, year_end);
    const std::optional<std::string> kept = store.load(url);
    const std::string answer =
        kept         ? *kept
        : open_meteo ? open_meteo->get(url, request_weight(api.variables, year_end + kDay - year_start))
                     : http_get(url, request.retries);
    auto [header, rows] = split_answer(api, answer, year_end, has_ghi);
    if (!has_ghi && service == Service::kSatellite) {
      spdlog::warn("the satellite's archive has no irradiance of this place in {}", year);
    }
    if (year < year_of(last)) {
      store.save(url, answer);
    } else if (open_meteo) {
      drop_future_rows(rows);
    }
    if (text.empty()) {
      text = header;
      names = header.substr(header.find(api.names));
    } else if (!header.ends_with(names)) {
      throw std::runtime_error(fmt::format(
          "{} gave other columns for {}; fetch from that year on into a second file", api.format, year));
    }
    extend_dates(text, header);
    text += rows;
    progress.advance(1, fmt::format("{}: fetched {}", api.format, year));
  }
  if (!has_ghi && service == Service::kSatellite) {
    throw InputError(
        "Open-Meteo has no satellite irradiance for that place and period; give a later period, "
        "or use --provider open-meteo or power");
  }
  if (!has_ghi) {
    throw InputError("{} has no irradiance for that period yet; give an earlier one", api.format);
  }
  return text;
}

}  // namespace heliocast::fetch
