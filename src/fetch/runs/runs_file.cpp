#include "fetch/runs/runs_file.h"

#include <algorithm>
#include <ranges>

#include "fetch/runs/file_lock.h"
#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/io/reader.h"

namespace heliocast::fetch {
namespace {

constexpr std::string_view kHeader =
    "issue_time,available_time,period_end,model,latitude,longitude,ghi,cloud_cover,temp_air,"
    "relative_humidity,wind_speed,pressure,precipitation";
constexpr int kPlaceDecimals = 6;

/// Removes the text up to the first `separator`, or all of it, and returns it.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return first;
}

}  // namespace

RunsFile::RunsFile(const WeatherModel& model, const Request& request, const Destination& destination)
    : output_(destination.output), path_(output_.is_file() ? destination.path : ""), source_(model.name) {
  for (const double degrees : {request.latitude, request.longitude}) {
    source_ += ',';
    append_number(source_, degrees, kPlaceDecimals);
  }
  read();
}

void RunsFile::read() {
  rows_.clear();
  if (!would_replace_content(path_)) {
    return;
  }
  // Another fetch may replace the file at any moment, so its size is no bound.
  constexpr std::size_t kMaxBytes = std::size_t{1} << 30;
  const std::string bytes = read_bytes(path_, kMaxBytes);
  std::string_view rest = bytes;
  std::size_t number = 1;
  try {
    if (trim(take_until(rest, '\n')) != kHeader) {
      throw InputError("is not the header that fetch writes");
    }
    while (!rest.empty()) {
      ++number;
      if (const std::string_view line = trim(take_until(rest, '\n')); !line.empty()) {
        read_row(line);
      }
    }
  } catch (const InputError& error) {
    throw InputError("{}: line {}: {}. Nothing was added; choose another path", path_.string(), number,
                     error.what());
  }
}

void RunsFile::read_row(std::string_view line) {
  if (std::ranges::count(line, ',') != std::ranges::count(kHeader, ',')) {
    throw InputError("has another number of cells than the header");
  }
  const Time issue = io::parse_time_option(take_until(line, ','), "issue_time");
  const std::string_view available = take_until(line, ',');
  const Time end = io::parse_time_option(take_until(line, ','), "period_end");
  if (!line.starts_with(source_) || line[source_.size()] != ',') {
    throw InputError("is of another model or place than {}, since it has {}", source_, shown(line));
  }
  line.remove_prefix(source_.size() + 1);
  if (!rows_.try_emplace({issue, end}, Row{std::string(available), std::string(line)}).second) {
    throw InputError("repeats the issue_time and period_end of an earlier line");
  }
}

std::string RunsFile::text() const {
  std::string text = fmt::format("{}\n", kHeader);
  for (const auto& [times, row] : rows_) {
    text += fmt::format("{},{},{},{},{}\n", format_time(times.first), row.available,
                        format_time(times.second), source_, row.cells);
  }
  return text;
}

std::size_t RunsFile::update(const std::function<void()>& change) {
  const FileLock lock(path_, ".heliocast-lock");
  read();
  const std::size_t old_size = rows_.size();
  change();
  if (rows_.size() > old_size) {
    output_.write(text());
    output_.commit();
  }
  return rows_.size() - old_size;
}

void RunsFile::add(const Run& run) {
  const std::string available = run.available ? format_time(*run.available) : "";
  for (const auto& [end, cells] : run.hours) {
    rows_.try_emplace({run.issue, end}, Row{available, cells});
  }
}

std::optional<Run> RunsFile::newest_run() const {
  std::optional<Run> run;
  for (const auto& [issue, end] : rows_ | std::views::keys | std::views::reverse) {
    if (end <= issue + kHour) {
      run.emplace(issue);
      break;
    }
  }
  if (run) {
    for (auto row = rows_.lower_bound({run->issue, Time::min()});
         row != rows_.end() && row->first.first == run->issue; ++row) {
      run->hours.emplace(row->first.second, row->second.cells);
    }
  }
  return run;
}

}  // namespace heliocast::fetch
