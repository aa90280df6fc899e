#pragma once

#include <span>
#include <string>
#include <vector>

#include "heliocast/dataset/frame.h"
#include "heliocast/dataset/split.h"

namespace heliocast::dataset {

/// One column of a model's input, with its scaler.
struct Input {
  std::string name;
  /// 0 if the model needs this input. Otherwise the number of its optional sensor, whose inputs drop out
  /// together.
  std::size_t sensor = 0;
  float mean = 0;
  float deviation = 1;
};

/// What a model reads of one weather model's runs.
struct WeatherInputs {
  std::string name;
  bool has_ghi = true;
  std::vector<Input> variables;  ///< Those other than GHI.
  float youngest = 0;  ///< The least age of a value in training, in hours. A younger one counts as that old.
};

/// The inputs of a model, as chosen and scaled from its training rows alone.
struct InputLayout {
  std::vector<Input> history;  ///< Read for each row of the window.
  std::vector<Input> ahead;    ///< Read for the target interval.
  std::vector<Input> context;  ///< Read at the issue time.
  std::size_t sensors = 0;     ///< The highest Input::sensor.
  float target_low = 0;        ///< The range of the training targets.
  float target_high = 1;
  std::string_view target = quantity::kGhi;
  std::vector<WeatherInputs> weather;

  /// Whether it has a feature of the group `record`.
  [[nodiscard]] bool reads_record() const;
  [[nodiscard]] std::vector<std::string> weather_names() const;
};

/// One site's rows, and what each is for.
struct TrainingFrame {
  Frame frame;
  std::vector<Role> roles;
};

/// Keeps the optional features that the training rows have. Those in `unusable` are left out. Throws
/// InputError if a needed one is absent.
InputLayout fit_layout(std::span<const TrainingFrame> sites, std::span<const std::string> unusable = {});

/// The rows at which a forecast can be issued: those of Frame::usable_issues(), and those that the runs of
/// one of the weather models `names` serve.
std::vector<std::size_t> usable_issues(const Frame& frame, std::span<const std::string> names);

/// The message for a series that lacks what the needed feature `name` is computed from.
std::string missing_input_message(const TimeSeries& series, const std::string& name);

/// Those of `options.inputs` that cannot be computed from the series' columns.
std::vector<std::string> lacking_inputs(const TimeSeries& series, const FeatureOptions& options);

}  // namespace heliocast::dataset
