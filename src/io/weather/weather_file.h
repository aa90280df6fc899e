#pragma once

#include <filesystem>

#include "io/table/layout.h"
#include "io/weather/run_rows.h"

namespace heliocast::io {

struct WeatherFileOptions {
  std::string name;  ///< What the user calls the model, or empty.
  const Site* site;
  WeatherSettings stated;
  WeatherSettings remembered;
  Seconds delay;
  Period issues;  ///< Runs that were issued far outside this period may be left unread.
};

struct WeatherFile {
  std::vector<RunRows> models;
  Texts notes;
};

/// Reads a table of runs, or Open-Meteo's CSV or JSON. Throws InputError.
WeatherFile read_weather_file(const std::filesystem::path& path, const WeatherFileOptions& options);

}  // namespace heliocast::io
