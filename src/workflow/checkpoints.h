#pragma once

#include <filesystem>
#include <mutex>
#include <span>
#include <string>

#include "heliocast/forecast/array_file.h"
#include "heliocast/model/model.h"

namespace heliocast::workflow {

/// The networks' states during one training, in a file beside the model, so that the same command can resume.
class Checkpoints {
 public:
  /// Takes up the file if it is from the same program, precision, device, config, data and starting model.
  Checkpoints(std::filesystem::path path, const model::Config& config, std::span<const data::Reading> sites,
              const model::TrainOptions& options);

  [[nodiscard]] forecast::Arrays load(const std::string& member);
  void save(const std::string& member, const forecast::Arrays& state);
  /// Removes the file, unless another training has since taken the path. True if this training was resumed.
  bool discard();

 private:
  [[nodiscard]] forecast::Arrays read_own() const;

  std::filesystem::path path_;
  forecast::ArrayFile file_;
  bool resumed_;
  std::mutex mutex_;
};

}  // namespace heliocast::workflow
