// The built-in model. scripts/pretrain.sh makes its file.

#include <nlohmann/json.hpp>

#include "heliocast/model/model.h"
#include "heliocast/model/site_directory.h"

// C++20 has no #embed, so the assembler reads the file. Its path is relative to the source tree.
asm(R"(
  .pushsection .rodata
heliocast_global_first:
  .incbin "data/global.model"
heliocast_global_end:
  .popsection
)");
extern "C" const char heliocast_global_first[];
extern "C" const char heliocast_global_end[];

namespace heliocast::model {

bool names_global(const std::filesystem::path& path) {
  std::error_code absent;
  return path == kGlobalName && !is_regular_file(path, absent);
}

std::shared_ptr<const Model> built_in_network() {
  static const auto network =
      std::make_shared<const Model>(deserialize({heliocast_global_first, heliocast_global_end}, kGlobalName));
  return network;
}

Model global_model() {
  return {.config = {{{"leads", kGlobalLeads}, {"prior", kGlobalName}}, kGlobalName},
          .pretrained = built_in_network()};
}

std::vector<Period> pretrained_periods(const TimeSeries& series) {
  static const SiteDirectory sites(built_in_network()->sites);
  return sites.trained_periods(series);
}

}  // namespace heliocast::model
