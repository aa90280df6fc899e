#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heliocast/io/settings.h"
#include "heliocast/quality/clock.h"

namespace heliocast::io {

/// The rows of one weather model, as its files have them, in UTC.
struct RunRows {
  struct Key {
    Time issue;
    Time valid;
    std::optional<Time> available;
    std::uint32_t member = 0;  ///< Stands for an ensemble member's name.
    std::uint32_t file = 0;    ///< In `files`.
    std::uint32_t line = 0;
  };

  struct Variable {
    std::string name;
    std::string header;
    std::string unit;  ///< As the file states it, or empty.
    Dimension dimension = Dimension::kNone;
    bool is_energy = false;     ///< The values are in J/m², and not yet in W/m².
    std::vector<float> values;  ///< One for each key.
  };

  std::string name;
  std::vector<std::string> files;
  std::vector<Key> keys;
  std::vector<Variable> variables;
  bool has_issues = true;         ///< If not, the keys' issue times are still to be set.
  std::optional<Label> label;     ///< As an option or the file gives it.
  std::optional<Seconds> period;  ///< The step, if rows give both ends of their intervals.
  quality::StampReading stamps;

  /// `file.csv: line 12`.
  [[nodiscard]] std::string where(const Key& key) const;
  /// Null if there is no such variable.
  [[nodiscard]] const Variable* find(std::string_view variable) const;
  /// Adds another file's rows. Throws InputError if they cannot be read in the same way.
  void append(RunRows other);
  /// Keeps the rows at `indices`, in that order.
  void select(std::span<const std::uint32_t> indices);
  /// Sorts the rows by issue time, member and valid time, and merges repeats. Throws InputError if those
  /// differ.
  void order();
};

}  // namespace heliocast::io
