// A fused BiLSTM. Each step is one product, [1, x, h] · [bias; W_x; W_h], whose columns are arranged so that
// a tile holds all four gates of its units, and the cell is updated before the sums leave their registers.

#include "kernels/targets.h"

#include <array>
#include <utility>

#include "heliocast/core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lstm.cpp"
#include <hwy/foreach_target.h>

#include "kernels/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace heliocast::kernels::HWY_NAMESPACE {

constexpr float kLog2E = 1.44269504F;

/// numerator / (1 + 2^x), within 4e-6. 2^x is split into a whole power and a Taylor series on [−0.5, 0.5].
HWY_INLINE Vec logistic(float numerator, Vec x) {
  const hn::RebindToSigned<Floats> ints;
  x = hn::Clamp(x, hn::Set(kF, -60.0F), hn::Set(kF, 60.0F));
  // Adding 1.5 · 2²³ rounds x to an integer in the low bits of the mantissa. 127 is the exponent's bias.
  const Vec shifter = hn::Set(kF, 12582912.0F + 127);
  const Vec shifted = hn::Add(x, shifter);
  const Vec rest = hn::Sub(x, hn::Sub(shifted, shifter));
  Vec series = hn::Set(kF, 1.3333558e-3F);
  HWY_UNROLL(5) for (const float term : {9.6181291e-3F, 5.5504109e-2F, 0.24022651F, 0.69314718F, 1.0F}) {
    series = hn::MulAdd(series, rest, hn::Set(kF, term));
  }
  const Vec power = hn::BitCast(kF, hn::ShiftLeft<23>(hn::BitCast(ints, shifted)));
  return hn::Div(hn::Set(kF, numerator), hn::MulAdd(series, power, hn::Set(kF, 1.0F)));
}
HWY_INLINE Vec sigmoid(Vec x) { return logistic(1, hn::Mul(x, hn::Set(kF, -kLog2E))); }
HWY_INLINE Vec tanh(Vec x) {
  return hn::Sub(logistic(2, hn::Mul(x, hn::Set(kF, -2 * kLog2E))), hn::Set(kF, 1.0F));
}
/// The derivatives, from the functions' values.
HWY_INLINE Vec sigmoid_slope(Vec y) { return hn::NegMulAdd(y, y, y); }
HWY_INLINE Vec tanh_slope(Vec y) { return hn::NegMulAdd(y, y, hn::Set(kF, 1.0F)); }

/// Caches the inputs' part of the gate sums. When a batch holds consecutive windows, a row's inputs at one
/// time are the next row's at the time before, so one entry serves each diagonal (row + time). Starting from
/// the cache gives the very same bits as summing again.
class Projections {
 public:
  Projections(size_t rows, const LstmShape& shape, size_t units)
      : inputs_(shape.inputs),
        sources_(rows + shape.steps),
        fresh_(rows / kTileRows),
        sums_(allocate<float>(sources_.size() * 4 * units)) {}

  /// Says what a row's inputs are at this step. Rows come in order.
  void offer(size_t row, size_t time, const float* x) {
    const float* kept = std::exchange(sources_[row + time], x);
    const bool differs = kept == nullptr || std::memcmp(x, kept, inputs_ * sizeof(float)) != 0;
    fresh_[row / kTileRows] = differs || (row % kTileRows > 0 && fresh_[row / kTileRows]);
  }

  /// Puts the sums over the first `words` words into a new tile.
  template <typename T>
  HWY_INLINE void start(Tile<4>& tile, size_t row, size_t time, size_t unit, Left<T> left, const T* weights,
                        size_t words) {
    float* kept = sums_.get() + 4 * unit * sources_.size() + (row + time) * kPanel;
    if (fresh_[row / kTileRows]) {
      tile.add(left, weights, 0, words);
      tile.each([=](size_t offset, size_t kind, Vec sum)
                    HWY_ATTR { store(sum, kept + offset * kPanel + kind * kLanes); });
    } else {
      tile.each([=](size_t offset, size_t kind, Vec& sum)
                    HWY_ATTR { sum = load(kept + offset * kPanel + kind * kLanes); });
    }
  }

 private:
  size_t inputs_;
  std::vector<const float*> sources_;  ///< By diagonal: the inputs that its sums are of.
  std::vector<bool> fresh_;            ///< By tile: whether this step must compute them.
  Buffer<float> sums_;                 ///< [vector of units][diagonal][gate][lane]
};

/// One direction. Steps count in its own order of time. Methods that take rows may run side by side on
/// different rows.
template <typename T>
class Direction {
 public:
  Direction(const LstmShape& shape, size_t index)
      : shape_(shape),
        index_(index),
        rows_(round_up(shape.batch, kTileRows)),
        units_(round_up(shape.units, kLanes)),
        depth_(shape.inputs + 1 + shape.units),
        stride_(round_up(shape.inputs + 2 + units_, 2 * kLanes)),
        slots_(shape.training ? shape.steps + 1 : 2),
        weights_(allocate<T>(depth_ * gates())),
        panels_(allocate<T>(round_up(depth_, kPanel) * gates())),
        inputs_(allocate<T>(slots_ * rows_ * stride_)),
        cells_(allocate<float>((shape.training ? slots_ : 1) * rows_ * units_)) {
    if (shape.training) {
      gates_ = allocate<T>(shape.steps * rows_ * gates());
      carried_ = allocate<float>(rows_ * (stride_ + units_));
      d_weights_ = allocate<float>(depth_ * gates());
    }
  }

  [[nodiscard]] size_t rows() const { return rows_; }
  [[nodiscard]] size_t gates() const { return 4 * units_; }

  void pack_forward(const float* weight, const float* bias) {
    for_each_gate_vector(weight, bias, [&](const float* parameter, size_t count, size_t arranged) HWY_ATTR {
      store(load(parameter, count), weights_.get() + arranged);
    });
    pack_panels(arranged_weights());
  }

  void forward(size_t first, size_t last, const float* x, float* out) {
    std::fill(input(0, first), input(0, last), T{});
    std::fill(cell(0, first), cell(0, last), 0.0F);
    const auto projections =
        shape_.training ? nullptr : std::make_unique<Projections>(last - first, shape_, units_);
    for (size_t step = 0; step < shape_.steps; ++step) {
      for (size_t row = first; row < last; ++row) {
        // Padding rows repeat the last row of the batch.
        const float* from = x + place(step, std::min(row, shape_.batch - 1)) * shape_.inputs;
        T* to = input(step, row);
        to[0] = hwy::ConvertScalarTo<T>(1.0F);
        copy(from, shape_.inputs, to + 1, shape_.inputs);
        // With bf16 and an odd depth, this zero fills the second half of the last 32-bit word.
        to[depth_] = T{};
        if (projections) {
          projections->offer(row - first, time(step), from);
        }
      }
      for (size_t unit = 0; unit < units_; unit += kLanes) {
        advance(step, unit, first, last, projections.get(), out);
      }
    }
  }

  void pack_backward() { pack_panels(arranged_weights().block(1, depth_ - 1, 0, gates()).transposed()); }

  /// Turns the saved gates into their gradients, from the last step to the first.
  void backward(size_t first, size_t last, const float* d_out, float* d_x) {
    std::fill(carried(first), carried(last), 0.0F);
    const size_t words = gates() / kPerWord<T>;
    for (size_t step = shape_.steps; step-- > 0;) {
      for (size_t row = first; row < last; ++row) {
        differentiate(step, row, d_out);
      }
      const Left<T> left{gate(step, first), words, 1};
      const size_t columns = step == 0 ? shape_.inputs : depth_ - 1;
      for (size_t column = 0; column < columns; column += kPanel) {
        Sink sink{carried(first) + column, stride_ + units_};
        for (size_t word = 0; word < words; word += kChunkWords, sink = sink.accumulating()) {
          multiply_panel(left.from(0, word), last - first, panel(column, words) + word * kPanel * kPerWord<T>,
                         std::min(kPanel, columns - column), std::min(kChunkWords, words - word), sink);
        }
      }
      for (size_t row = first; row < std::min(last, shape_.batch); ++row) {
        copy(carried(row), shape_.inputs, d_x + place(step, row) * shape_.inputs, shape_.inputs);
      }
    }
  }

  /// inputsᵀ · gate gradients over all steps, for some of the columns.
  void sum_weight_gradients(size_t column, size_t width) {
    const size_t samples = shape_.steps * rows_;
    const View<T> inputs{inputs_.get(), depth_, samples, 1, stride_};
    const View<T> d_gates{gates_.get() + column, samples, width, gates(), 1};
    for (size_t row = 0; row < depth_; row += kBlockRows) {
      multiply_block<T>(inputs.block(row, std::min(kBlockRows, depth_ - row), 0, samples), d_gates,
                        Sink{d_weights_.get(), gates()}.at(row, column));
    }
  }

  void unpack_weight_gradients(float* d_weight, float* d_bias) const {
    for_each_gate_vector(d_weight, d_bias, [&](float* parameter, size_t count, size_t arranged) HWY_ATTR {
      store(load(d_weights_.get() + arranged), parameter, count);
    });
  }

 private:
  // The inputs and the cell state that a step starts from, and its gates.
  T* input(size_t step, size_t row) { return inputs_.get() + (step % slots_ * rows_ + row) * stride_; }
  float* cell(size_t step, size_t row) {
    return cells_.get() + ((shape_.training ? step : 0) * rows_ + row) * units_;
  }
  T* gate(size_t step, size_t row) { return gates_.get() + (step * rows_ + row) * gates(); }
  /// A row's gradients from the following step: first those of [x, h], then at `stride_` those of the cell.
  float* carried(size_t row) { return carried_.get() + row * (stride_ + units_); }
  T* panel(size_t column, size_t words) { return panels_.get() + column * words * kPerWord<T>; }
  [[nodiscard]] View<T> arranged_weights() const { return {weights_.get(), depth_, gates(), gates(), 1}; }

  [[nodiscard]] size_t time(size_t step) const { return index_ == 0 ? step : shape_.steps - 1 - step; }
  /// The index of a step in a [batch][steps] array.
  [[nodiscard]] size_t place(size_t step, size_t row) const { return row * shape_.steps + time(step); }

  /// Where a step's state stands in the output, or null if it has no place there.
  template <typename Value>
  Value* in_output(Value* out, size_t step, size_t row) const {
    if (row >= shape_.batch || (!shape_.sequence && step + 1 < shape_.steps)) {
      return nullptr;
    }
    return out + (2 * (shape_.sequence ? place(step, row) : row) + index_) * shape_.units;
  }

  /// Pairs each vector of the caller's parameters with its index in the arranged [depth][unit block][gate]
  /// matrix.
  template <typename Value, typename Visit>
  void for_each_gate_vector(Value* weight, Value* bias, const Visit& visit) const {
    const size_t width = 4 * shape_.units;
    weight += index_ * (depth_ - 1) * width;
    for (size_t row = 0; row < depth_; ++row) {
      Value* line = row == 0 ? bias + index_ * width : weight + (row - 1) * width;
      for (size_t unit = 0; unit < units_; unit += kLanes) {
        for (size_t kind = 0; kind < 4; ++kind) {
          visit(line + kind * shape_.units + unit, shape_.units - unit,
                row * gates() + 4 * unit + kind * kLanes);
        }
      }
    }
  }

  void pack_panels(const View<T>& matrix) {
    for (size_t column = 0; column < matrix.columns; column += kPanel) {
      pack(matrix.block(0, matrix.rows, column, std::min(kPanel, matrix.columns - column)),
           panel(column, parts(matrix.rows, kPerWord<T>)), kPanel);
    }
  }

  /// One step of one vector of units.
  HWY_NOINLINE void advance(size_t step, size_t unit, size_t first, size_t last, Projections* projections,
                            float* out) {
    const T* weights = panel(4 * unit, parts(depth_, kPerWord<T>));
    // The first state is zero, so step 0 leaves h out of the product.
    const size_t words = parts(step == 0 ? shape_.inputs + 1 : depth_, kPerWord<T>);
    // Copies, because the compiler must assume that a vector store changes any member.
    const size_t stride = stride_;
    const size_t units = units_;
    const Left<T> left{input(step, 0), stride / kPerWord<T>, 1};
    const float* old_cells = cell(step, 0) + unit;
    float* new_cells = cell(step + 1, 0) + unit;
    T* states = input(step + 1, 0) + shape_.inputs + 1 + unit;
    T* saved = shape_.training ? gate(step, 0) + 4 * unit : nullptr;
    const bool outputs = in_output(out, step, 0) != nullptr;
    for (size_t top = first; top < last; top += kTileRows) {
      Tile<4> tile;
      size_t done = 0;
      if (projections != nullptr) {
        done = (shape_.inputs + 1) / kPerWord<T>;
        projections->start(tile, top - first, time(step), unit, left.from(top, 0), weights, done);
      }
      tile.add(left.from(top, 0), weights, done, words);
      // Two passes give the processor more independent work at a time than one long chain for each row does.
      HWY_UNROLL(8) for (size_t offset = 0; offset < kTileRows; ++offset) {
        const size_t row = top + offset;
        Vec* sums = tile.sums[offset];
        const Vec gates[] = {sigmoid(sums[0]), sigmoid(sums[1]), tanh(sums[2]), sigmoid(sums[3])};
        sums[0] = hn::MulAdd(gates[1], load(old_cells + row * units), hn::Mul(gates[0], gates[2]));
        sums[1] = gates[3];
        store(sums[0], new_cells + row * units);
        if (saved != nullptr) {
          HWY_UNROLL(4) for (size_t kind = 0; kind < 4; ++kind) {
            store(gates[kind], saved + 4 * row * units + kind * kLanes);
          }
        }
      }
      HWY_UNROLL(8) for (size_t offset = 0; offset < kTileRows; ++offset) {
        const size_t row = top + offset;
        const Vec h = hn::Mul(tile.sums[offset][1], tanh(tile.sums[offset][0]));
        store(h, states + row * stride);
        if (outputs && row < shape_.batch) {
          store(h, in_output(out, step, row) + unit, shape_.units - unit);
        }
      }
    }
  }

  void differentiate(size_t step, size_t row, const float* d_out) {
    const float* from_output = in_output(d_out, step, row);
    const float* d_states = carried(row) + shape_.inputs;
    float* d_cells = carried(row) + stride_;
    const float* old_cells = cell(step, row);
    const float* new_cells = cell(step + 1, row);
    T* saved = gate(step, row);
    for (size_t unit = 0, units = shape_.units; unit < units; unit += kLanes, saved += kPanel) {
      const Vec i = load(saved);
      const Vec f = load(saved + kLanes);
      const Vec g = load(saved + 2 * kLanes);
      const Vec o = load(saved + 3 * kLanes);
      const Vec squashed = tanh(load(new_cells + unit));
      Vec d_h = load(d_states + unit);
      if (from_output != nullptr) {
        d_h = hn::Add(d_h, load(from_output + unit, units - unit));
      }
      const Vec d_c = hn::MulAdd(hn::Mul(d_h, o), tanh_slope(squashed), load(d_cells + unit));
      store(hn::Mul(hn::Mul(d_c, g), sigmoid_slope(i)), saved);
      store(hn::Mul(hn::Mul(d_c, load(old_cells + unit)), sigmoid_slope(f)), saved + kLanes);
      store(hn::Mul(hn::Mul(d_c, i), tanh_slope(g)), saved + 2 * kLanes);
      store(hn::Mul(hn::Mul(d_h, squashed), sigmoid_slope(o)), saved + 3 * kLanes);
      store(hn::Mul(d_c, f), d_cells + unit);
    }
  }

  LstmShape shape_;
  size_t index_;  ///< 0 runs forward in time, and 1 backward.
  size_t rows_;   ///< The batch, padded to whole tiles.
  size_t units_;  ///< Padded to whole vectors. The extra units have zero weights, so their states stay zero.
  /// The length of [1, x, h].
  size_t depth_;
  /// The distance between rows of `inputs_`.
  size_t stride_;
  /// How many steps' inputs are kept.
  size_t slots_;
  Buffer<T> weights_;
  Buffer<T> panels_;
  Buffer<T> inputs_;
  Buffer<float> cells_;
  Buffer<T> gates_;
  Buffer<float> carried_;
  Buffer<float> d_weights_;
};

template <typename T>
class FusedBiLstm : public BiLstm {
 public:
  explicit FusedBiLstm(const LstmShape& shape)
      : directions_{Direction<T>(shape, 0), Direction<T>(shape, 1)},
        x_size_(shape.batch * shape.steps * shape.inputs) {}

  void forward(const float* x, const float* weight, const float* bias, float* out) override {
    run_tasks(2, [&](size_t index) { directions_[index].pack_forward(weight, bias); });
    share(directions_[0].rows(), kTileRows, kMaxRows,
          [&](size_t index, size_t first, size_t last) { directions_[index].forward(first, last, x, out); });
  }

  void backward(const float* d_out, float* d_x, float* d_weight, float* d_bias) override {
    run_tasks(2, [&](size_t index) { directions_[index].pack_backward(); });
    share(directions_[0].rows(), kTileRows, kMaxRows, [&](size_t index, size_t first, size_t last) {
      directions_[index].backward(first, last, d_out, d_x + index * x_size_);
    });
    share(directions_[0].gates(), kPanel, kMaxColumns, [&](size_t index, size_t first, size_t last) {
      directions_[index].sum_weight_gradients(first, last - first);
    });
    run_tasks(2, [&](size_t index) { directions_[index].unpack_weight_gradients(d_weight, d_bias); });
  }

 private:
  // What one task takes at most, so that its data stays in L2.
  static constexpr size_t kMaxRows = 132;
  static constexpr size_t kMaxColumns = 448;

  /// Cuts [0, size) into slices of whole grains, and runs job(direction, first, last) on each.
  template <typename Job>
  static void share(size_t size, size_t grain, size_t most, const Job& job) {
    const size_t wanted = round_up(parts(size, most), parts(thread_budget(), 2));
    const size_t length = round_up(parts(size, wanted), grain);
    const size_t slices = parts(size, length);
    run_tasks(2 * slices, [&](size_t task) {
      const size_t first = task % slices * length;
      job(task / slices, first, std::min(first + length, size));
    });
  }

  std::array<Direction<T>, 2> directions_;
  size_t x_size_;
};

std::unique_ptr<BiLstm> make_bilstm(const LstmShape& shape, Precision precision) {
  if (precision == Precision::kAuto) {
    return std::make_unique<FusedBiLstm<Fast>>(shape);
  }
  return std::make_unique<FusedBiLstm<float>>(shape);
}

}  // namespace heliocast::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace heliocast::kernels {

HWY_EXPORT(make_bilstm);

std::unique_ptr<BiLstm> make_bilstm(const LstmShape& shape, Precision precision) {
  return HWY_DYNAMIC_DISPATCH(make_bilstm)(shape, precision);
}

}  // namespace heliocast::kernels
#endif
