#pragma once

#include <algorithm>
#include <filesystem>
#include <span>

#include <fmt/format.h>

#include "heliocast/core/version.h"
#include "heliocast/report/html.h"

namespace heliocast::report {

/// The first few files' names. Their folders are left out, as a report is passed on.
inline std::string file_names(std::span<const std::filesystem::path> files) {
  constexpr std::size_t kMostNames = 12;
  std::string text;
  for (const std::filesystem::path& file : files.first(std::min(files.size(), kMostNames))) {
    text += (text.empty() ? "" : ", ") + (file == "-" ? "standard input" : file.filename().string());
  }
  return files.size() > kMostNames ? fmt::format("{} and {} more", text, files.size() - kMostNames) : text;
}

/// Adds the files that were read and the program's version, which every report ends with.
inline void add_sources(report::Exhibits& exhibits, std::vector<std::filesystem::path> data_files) {
  std::erase(data_files, std::filesystem::path());
  exhibits.facts.emplace_back("Data", file_names(data_files));
  exhibits.facts.emplace_back("Program", fmt::format("heliocast {}", version()));
}

}  // namespace heliocast::report
