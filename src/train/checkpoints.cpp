#include "heliocast/train/checkpoints.h"

#include <utility>

#include <spdlog/spdlog.h>

#include "heliocast/core/error.h"
#include "heliocast/core/output.h"
#include "heliocast/core/text.h"
#include "heliocast/train/provenance.h"

namespace heliocast::train {
namespace {

constexpr const char* kIdentityKey = "training";

std::string identity(const model::Config& config, std::span<const io::Reading> sites,
                     const TrainOptions& options) {
  std::string text = fmt::format(
      "{} {} {} {}", Provenance::current(options.device).tag(config), static_cast<int>(options.device),
      config.identity, options.start == nullptr ? "" : content_hash(model::serialize(*options.start)));
  for (const io::Reading& site : sites) {
    text += fingerprint(site.series, options.period);
  }
  return content_hash(text);
}

}  // namespace

Checkpoints::Checkpoints(std::filesystem::path path, const model::Config& config,
                         std::span<const io::Reading> sites, const TrainOptions& options)
    : path_(std::move(path)), file_{{{kIdentityKey, identity(config, sites, options)}}, {}} {
  file_.arrays = read_own();
  resumed_ = !file_.arrays.empty();
}

model::Arrays Checkpoints::read_own() const {
  try {
    model::ArrayFile found = model::decode(read_bytes(path_, model::kMaxArrayFileBytes));
    if (found.metadata[kIdentityKey] == file_.metadata.at(kIdentityKey)) {
      return std::move(found.arrays);
    }
  } catch (const InputError& error) {
    spdlog::debug("nothing to resume: {}", error.what());
  }
  return {};
}

model::Arrays Checkpoints::load(const std::string& member) {
  const std::scoped_lock lock(mutex_);
  return model::take_under(file_.arrays, member);
}

void Checkpoints::save(const std::string& member, const model::Arrays& state) {
  const std::scoped_lock lock(mutex_);
  model::put_under(file_.arrays, member, state);
  write_output(path_, model::encode(file_));
}

bool Checkpoints::discard() {
  if (!read_own().empty()) {
    std::filesystem::remove(path_);
  }
  return resumed_;
}

}  // namespace heliocast::train
