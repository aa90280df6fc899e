#pragma once

// Include before any Highway header. The register tiles need a vector length that is known when compiling,
// which rules out SVE and RVV. The other targets left out add nothing that the kernels use.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX10_2 | HWY_ALL_SVE | HWY_RVV)

#include <cstddef>
#include "heliocast/kernels/kernels.h"

namespace heliocast::kernels {

constexpr std::size_t parts(std::size_t size, std::size_t part) { return (size + part - 1) / part; }
constexpr std::size_t round_up(std::size_t size, std::size_t part) { return parts(size, part) * part; }

}  // namespace heliocast::kernels
