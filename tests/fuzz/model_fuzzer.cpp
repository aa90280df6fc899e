// Any bytes must give a model that forecasts, or a clear error. scripts/fuzz.sh builds and runs this.
// fuzz-sources: src/core/*.cpp src/physics/*.cpp src/quality/*.cpp src/io/*/*.cpp src/dataset/*.cpp
// fuzz-sources: src/kernels/*.cpp src/model/*.cpp src/model/*/*.cpp
// fuzz-libraries: spdlog fmt xxhash iconv hwy archive uchardet

#include <cstdint>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/model/array_file.h"
#include "heliocast/model/predictor.h"
#include "support/weather.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace heliocast;
  set_thread_budget(1);
  std::string bytes(reinterpret_cast<const char*>(data), size);
  model::seal(bytes);  // Otherwise nothing would get past the checksum.
  try {
    const model::Model model = model::deserialize(bytes, "fuzz");
    const model::Predictor predictor(model);
    const TimeSeries series = testing::weather(2, 1, model.config.step);
    return predictor.latest({predictor.excerpt(series, series.grid.end() - kDay / 2)}).empty() ? -1 : 0;
  } catch (const InputError&) {
    return 0;
  }
}
