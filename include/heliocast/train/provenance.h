#pragma once

#include <string>

#include "heliocast/model/config.h"
#include "heliocast/train/device.h"
#include "heliocast/train/supervision.h"

namespace heliocast::train {

/// Raise it with any change that gives the same config and data another model, other forecasts or other
/// references. The test `Provenance.TheRevisionNamesTodaysResults` fails until that is done.
inline constexpr int kResultsRevision = 4;

/// What decides a training's result, besides its config and its data.
struct Provenance {
  std::string code;  ///< The program's version and kResultsRevision: `0.2.0-r1`. Empty for the first release.
  bool has_bf16 = false;

  /// This program on this machine.
  static Provenance current(Device device);

  /// `0.2.0-r1-bf16`, with the precision that `config` is trained in. Empty for the first release.
  [[nodiscard]] std::string tag(const model::Config& config) const;

  bool operator==(const Provenance&) const = default;
};

}  // namespace heliocast::train
