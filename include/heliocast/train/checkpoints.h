#pragma once

#include <filesystem>
#include <mutex>
#include <span>
#include <string>

#include "heliocast/model/array_file.h"
#include "heliocast/train/train.h"

namespace heliocast::train {

/// The networks' states during one training, in a file beside the model, so that the same command can resume.
class Checkpoints {
 public:
  /// Resumes from the file if it has the same program, precision, device, config, data and starting model.
  Checkpoints(std::filesystem::path path, const model::Config& config, std::span<const io::Reading> sites,
              const TrainOptions& options);

  [[nodiscard]] model::Arrays load(const std::string& member);
  void save(const std::string& member, const model::Arrays& state);
  /// Removes the file, unless another training has since taken the path. True if this training was resumed.
  bool discard();

 private:
  [[nodiscard]] model::Arrays read_own() const;

  std::filesystem::path path_;
  model::ArrayFile file_;
  bool resumed_;
  std::mutex mutex_;
};

}  // namespace heliocast::train
