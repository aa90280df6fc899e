// The register-blocked matrix product, compiled once for each instruction set.
//
// Operands are float or bfloat16_t. Both are handled as 32-bit words: one float, or two bf16 that are
// neighbours along the depth (the dimension that is summed over), which is what the processors' bf16
// instructions multiply.

#if defined(HELIOCAST_KERNELS_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HELIOCAST_KERNELS_TILE_INL_H
#undef HELIOCAST_KERNELS_TILE_INL_H
#else
#define HELIOCAST_KERNELS_TILE_INL_H
#endif

#include <algorithm>
#include <cstring>
#include <type_traits>

#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

#include "heliocast/kernels/kernels.h"
#include "kernels/targets.h"

HWY_BEFORE_NAMESPACE();
namespace heliocast::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using std::size_t;

using Floats = hn::ScalableTag<float>;
using Vec = hn::Vec<Floats>;
constexpr Floats kF;
constexpr size_t kLanes = hn::MaxLanes(kF);

/// The operand type of Precision::kAuto.
using Fast = std::conditional_t<HWY_NATIVE_DOT_BF16 != 0, hwy::bfloat16_t, float>;

// A tile of sums is kTileRows × kTileVectors registers, of the 32 that AVX-512 and NEON have, or AVX2's 16.
// A third row would fit AVX2 only just, and the compiler then spills a sum.
constexpr size_t kTileRows = HWY_ARCH_X86 && HWY_MAX_BYTES < 64 ? 2 : 4;
constexpr size_t kTileVectors = 4;
constexpr size_t kPanel = kTileVectors * kLanes;  ///< Columns in a packed panel.
constexpr size_t kChunkWords = 8192 / kPanel;     ///< The depth at which a panel is 32 KiB and stays in L1.

template <typename T>
constexpr size_t kPerWord = 4 / sizeof(T);

template <typename T>
using Buffer = hwy::AlignedFreeUniquePtr<T[]>;

template <typename T>
Buffer<T> allocate(size_t count) {
  Buffer<T> buffer = hwy::AllocateAligned<T>(count);
  if (!buffer) {
    throw std::bad_alloc();
  }
  return buffer;
}

/// The first `count` values, then zeros.
HWY_INLINE Vec load(const float* from, size_t count = kLanes) {
  return count >= kLanes ? hn::LoadU(kF, from) : hn::LoadN(kF, from, count);
}
HWY_INLINE Vec load(const hwy::bfloat16_t* from, size_t count = kLanes) {
  const hn::Rebind<hwy::bfloat16_t, Floats> half;
  return hn::PromoteTo(kF, count >= kLanes ? hn::LoadU(half, from) : hn::LoadN(half, from, count));
}
HWY_INLINE void store(Vec value, float* to, size_t count = kLanes) {
  count >= kLanes ? hn::StoreU(value, kF, to) : hn::StoreN(value, kF, to, count);
}
HWY_INLINE void store(Vec value, hwy::bfloat16_t* to, size_t count = kLanes) {
  const hn::Rebind<hwy::bfloat16_t, Floats> half;
  const auto rounded = hn::DemoteTo(half, value);
  count >= kLanes ? hn::StoreU(rounded, half, to) : hn::StoreN(rounded, half, to, count);
}

/// Copies `count` values, and zeros after them up to `padded`.
template <typename From, typename To>
HWY_INLINE void copy(const From* from, size_t count, To* to, size_t padded) {
  for (size_t i = 0; i < padded; i += kLanes) {
    store(i < count ? load(from + i, count - i) : hn::Zero(kF), to + i, padded - i);
  }
}

/// Two rows' values as words of bf16 pairs. Values that are bf16 already need no rounding.
template <typename From>
HWY_INLINE Vec pair_up(Vec first, Vec second) {
  const hn::RebindToUnsigned<Floats> words;
  const auto bits = [&](Vec value) HWY_ATTR {
    if constexpr (std::is_same_v<From, float>) {
      value = hn::PromoteTo(kF, hn::DemoteTo(hn::Rebind<hwy::bfloat16_t, Floats>(), value));
    }
    return hn::BitCast(words, value);
  };
  return hn::BitCast(kF, hn::Or(hn::ShiftRight<16>(bits(first)), bits(second)));
}

/// A vector of words from the first `count` values, then zeros.
template <typename T, typename From>
HWY_INLINE Vec load_words(const From* from, size_t count) {
  const hn::Repartition<T, Floats> values;
  if constexpr (std::is_same_v<T, From>) {
    return hn::BitCast(kF, hn::LoadN(values, from, std::min(count, kLanes * kPerWord<T>)));
  } else {
    const Vec upper = count > kLanes ? load(from + kLanes, count - kLanes) : hn::Zero(kF);
    return hn::BitCast(kF, hn::OrderedDemote2To(values, load(from, count), upper));
  }
}

/// log2(kLanes) perfect shuffles transpose a square.
HWY_INLINE void transpose(Vec (&square)[kLanes]) {
  HWY_UNROLL(4) for (size_t round = 1; round < kLanes; round *= 2) {
    Vec next[kLanes];
    HWY_UNROLL(8) for (size_t row = 0; row < kLanes / 2; ++row) {
      next[2 * row] = hn::InterleaveWholeLower(kF, square[row], square[row + kLanes / 2]);
      next[2 * row + 1] = hn::InterleaveWholeUpper(kF, square[row], square[row + kLanes / 2]);
    }
    HWY_UNROLL(16) for (size_t row = 0; row < kLanes; ++row) { square[row] = next[row]; }
  }
}

/// Packs a [depth][width] matrix as [word][stride] words, with zeros up to a whole vector of columns.
template <typename T, typename From>
void pack(const View<From>& from, T* to, size_t stride) {
  const size_t words = parts(from.rows, kPerWord<T>);
  auto* out = reinterpret_cast<float*>(to);
  if (from.column_stride == 1) {
    for (size_t word = 0; word < words; ++word) {
      const From* row = from.data + word * kPerWord<T> * from.row_stride;
      for (size_t column = 0; column < from.columns; column += kLanes) {
        Vec value = load(row + column, from.columns - column);
        if constexpr (kPerWord<T> == 2) {
          const bool last = 2 * word + 1 == from.rows;
          value = pair_up<From>(
              value, last ? hn::Zero(kF) : load(row + from.row_stride + column, from.columns - column));
        }
        store(value, out + word * stride + column);
      }
    }
    return;
  }
  for (size_t column = 0; column < from.columns; column += kLanes) {
    for (size_t first = 0; first < words; first += kLanes) {
      const size_t depth = first * kPerWord<T>;
      Vec square[kLanes];
      HWY_UNROLL(16) for (size_t lane = 0; lane < kLanes; ++lane) {
        square[lane] =
            column + lane < from.columns
                ? load_words<T>(from.data + (column + lane) * from.column_stride + depth, from.rows - depth)
                : hn::Zero(kF);
      }
      transpose(square);
      HWY_UNROLL(16) for (size_t word = 0; word < kLanes; ++word) {
        if (first + word < words) {
          store(square[word], out + (first + word) * stride + column);
        }
      }
    }
  }
}

/// The left operand, which is read a word at a time. Strides are in words. It has whole tiles of rows.
template <typename T>
struct Left {
  const T* data;
  size_t row_stride;
  size_t word_stride;

  [[nodiscard]] Left from(size_t row, size_t word) const {
    return {data + (row * row_stride + word * word_stride) * kPerWord<T>, row_stride, word_stride};
  }
};

template <typename T>
HWY_INLINE Vec multiply_add(Vec a, Vec b, Vec sum) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::MulAdd(a, b, sum);
  } else {
    const hn::Repartition<T, Floats> pairs;
    Vec unused = hn::Zero(kF);  // Only emulated bf16 products write it.
    return hn::ReorderWidenMulAccumulate(kF, hn::BitCast(pairs, a), hn::BitCast(pairs, b), sum, unused);
  }
}

/// Where a product goes: out = product + addend. The addend may be null, `out` itself, or one row with stride
/// 0.
struct Sink {
  float* out;
  size_t stride;
  const float* addend = nullptr;
  size_t addend_stride = 0;

  [[nodiscard]] Sink at(size_t row, size_t column) const {
    return {out + row * stride + column, stride,
            addend == nullptr ? nullptr : addend + row * addend_stride + column, addend_stride};
  }
  [[nodiscard]] Sink accumulating() const { return {out, stride, out, stride}; }
};

/// left · panel for kRows rows, of which the first `rows` are kept. The sums stay in registers.
template <typename T, size_t kRows, size_t kVectors>
HWY_INLINE void multiply_tile(Left<T> left, size_t rows, const T* panel, size_t columns, size_t words,
                              Sink sink) {
  Vec sums[kRows][kVectors];
  HWY_UNROLL(12) for (size_t row = 0; row < kRows; ++row) {
    HWY_UNROLL(4) for (size_t vector = 0; vector < kVectors; ++vector) { sums[row][vector] = hn::Zero(kF); }
  }
  for (size_t word = 0; word < words; ++word) {
    Vec right[kVectors];
    HWY_UNROLL(4) for (size_t vector = 0; vector < kVectors; ++vector) {
      right[vector] = hn::Load(kF, reinterpret_cast<const float*>(panel) + word * kPanel + vector * kLanes);
    }
    HWY_UNROLL(12) for (size_t row = 0; row < kRows; ++row) {
      float factor = 0;
      std::memcpy(&factor, left.from(row, word).data, sizeof factor);
      HWY_UNROLL(4) for (size_t vector = 0; vector < kVectors; ++vector) {
        sums[row][vector] = multiply_add<T>(hn::Set(kF, factor), right[vector], sums[row][vector]);
      }
    }
  }
  HWY_UNROLL(12) for (size_t row = 0; row < kRows; ++row) {
    HWY_UNROLL(4) for (size_t vector = 0; vector < kVectors; ++vector) {
      if (row < rows) {
        const Sink to = sink.at(row, vector * kLanes);
        const size_t count = vector + 1 < kVectors ? kLanes : columns - vector * kLanes;
        const Vec sum = sums[row][vector];
        store(to.addend == nullptr ? sum : hn::Add(sum, load(to.addend, count)), to.out, count);
      }
    }
  }
}

/// left · panel for `rows` rows and at most kPanel columns.
template <typename T, size_t kVectors = kTileVectors>
HWY_INLINE void multiply_panel(const Left<T>& left, size_t rows, const T* panel, size_t columns, size_t words,
                               const Sink& sink) {
  if constexpr (kVectors > 1) {
    if (columns <= (kVectors - 1) * kLanes) {
      multiply_panel<T, kVectors - 1>(left, rows, panel, columns, words, sink);
      return;
    }
  }
  // A taller tile reads the panel less often. A narrow one needs the height, or each sum would wait for its
  // own last addition.
  constexpr size_t kTall = kVectors <= 2 ? 3 * kTileRows : kTileRows == 4 ? 6 : kTileRows;
  size_t first = 0;
  for (const size_t whole = rows - rows % (3 * kTileRows); first < whole; first += kTall) {
    multiply_tile<T, kTall, kVectors>(left.from(first, 0), kTall, panel, columns, words, sink.at(first, 0));
  }
  for (; first < rows; first += kTileRows) {
    multiply_tile<T, kTileRows, kVectors>(left.from(first, 0), rows - first, panel, columns, words,
                                          sink.at(first, 0));
  }
}

}  // namespace heliocast::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
