#pragma once

#include <cstddef>

// Each is far above real use: ten years of one-minute rows are 5.3 million lines and some 300 MB.
namespace heliocast::io {

inline constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30;
inline constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxColumns = 2000;
inline constexpr std::size_t kMaxLines = 20'000'000;  ///< In one site's files together, and on its grid.
inline constexpr int kMaxYears = 100;                 ///< From a site's first row to its last.
inline constexpr int kFirstYear = 1900;
inline constexpr int kLastYear = 2100;

}  // namespace heliocast::io
