#pragma once

#include <cstdint>

namespace heliocast::model {

enum class Architecture { kBiLstm, kTransformer };
enum class Pooling { kMean, kLast };
enum class RateSchedule { kConstant, kOneCycle };

/// The `network` keys of docs/configuration.md.
struct NetworkOptions {
  Architecture architecture{};
  std::int64_t filters = 0;
  std::int64_t kernel = 3;
  std::int64_t units = 0;
  std::int64_t dense = 0;
  std::int64_t dense_layers = 1;
  float dropout = 0;
  bool attention = false;
  std::int64_t heads = 1;
  Pooling pooling{};
  bool residual = false;
  std::int64_t blocks = 1;
  bool float32 = false;
  std::int64_t run_units = 0;
  std::int64_t recent_rows = 0;

  bool operator==(const NetworkOptions&) const = default;
};

/// The `training` keys.
struct TrainingOptions {
  int epochs = 0;
  int patience = 0;
  int batch = 0;
  double learning_rate = 0;
  RateSchedule schedule{};
  double l2 = 0;
  double weight_decay = 0;
  float first_lead_weight = 1;
  int epochs_a_pass = 1;
  float quantile_weight = 0;
};

}  // namespace heliocast::model
