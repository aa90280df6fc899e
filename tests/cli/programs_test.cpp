// `heliocast` alone forecasts and scores, and needs `heliocast-train` for the rest.

#include "heliocast/core/text.h"
#include "support/commands.h"

namespace heliocast::testing {
namespace {

using ::testing::HasSubstr;

TEST(SmallProgram, ForecastsAloneAndSaysHowToGetTraining) {
  const TempDir dir;
  std::filesystem::copy_file(HELIOCAST_PROGRAM, dir / "heliocast");
  const auto output_of = [&](const std::string& arguments) {
    // NOLINTNEXTLINE(bugprone-command-processor): the paths are the test's own.
    const int status = std::system(
        fmt::format("cd '{0}' && LD_DEBUG=files ./heliocast {1} > log 2>&1", std::string(dir / ""), arguments)
            .c_str());
    return fmt::format("{}exit {}", read_bytes(dir / "log", 1 << 24), WEXITSTATUS(status));
  };
  const std::string forecast = output_of(fmt::format("forecast '{}' '{}'", stored_model("blend"),
                                                     (source_dir() / "data/greensboro.csv").string()));
  EXPECT_THAT(forecast,
              ::testing::AllOf(HasSubstr(",model,"), HasSubstr("libspdlog"), ::testing::EndsWith("exit 0")));
  for (const char* library : {"libtorch", "lightgbm", "libcurl"}) {
    EXPECT_THAT(forecast, ::testing::Not(HasSubstr(library)));
  }
  for (const char* command : {"train a.csv -o m", "ablate --help", "forecast m a.csv --device cuda"}) {
    EXPECT_THAT(output_of(command), ::testing::AllOf(HasSubstr("Install the conda package heliocast"),
                                                     ::testing::EndsWith("exit 2")));
  }
}

}  // namespace
}  // namespace heliocast::testing
