// Any bytes must give a sound series or an InputError. scripts/fuzz.sh builds and runs this.
// fuzz-sources: src/core/*.cpp src/physics/*.cpp src/quality/*.cpp src/io/*/*.cpp
// fuzz-libraries: spdlog fmt xxhash iconv archive uchardet

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include <sys/mman.h>
#include <unistd.h>

#include "heliocast/core/error.h"
#include "heliocast/io/forecast_file.h"
#include "heliocast/io/reader.h"

namespace heliocast::io {
namespace {

void require(bool holds) {
  if (!holds) {
    std::abort();
  }
}

std::filesystem::path file_of(std::string_view bytes) {
  static const int descriptor = memfd_create("input", 0);
  require(ftruncate(descriptor, 0) == 0 &&
          pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return fmt::format("/proc/self/fd/{}", descriptor);
}

void check(const TimeSeries& series) {
  require(series.grid.size > 0 && series.find(quantity::kGhi) != nullptr);
  for (const auto& [name, column] : series.columns) {
    require(column.values.size() == series.grid.size && column.flags.size() == series.grid.size);
    for (std::size_t row = 0; row < series.grid.size; ++row) {
      require(!(std::abs(column.input(row)) > 1e4));
    }
  }
}

void check(const ForecastFile& file) {
  for (const ForecastRun& run : file.runs) {
    require(run.issue <= run.start && file.row(run, run.count - 1).quantiles.size() == file.levels.size());
  }
}

/// The length picks the settings, so that a seed stays a plain file.
ReadSettings settings_for(std::size_t size) {
  ReadSettings settings{40, 10, 0, size % 2 == 0 ? "UTC" : "Europe/Berlin"};
  if (const std::size_t choice = size / 2 % 4; choice < 3) {
    settings.label = static_cast<Label>(choice);
  }
  return settings;
}

template <typename Read>
void allow_refusal(const Read& read) {
  try {
    read();
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the right answer to most inputs
  }
}

}  // namespace
}  // namespace heliocast::io

// LineReader takes 48 MiB for each file, and ASan would spend most of the run on marking them. One is open at
// a time, so they share a block.
namespace {
constexpr std::size_t kLineBufferBytes = std::size_t{3} << 24;
void* const line_buffer = std::malloc(kLineBufferBytes);
}  // namespace

void* operator new[](std::size_t size) { return size == kLineBufferBytes ? line_buffer : operator new(size); }

void operator delete[](void* block) noexcept {
  if (block != line_buffer) {
    operator delete(block);
  }
}

void operator delete[](void* block, std::size_t /*size*/) noexcept { operator delete[](block); }

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace heliocast::io;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const std::filesystem::path path = file_of(bytes);
  const ReadSettings settings = settings_for(size);
  allow_refusal([&] { parse_time_option(bytes, "--from"); });
  if (bytes.starts_with("site,file")) {
    // A pattern would have the fuzzer list folders all over the machine.
    if (bytes.find_first_of("*?[/\\") == std::string_view::npos) {
      allow_refusal([&] { read_site_list(path); });
    }
  } else if (bytes.find("lead") != std::string_view::npos) {
    allow_refusal([&] { check(read_forecast_file(path, {.observed = settings})); });
  } else {
    allow_refusal([&] { check(read_site({.files = {path}, .remembered = settings}, {}).series); });
  }
  return 0;
}
