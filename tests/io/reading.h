#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "heliocast/io/reader.h"
#include "support/files.h"
#include "support/sky.h"

namespace heliocast::io {

using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::IsNan;
using testing::refuses;
using testing::utc;

inline const Site kEquator{"", 0, 0, 0};
/// For a plain table. The sun is so low there in March that the checks of units and clock pass any values.
inline const ReadSettings kPlain{85, 0, 0, "UTC", Label::kStart};

inline ReadSettings plain_but(ReadSettings settings) {
  settings.fill_from(kPlain);
  return settings;
}

inline Reading read_text_as(const std::string& text, const ReadSettings& stated = kPlain,
                            const ReadOptions& options = {}, const std::string& name = "data.csv") {
  const testing::TempDir folder;
  return read_site({.files = {folder.write(name, text)}, .stated = stated}, options);
}

inline std::vector<float> ghi_of(const std::string& text, const ReadSettings& stated = kPlain) {
  return read_text_as(text, stated).series.ghi().values;
}

inline Time start_of(const std::string& text, const ReadSettings& stated = kPlain) {
  return read_text_as(text, stated).series.grid.start;
}

/// A call that reads `text`, for `refuses`.
inline auto reading(const std::string& text, const ReadSettings& stated = kPlain,
                    const ReadOptions& options = {}) {
  return [=] { read_text_as(text, stated, options); };
}

/// `time,ghi`, with a stamp that has no offset at the start of each row of `grid`.
inline std::string table_of(const Grid& grid, const std::vector<float>& ghi, int decimals = 1) {
  std::string text = "time,ghi\n";
  for (std::size_t row = 0; row < grid.size; ++row) {
    text += fmt::format("{:.19},{:.{}f}\n", format_time(grid.time(row)), ghi[row], decimals);
  }
  return text;
}

}  // namespace heliocast::io
