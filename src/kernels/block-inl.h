// Products of whole matrices on one thread, cut into pieces that stay in the caches.

#if defined(HELIOCAST_KERNELS_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HELIOCAST_KERNELS_BLOCK_INL_H
#undef HELIOCAST_KERNELS_BLOCK_INL_H
#else
#define HELIOCAST_KERNELS_BLOCK_INL_H
#endif

#include "kernels/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace heliocast::kernels::HWY_NAMESPACE {

constexpr size_t kSliceRows = 12;   ///< Rows multiplied between one prefetch and the next.
constexpr size_t kBlockRows = 384;  ///< The most rows that are packed at once: their chunk stays in L2.

/// A right operand that is packed already, as [panel][word][column].
template <typename T>
struct Packed {
  T* data;
  size_t rows;
  size_t columns;

  /// How many values a matrix of this size takes.
  static size_t size(size_t rows, size_t columns) {
    return round_up(rows, kPerWord<T>) * round_up(columns, kPanel);
  }

  /// `row` starts a word, and `column` a panel.
  [[nodiscard]] T* at(size_t row, size_t column) const {
    return data + column * round_up(rows, kPerWord<T>) + row * kPanel;
  }

  [[nodiscard]] Packed some_columns(size_t first, size_t count) const { return {at(0, first), rows, count}; }

  /// Packs some of the rows, from `row` on.
  template <typename From>
  void fill(const View<From>& matrix, size_t row = 0) const {
    for (size_t column = 0; column < columns; column += kPanel) {
      pack(matrix.block(0, matrix.rows, column, std::min(kPanel, columns - column)), at(row, column), kPanel);
    }
  }

  /// The memory that holds a piece of one panel.
  [[nodiscard]] View<T> block(size_t row, size_t height, size_t column, size_t /*width*/) const {
    return {at(row, column), height, kPanel, kPanel, 1};
  }
};

/// Prefetches one of `slices` parts of a matrix into L2.
template <typename T>
HWY_INLINE void prefetch(const View<T>& matrix, size_t slice, size_t slices) {
  constexpr size_t kCacheLine = 64 / sizeof(T);
  const View<T> lines = matrix.column_stride == 1 ? matrix : matrix.transposed();
  for (size_t row = slice * lines.rows / slices; row < (slice + 1) * lines.rows / slices; ++row) {
    for (size_t column = 0; column < lines.columns; column += kCacheLine) {
      __builtin_prefetch(lines.data + row * lines.row_stride + column, /*rw=*/0, /*locality=*/2);
    }
  }
}

/// `a` as a left operand: where it lies if it can be read there, and otherwise packed into `scratch`.
template <typename T, typename From>
Left<T> left_operand(const View<From>& a, T* scratch) {
  const size_t words = parts(a.columns, kPerWord<T>);
  if (a.column_stride != 1) {
    // A stride of an odd number of cache lines spreads the data over L1's sets.
    const Left<T> left{scratch, 1, round_up(a.rows, kLanes) | kLanes};
    pack(a.transposed(), scratch, left.word_stride);
    return left;
  }
  if constexpr (std::is_same_v<T, From>) {
    if (a.rows % kTileRows == 0 && a.columns % kPerWord<T> == 0 && a.row_stride % kPerWord<T> == 0) {
      return {a.data, a.row_stride / kPerWord<T>, 1};
    }
  }
  for (size_t row = 0; row < a.rows; ++row) {
    copy(a.data + row * a.row_stride, a.columns, scratch + row * words * kPerWord<T>, words * kPerWord<T>);
  }
  return {scratch, words, 1};
}

constexpr size_t kLeftWords = (kBlockRows + 2 * kLanes) * kChunkWords;

/// This thread's room for a left operand's chunk, and after it a panel.
inline float* packing_room() {
  thread_local const Buffer<float> room = [] {
    Buffer<float> buffer = allocate<float>(kLeftWords + kPanel * kChunkWords);
    std::fill_n(buffer.get(), kLeftWords, 0.0F);  // The last tile reads, and then drops, rows past the end.
    return buffer;
  }();
  return room.get();
}

/// a · b on one thread, with operands rounded to T. `b` is a View or is Packed. It ends by prefetching
/// `upcoming`.
template <typename T, typename From, typename Right>
void multiply_block(const View<From>& a, const Right& b, Sink sink, const View<From>& upcoming = {}) {
  if (a.rows > kBlockRows) {
    for (size_t row = 0; row < a.rows; row += kBlockRows) {
      multiply_block<T>(a.block(row, std::min(kBlockRows, a.rows - row), 0, a.columns), b, sink.at(row, 0));
    }
    return;
  }
  float* room = packing_room();
  const size_t all_words = parts(a.columns, kPerWord<T>);
  const size_t chunk = parts(all_words, parts(all_words, kChunkWords)) * kPerWord<T>;
  for (size_t first = 0; first < a.columns; first += chunk, sink = sink.accumulating()) {
    const size_t depth = std::min(chunk, a.columns - first);
    const Left<T> left = left_operand(a.block(0, a.rows, first, depth), reinterpret_cast<T*>(room));
    const size_t still_to_pack = left.data == reinterpret_cast<T*>(room) ? a.columns - first - depth : 0;
    const View<From> next_left =
        still_to_pack > 0 ? a.block(0, a.rows, first + depth, std::min(chunk, still_to_pack)) : upcoming;
    const size_t slices = parts(a.rows, kSliceRows);
    for (size_t column = 0; column < b.columns; column += kPanel) {
      const size_t width = std::min(kPanel, b.columns - column);
      T* panel = reinterpret_cast<T*>(room + kLeftWords);
      if constexpr (std::is_same_v<Right, Packed<T>>) {
        panel = b.at(first, column);
      } else {
        pack(b.block(first, depth, column, width), panel, kPanel);
      }
      // The next panel lies along this chunk of b, or at the start of the next one.
      const size_t next_column = column + kPanel < b.columns ? column + kPanel : 0;
      const size_t next_row = next_column > 0 ? first : first + depth;
      const auto next = b.block(next_row, std::min(chunk, b.rows - next_row), next_column,
                                std::min(kPanel, b.columns - next_column));
      for (size_t row = 0; row < a.rows; row += kSliceRows) {
        prefetch(next_left, column / kPanel * slices + row / kSliceRows, parts(b.columns, kPanel) * slices);
        prefetch(next, row / kSliceRows, slices);
        multiply_panel(left.from(row, 0), std::min(kSliceRows, a.rows - row), panel, width,
                       parts(depth, kPerWord<T>), sink.at(row, column));
      }
    }
  }
}

}  // namespace heliocast::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
