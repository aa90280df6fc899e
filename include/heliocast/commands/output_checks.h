#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace heliocast::commands {

enum class OutputKind { kModel, kForecasts, kFeatures, kScores, kReport, kStatus, kDownload, kWeatherRuns };

/// Throws InputError if writing to `path` would lose something: one of `inputs`, or a file of another kind.
/// So a command replaces its own earlier output, and nothing else.
void check_output(const std::filesystem::path& path, OutputKind kind,
                  std::span<const std::filesystem::path> inputs);

/// The format to write: `stated` unless it is empty, else the one that the path's ending names, else the
/// first of `offered`. Throws InputError if the ending names another.
std::string output_format(const std::filesystem::path& path, const std::vector<std::string>& offered,
                          const std::string& stated = "");

}  // namespace heliocast::commands
