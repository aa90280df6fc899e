#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "heliocast/dataset/frame.h"
#include "heliocast/dataset/source.h"

namespace heliocast::dataset {

/// A feature's value for each row, NaN where it has none. An observed feature's value depends on no later
/// row. `name` is from the catalogue or one of the frame's own columns.
std::vector<float> compute(std::string_view name, const Frame& frame);

/// The same values, each readable only once it was known.
std::unique_ptr<Source> make_source(std::string_view name, const Frame& frame);

/// The features that a config asks for, after `remove` and `physics`.
struct Selection {
  std::vector<std::string> inputs;
  std::vector<std::string> optional;
  std::vector<std::string> ahead;
  std::vector<std::string> context;
  /// The file's columns that are known in advance, apart from clear-sky ones, which Frame reads itself.
  std::vector<std::string> known_columns;
  std::vector<std::string> observed_columns;
};

/// Throws InputError for an unknown name, and for an observed feature in `ahead`, which would be look-ahead.
Selection select_features(const FeatureOptions& options);

/// The name of every feature.
std::vector<std::string> feature_names();

/// Whether a feature is a clear-sky index of the target, like Interval::base but over another span.
bool is_level(std::string_view name);
/// Whether a feature can be learned only from rows that cover the year.
bool is_seasonal(std::string_view name);
/// Whether a feature can be learned only from several sites.
bool is_of_place(std::string_view name);

/// How far back the features of the group `record` read.
inline constexpr Seconds kRecordSpan = 31 * kDay;
bool is_of_record(std::string_view name);

/// Whether a feature is read as it is, and not in standard deviations from its mean.
bool is_unscaled(std::string_view name);

/// The columns that a feature is computed from, for a message.
std::string_view columns_behind(std::string_view name);
/// The columns that a feature can be derived from when those of columns_behind() are absent. May be empty.
std::string_view other_columns_behind(std::string_view name);

}  // namespace heliocast::dataset
