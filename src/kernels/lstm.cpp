// A fused BiLSTM. Each step is one product, [1, x, h] · [bias; W_x; W_h], whose columns are arranged so that
// a panel holds all four gates of its units, and a few rows' cells are updated while their sums are in L1.

#include "kernels/targets.h"

#include <array>
#include <utility>

#include "heliocast/core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lstm.cpp"
#include <hwy/foreach_target.h>

#include "kernels/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace heliocast::kernels::HWY_NAMESPACE {

constexpr float kLog2E = 1.44269504F;

/// numerator / (1 + 2^x), within 4e-6. 2^x is split into a whole power and a polynomial on [−0.5, 0.5].
HWY_INLINE Vec logistic(float numerator, Vec x) {
  const hn::RebindToSigned<Floats> ints;
  x = hn::Clamp(x, hn::Set(kF, -60.0F), hn::Set(kF, 60.0F));
  // Adding 1.5 · 2²³ rounds x to an integer in the low bits of the mantissa. 127 is the exponent's bias.
  const Vec shifter = hn::Set(kF, 12582912.0F + 127);
  const Vec shifted = hn::Add(x, shifter);
  const Vec rest = hn::Sub(x, hn::Sub(shifted, shifter));
  Vec series = hn::Set(kF, 9.5828535e-3F);
  HWY_UNROLL(4) for (const float term : {5.5906425e-2F, 0.24024099F, 0.69312419F, 1.0F}) {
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

/// The vector of words that holds one value of each of kPerWord<T> rows, as a Packed matrix has them.
template <typename T>
HWY_INLINE void store_rows(const Vec (&rows)[kPerWord<T>], T* to) {
  Vec words = rows[0];
  if constexpr (kPerWord<T> == 2) {
    words = pair_up<float>(rows[0], rows[1]);
  }
  store(words, reinterpret_cast<float*>(to));
}

/// One of the rows that store_rows() wrote.
template <typename T>
HWY_INLINE Vec load_row(const T* from, size_t row) {
  const hn::RebindToUnsigned<Floats> bits;
  const auto words = hn::BitCast(bits, load(reinterpret_cast<const float*>(from)));
  return hn::BitCast(kF, kPerWord<T> == 1 ? words
                         : row == 0       ? hn::ShiftLeft<16>(words)
                                          : hn::And(words, hn::Set(bits, 0xffff0000U)));
}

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

  /// The sums over a panel's first `words` words, [row][kPanel], for the `rows` from `first` on.
  template <typename T>
  const float* sums(size_t first, size_t rows, size_t time, size_t unit, Left<T> left, const T* panel,
                    size_t columns, size_t words) {
    const Sink kept{sums_.get() + 4 * unit * sources_.size() + (first + time) * kPanel, kPanel};
    for (size_t row = 0; row < rows; row += kTileRows) {
      if (fresh_[(first + row) / kTileRows]) {
        multiply_panel(left.from(row, 0), kTileRows, panel, columns, words, kept.at(row, 0));
      }
    }
    return kept.out;
  }

 private:
  size_t inputs_;
  std::vector<const float*> sources_;  ///< By diagonal: the inputs that its sums are of.
  std::vector<bool> fresh_;            ///< By tile: whether this step must compute them.
  Buffer<float> sums_;                 ///< [vector of units][diagonal][gate][lane]
};

/// One direction. Steps count in its own order of time. Methods that take rows may run side by side on
/// different rows.
///
/// The gates' columns are [vector of units][gate][lane]. The last vector may have fewer lanes, and its gates
/// then lie closer together, so that no padding is multiplied. Whole vectors are still loaded and stored
/// there, in the gates' order, and what the spare lanes hold is never used.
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
        weights_(allocate<T>(depth_ * 4 * units_)),
        panels_(allocate<T>(round_up(depth_, kPanel) * 4 * units_)),
        inputs_(allocate<T>(slots_ * rows_ * stride_)),
        cells_(allocate<float>((shape.training ? slots_ : 1) * rows_ * units_)) {
    if (shape.training) {
      gates_ = allocate<T>(Packed<T>::size(shape.steps * rows_, gates()));
      d_gates_ = allocate<T>(rows_ * 4 * units_);
      carried_ = allocate<float>(rows_ * (stride_ + units_));
      d_weights_ = allocate<float>(depth_ * 4 * units_);
    }
  }

  [[nodiscard]] size_t rows() const { return rows_; }
  [[nodiscard]] size_t gates() const { return 4 * shape_.units; }

  void pack_forward(const float* weight, const float* bias) {
    for_each_gate_vector(weight, bias, [&](const float* parameter, size_t count, size_t arranged) HWY_ATTR {
      store(load(parameter, count), weights_.get() + arranged);
    });
    forward_weights().fill(arranged_weights());
  }

  void forward(size_t first, size_t last, const float* x, float* out) {
    std::fill(input(0, first), input(0, last), T{});

    const auto projections =
        shape_.training ? nullptr : std::make_unique<Projections>(last - first, shape_, units_);
    for (size_t step = 0; step < shape_.steps; ++step) {
      for (size_t row = first; row < last; ++row) {
        // Padding rows repeat the last row of the batch.
        const float* from = x + place(step, std::min(row, shape_.batch - 1)) * shape_.inputs;
        if (step + 1 < shape_.steps) {
          prefetch(
              View<float>{index_ == 0 ? from + shape_.inputs : from - shape_.inputs, 1, shape_.inputs, 0, 1},
              0, 1);
        }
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

  void pack_backward() {
    backward_weights().fill(arranged_weights().block(1, depth_ - 1, 0, gates()).transposed());
  }

  /// Turns the saved gates into their gradients, from the last step to the first.
  void backward(size_t first, size_t last, const float* d_out, float* d_x) {
    std::fill(carried(first), carried(last), 0.0F);
    const View<T> d_gates{d_gates_.get() + first * 4 * units_, last - first, gates(), 4 * units_, 1};
    for (size_t step = shape_.steps; step-- > 0;) {
      for (size_t unit = 0; unit < units_; unit += kLanes) {
        differentiate(step, unit, first, last, d_out);
      }
      multiply_block<T>(d_gates, backward_weights().some_columns(0, step == 0 ? shape_.inputs : depth_ - 1),
                        Sink{carried(first), stride_ + units_});
      for (size_t row = first; row < std::min(last, shape_.batch); ++row) {
        copy(carried(row), shape_.inputs, d_x + place(step, row) * shape_.inputs, shape_.inputs);
      }
    }
  }

  /// inputsᵀ · gate gradients over all steps, for some of the columns.
  void sum_weight_gradients(size_t column, size_t width) {
    multiply_block<T>(View<T>{inputs_.get(), depth_, shape_.steps * rows_, 1, stride_},
                      saved_gates().some_columns(column, width), Sink{d_weights_.get() + column, 4 * units_});
  }

  void unpack_weight_gradients(float* d_weight, float* d_bias) const {
    for_each_gate_vector(d_weight, d_bias, [&](float* parameter, size_t count, size_t arranged) HWY_ATTR {
      store(load(d_weights_.get() + arranged), parameter, count);
    });
  }

 private:
  // The inputs and the cell state that a step starts from.
  T* input(size_t step, size_t row) { return inputs_.get() + (step % slots_ * rows_ + row) * stride_; }
  float* cell(size_t step, size_t unit, size_t row) {
    return cells_.get() + ((shape_.training ? step : 0) * units_ + unit) * rows_ + row * kLanes;
  }
  /// A row's gradients from the following step: first those of [x, h], then at `stride_` those of the cell.
  float* carried(size_t row) { return carried_.get() + row * (stride_ + units_); }

  [[nodiscard]] View<T> arranged_weights() const { return {weights_.get(), depth_, gates(), 4 * units_, 1}; }
  [[nodiscard]] Packed<T> forward_weights() const { return {panels_.get(), depth_, gates()}; }
  [[nodiscard]] Packed<T> backward_weights() const { return {panels_.get(), gates(), depth_ - 1}; }
  /// [step × row][gate]: the gates, and after backward() their gradients.
  [[nodiscard]] Packed<T> saved_gates() const { return {gates_.get(), shape_.steps * rows_, gates()}; }

  /// How many units the vector that starts at `unit` holds.
  [[nodiscard]] size_t lanes_at(size_t unit) const { return std::min(kLanes, shape_.units - unit); }
  [[nodiscard]] size_t time(size_t step) const { return index_ == 0 ? step : shape_.steps - 1 - step; }
  /// The index of a step in a [batch][steps] array.
  [[nodiscard]] size_t place(size_t step, size_t row) const { return row * shape_.steps + time(step); }

  /// Where the first row's state at a step stands in the output, or null if it has no place there.
  template <typename Value>
  Value* in_output(Value* out, size_t step) const {
    if (!shape_.sequence && step + 1 < shape_.steps) {
      return nullptr;
    }
    return out + (2 * (shape_.sequence ? time(step) : 0) + index_) * shape_.units;
  }
  [[nodiscard]] size_t output_stride() const {
    return 2 * shape_.units * (shape_.sequence ? shape_.steps : 1);
  }

  /// Pairs each vector of the caller's parameters with its index in the arranged matrix.
  template <typename Value, typename Visit>
  void for_each_gate_vector(Value* weight, Value* bias, const Visit& visit) const {
    weight += index_ * (depth_ - 1) * gates();
    for (size_t row = 0; row < depth_; ++row) {
      Value* line = row == 0 ? bias + index_ * gates() : weight + (row - 1) * gates();
      for (size_t unit = 0; unit < units_; unit += kLanes) {
        for (size_t kind = 0; kind < 4; ++kind) {
          visit(line + kind * shape_.units + unit, lanes_at(unit),
                4 * (row * units_ + unit) + kind * lanes_at(unit));
        }
      }
    }
  }

  /// One step of one vector of units.
  void advance(size_t step, size_t unit, size_t first, size_t last, Projections* projections, float* out) {
    const T* weights = forward_weights().at(0, 4 * unit);
    const size_t columns = 4 * lanes_at(unit);
    // The first state is zero, so step 0 leaves h out of the product.
    const size_t words = parts(step == 0 ? shape_.inputs + 1 : depth_, kPerWord<T>);
    const size_t cached = projections != nullptr ? (shape_.inputs + 1) / kPerWord<T> : 0;
    HWY_ALIGN float sums[kSliceRows * kPanel];
    if (columns < kPanel) {
      std::ranges::fill(sums, 0.0F);
    }
    for (size_t top = first; top < last; top += kSliceRows) {
      const size_t rows = std::min(kSliceRows, last - top);
      prefetch_results(step, unit, top, rows, out);
      const Left<T> left{input(step, top), stride_ / kPerWord<T>, 1};
      const float* addend = projections != nullptr ? projections->sums(top - first, rows, time(step), unit,
                                                                       left, weights, columns, cached)
                                                   : nullptr;
      multiply_panel(left.from(0, cached), rows, weights + cached * kPanel * kPerWord<T>, columns,
                     words - cached, {sums, kPanel, addend, kPanel});
      update_cells(step, unit, top, rows, sums, out);
    }
  }

  /// Fetches the places that update_cells() writes to, while the product before it keeps the processor busy.
  HWY_INLINE void prefetch_results(size_t step, size_t unit, size_t top, size_t rows, float* out) {
    prefetch(View<T>{input(step + 1, top) + shape_.inputs + unit + kLanes, rows, 1, stride_, 1}, 0, 1);
    prefetch(View<float>{cell(step + 1, unit, top), rows, kLanes, kLanes, 1}, 0, 1);
    if (shape_.training) {
      prefetch(saved_gates().block(step * rows_ + top, rows, 4 * unit, kPanel), 0, 1);
    }
    if (shape_.sequence && top + rows <= shape_.batch) {
      prefetch(View<float>{in_output(out, step) + top * output_stride() + unit + lanes_at(unit) - 1, rows, 1,
                           output_stride(), 1},
               0, 1);
    }
  }

  /// Applies the gates to the sums of some rows. Two passes give the processor more independent work at a
  /// time than one long chain for each row does.
  HWY_NOINLINE void update_cells(size_t step, size_t unit, size_t top, size_t rows, float* sums, float* out) {
    // Copies, because the compiler must assume that a vector store changes any member.
    const size_t lanes = lanes_at(unit);
    const size_t stride = stride_;
    const size_t out_stride = output_stride();
    const float* old_cells = step > 0 ? cell(step, unit, top) : nullptr;
    float* new_cells = cell(step + 1, unit, top);
    T* saved = shape_.training ? saved_gates().at(step * rows_ + top, 4 * unit) : nullptr;
    for (size_t first = 0; first < rows; first += kPerWord<T>) {
      Vec gates[4][kPerWord<T>];
      HWY_UNROLL(2) for (size_t part = 0; part < kPerWord<T>; ++part) {
        const size_t row = first + part;
        float* sum = sums + row * kPanel;
        const Vec i = gates[0][part] = sigmoid(load(sum));
        const Vec f = gates[1][part] = sigmoid(load(sum + lanes));
        const Vec g = gates[2][part] = tanh(load(sum + 2 * lanes));
        gates[3][part] = sigmoid(load(sum + 3 * lanes));
        const Vec old_cell = old_cells != nullptr ? load(old_cells + row * kLanes) : hn::Zero(kF);
        store(hn::MulAdd(f, old_cell, hn::Mul(i, g)), new_cells + row * kLanes);
        store(gates[3][part], sum);
      }
      if (saved != nullptr) {
        HWY_UNROLL(4) for (size_t kind = 0; kind < 4; ++kind) {
          store_rows(gates[kind], saved + first * kPanel + kind * lanes * kPerWord<T>);
        }
      }
    }
    T* states = input(step + 1, top) + shape_.inputs + 1 + unit;
    float* outputs = in_output(out, step);
    const size_t kept = outputs != nullptr ? shape_.batch : 0;
    for (size_t row = 0; row < rows; ++row) {
      const Vec h = hn::Mul(load(sums + row * kPanel), tanh(load(new_cells + row * kLanes)));
      store(h, states + row * stride);
      if (top + row < kept) {
        store(h, outputs + (top + row) * out_stride + unit, lanes);
      }
    }
  }

  /// Replaces one vector of units' saved gates by their gradients, and copies those to `d_gates_`.
  HWY_NOINLINE void differentiate(size_t step, size_t unit, size_t first, size_t last, const float* d_out) {
    const size_t lanes = lanes_at(unit);
    const size_t stride = stride_ + units_;
    const size_t gate_stride = 4 * units_;
    const size_t out_stride = output_stride();
    const float* d_outputs = in_output(d_out, step);
    const size_t kept = d_outputs != nullptr ? shape_.batch : 0;
    const float* d_states = carried(0) + shape_.inputs + unit;
    float* d_cells = carried(0) + stride_ + unit;
    const float* old_cells = step > 0 ? cell(step, unit, 0) : nullptr;
    const float* new_cells = cell(step + 1, unit, 0);
    T* saved = saved_gates().at(step * rows_ + first, 4 * unit);
    // What the next call reads is fetched row by row during this one.
    const bool wraps = unit + kLanes == units_;
    const size_t next_step = wraps && step > 0 ? step - 1 : step;
    const size_t next_unit = wraps ? 0 : unit + kLanes;
    const std::ptrdiff_t ahead = saved_gates().at(next_step * rows_ + first, 4 * next_unit) - saved;
    const float* next_cells = cell(next_step, next_unit, 0);
    T* by_row = d_gates_.get() + 4 * unit;
    for (size_t top = first; top < last; top += kPerWord<T>, saved += kPanel * kPerWord<T>) {
      prefetch(View<T>{saved + ahead, kPerWord<T>, kPanel, kPanel, 1}, 0, 1);
      prefetch(View<float>{next_cells + top * kLanes, kPerWord<T>, kLanes, kLanes, 1}, 0, 1);

      Vec slopes[4][kPerWord<T>];
      HWY_UNROLL(2) for (size_t part = 0; part < kPerWord<T>; ++part) {
        const size_t row = top + part;
        const Vec i = load_row(saved, part);
        const Vec f = load_row(saved + lanes * kPerWord<T>, part);
        const Vec g = load_row(saved + 2 * lanes * kPerWord<T>, part);
        const Vec o = load_row(saved + 3 * lanes * kPerWord<T>, part);
        const Vec squashed = tanh(load(new_cells + row * kLanes));
        Vec d_h = load(d_states + row * stride);
        if (row < kept) {
          d_h = hn::Add(d_h, load(d_outputs + row * out_stride + unit, lanes));
        }
        const Vec d_c = hn::MulAdd(hn::Mul(d_h, o), tanh_slope(squashed), load(d_cells + row * stride));
        const Vec old_cell = old_cells != nullptr ? load(old_cells + row * kLanes) : hn::Zero(kF);
        slopes[0][part] = hn::Mul(hn::Mul(d_c, g), sigmoid_slope(i));
        slopes[1][part] = hn::Mul(hn::Mul(d_c, old_cell), sigmoid_slope(f));
        slopes[2][part] = hn::Mul(hn::Mul(d_c, i), tanh_slope(g));
        slopes[3][part] = hn::Mul(hn::Mul(d_h, squashed), sigmoid_slope(o));
        store(hn::Mul(d_c, f), d_cells + row * stride);
        HWY_UNROLL(4) for (size_t kind = 0; kind < 4; ++kind) {
          store(slopes[kind][part], by_row + row * gate_stride + kind * lanes);
        }
      }
      HWY_UNROLL(4) for (size_t kind = 0; kind < 4; ++kind) {
        store_rows(slopes[kind], saved + kind * lanes * kPerWord<T>);
      }
    }
  }

  LstmShape shape_;
  size_t index_;  ///< 0 runs forward in time, and 1 backward.
  size_t rows_;   ///< The batch, padded to whole tiles.
  size_t units_;  ///< Padded to whole vectors.
  /// The length of [1, x, h].
  size_t depth_;
  /// The distance between rows of `inputs_`.
  size_t stride_;
  /// How many steps' inputs are kept.
  size_t slots_;
  Buffer<T> weights_;
  Buffer<T> panels_;
  Buffer<T> inputs_;
  Buffer<float> cells_;  ///< [step][vector of units][row][lane]
  Buffer<T> gates_;
  Buffer<T> d_gates_;  ///< [row][gate], for the step in hand.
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
  // What one task takes at most, so that its data stays in the caches.
  static constexpr size_t kMaxRows = 264;
  static constexpr size_t kMaxColumns = 896;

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
