#include "heliocast/commands/output_checks.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <optional>

#include "heliocast/core/error.h"
#include "heliocast/core/output.h"
#include "heliocast/core/text.h"
#include "heliocast/model/array_file.h"

namespace heliocast::commands {
namespace {

namespace fs = std::filesystem;
using enum OutputKind;

// In the order of OutputKind.
constexpr auto kKindNames = std::to_array<std::string_view>(
    {"a model", "a file of forecasts", "a table of features", "a file of scores", "a report", "a status file",
     "a provider's download", "a file of weather-model runs"});

/// What each kind of output starts with.
constexpr auto kOpenings = std::to_array<std::pair<OutputKind, std::string_view>>({
    {kForecasts, "site,issue_time,period_start,period_end,lead,"},
    {kForecasts, "site,issue_time,day,period_start,period_end,"},
    {kForecasts, "{\"forecasts\": ["},
    {kForecasts, R"(<svg xmlns="http://www.w3.org/2000/svg" class="heliocast-forecast")"},
    {kFeatures, "site,period_start,period_end,ghi,"},
    {kScores, "Errors by day"},
    {kScores, "site,lead,model,n,"},
    {kScores, "{\n  \"scores\": ["},
    {kScores, "\\begin{table}\n\\centering\n\\caption{Errors by day"},
    {kReport,
     "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
     "'unsafe-inline'\">"},
    {kStatus, "{\n  \"written\": "},
    {kDownload, "-BEGIN HEADER-"},
    {kDownload, "latitude,longitude,elevation,utc_offset_seconds"},
    {kWeatherRuns, "issue_time,available_time,period_end,model,"},
});

std::string first_bytes(const fs::path& path) {
  std::string bytes(1024, '\0');
  std::ifstream file(path, std::ios::binary);
  bytes.resize(file.read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

std::optional<OutputKind> kind_of(std::string_view bytes) {
  for (const auto& [kind, opening] : kOpenings) {
    if (bytes.starts_with(opening) &&
        (kind != kFeatures || bytes.find(",solar_zenith,") != std::string_view::npos)) {
      return kind;
    }
  }
  return model::starts_as_array_file(bytes) ? std::optional(kModel) : std::nullopt;
}

/// Empty for an ending such as `.txt` or `.new`, which names none.
std::string format_of_ending(const fs::path& path) {
  static const std::map<std::string, std::string> formats{
      {".csv", "csv"},         {".json", "json"}, {".md", "markdown"}, {".tex", "latex"},
      {".html", "html"},       {".htm", "html"},  {".model", "model"}, {".svg", "svg"},
      {".png", "png"},         {".pdf", "pdf"},   {".tsv", "tsv"},     {".xlsx", "xlsx"},
      {".xls", "xls"},         {".ods", "ods"},   {".xml", "xml"},     {".yaml", "yaml"},
      {".yml", "yaml"},        {".nc", "netcdf"}, {".gz", "gzip"},     {".zip", "zip"},
      {".xz", "xz"},           {".bz2", "bzip2"}, {".zst", "zstd"},    {".parquet", "parquet"},
      {".jsonl", "json lines"}};
  const auto found = formats.find(lower_case(path.extension().string()));
  return found == formats.end() ? "" : found->second;
}

}  // namespace

void check_output(const fs::path& path, OutputKind kind, std::span<const fs::path> inputs) {
  refuse_overwrite(path, inputs);
  if (!would_replace_content(path)) {
    return;
  }
  const auto name = [](OutputKind one) { return kKindNames.at(static_cast<std::size_t>(one)); };
  if (const std::optional<OutputKind> found = kind_of(first_bytes(path)); found != kind) {
    throw InputError(
        "{}: exists and is {}not {}, so it is not replaced; choose another path, or remove the file first",
        path.string(), found ? fmt::format("{}, ", name(*found)) : "", name(kind));
  }
}

std::string output_format(const fs::path& path, const std::vector<std::string>& offered,
                          const std::string& stated) {
  const std::string named = format_of_ending(path);
  const std::vector<std::string> allowed = stated.empty() ? offered : std::vector{stated};
  if (!named.empty() && std::ranges::count(allowed, named) == 0) {
    throw InputError("{}: its ending names the format {}, but this output is {}; choose another name",
                     path.string(), named, fmt::join(allowed, " or "));
  }
  return named.empty() ? allowed[0] : named;
}

}  // namespace heliocast::commands
