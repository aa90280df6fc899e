// One head of self-attention with mean pooling, a few windows at a time, so that nothing in between leaves
// L2.

#include "kernels/targets.h"

#include "heliocast/core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/attention.cpp"
#include <hwy/foreach_target.h>

#include "kernels/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace heliocast::kernels::HWY_NAMESPACE {

inline float dot(const float* a, const float* b, size_t count) {
  Vec sum = hn::Zero(kF);
  for (size_t at = 0; at < count; at += kLanes) {
    sum = hn::MulAdd(load(a + at, count - at), load(b + at, count - at), sum);
  }
  return hn::ReduceSum(kF, sum);
}

/// out = Σ factors[row] · matrix[row]. The matrix's rows are contiguous.
inline void weigh_rows(const float* factors, const View<float>& matrix, float* out) {
  for (size_t at = 0; at < matrix.columns; at += kLanes) {
    Vec sum = hn::Zero(kF);
    for (size_t row = 0; row < matrix.rows; ++row) {
      sum = hn::MulAdd(hn::Set(kF, factors[row]),
                       load(matrix.data + row * matrix.row_stride + at, matrix.columns - at), sum);
    }
    store(sum, out + at, matrix.columns - at);
  }
}

template <typename T>
class FusedAttention : public MeanAttention {
 public:
  explicit FusedAttention(const AttentionShape& shape)
      : rows_(shape.rows),
        width_(shape.width),
        batch_(shape.batch),
        group_(round_up(parts(kGroupRows, shape.rows), 2)),
        evenly_(shape.rows, 1.0F / static_cast<float>(shape.rows)),
        form_(allocate<T>(Packed<T>::size(width_, width_))),
        weights_(allocate<float>(batch_ * rows_ * rows_)),
        mean_weights_(allocate<float>(batch_ * rows_)) {
    if (shape.training) {
      queries_ = allocate<float>(batch_ * rows_ * width_);
    }
  }

  void forward(const float* x, const float* form, float* out) override {
    packed_form().fill(matrix(form, width_, width_));
    for_each_group([&](size_t first, size_t count, float* room) {
      float* queries = queries_ ? queries_.get() + first * rows_ * width_ : room;
      multiply_block<T>(windows(x, first, count), packed_form(), Sink{queries, width_},
                        group_at(x, first + count));
      for (size_t window = first; window < first + count; ++window) {
        float* weights = weights_.get() + window * rows_ * rows_;
        multiply_block<T>(windows(queries, window - first, 1), windows(x, window, 1).transposed(),
                          Sink{weights, rows_});
        kernels::softmax(weights, rows_, rows_, weights);
        weigh_rows(evenly_.data(), matrix(weights, rows_, rows_), mean_weights_.get() + window * rows_);
        weigh_rows(mean_weights_.get() + window * rows_, windows(x, window, 1), out + window * width_);
      }
    });
  }

  void backward(const float* x, const float* form, const float* d_out, float* d_x, float* d_form) override {
    packed_form().fill(matrix(form, width_, width_).transposed());
    const Buffer<T> buffer = allocate<T>(Packed<T>::size(batch_ * rows_, width_));
    const Packed<T> d_queries{buffer.get(), batch_ * rows_, width_};
    for_each_group([&](size_t first, size_t count, float* room) {
      for (size_t window = first; window < first + count; ++window) {
        differentiate(window, windows(x, window, 1), d_out + window * width_, d_x + window * rows_ * width_,
                      room + (window - first) * rows_ * width_);
      }
      d_queries.fill(windows(room, 0, count), first * rows_);
      multiply_block<T>(windows(room, 0, count), packed_form(),
                        Sink{d_x + first * rows_ * width_, width_}.accumulating(),
                        group_at(x, first + count));
    });
    const size_t height = round_up(parts(width_, thread_budget()), kSliceRows);
    run_tasks(parts(width_, height), [&](size_t part) {
      const size_t row = part * height;
      multiply_block<T>(
          windows(x, 0, batch_).transposed().block(row, std::min(height, width_ - row), 0, batch_ * rows_),
          d_queries, Sink{d_form + row * width_, width_});
    });
  }

 private:
  static constexpr size_t kGroupRows = 96;

  static View<float> matrix(const float* data, size_t rows, size_t columns) {
    return {data, rows, columns, columns, 1};
  }

  /// The rows of `count` windows of a [batch][rows][width] array.
  [[nodiscard]] View<float> windows(const float* all, size_t first, size_t count) const {
    return matrix(all + first * rows_ * width_, count * rows_, width_);
  }

  /// The group that starts at a window, if there is one.
  [[nodiscard]] View<float> group_at(const float* all, size_t first) const {
    return windows(all, first, std::min(group_, batch_ - first));
  }

  [[nodiscard]] Packed<T> packed_form() const { return {form_.get(), width_, width_}; }

  /// Runs job(first window, windows, room), where the room is as large as a group's rows.
  template <typename Job>
  void for_each_group(const Job& job) const {
    const size_t groups = parts(batch_, group_);
    const size_t threads = std::min<size_t>(thread_budget(), groups);
    const size_t size = group_ * rows_ * width_;
    const Buffer<float> rooms = allocate<float>(threads * size);
    run_tasks(threads, [&](size_t thread) {
      for (size_t group = thread * groups / threads; group < (thread + 1) * groups / threads; ++group) {
        job(group * group_, std::min(group_, batch_ - group * group_), rooms.get() + thread * size);
      }
    });
  }

  /// The gradients of a window's rows as keys and values, and those of its queries.
  void differentiate(size_t window, const View<float>& x, const float* d_out, float* d_x, float* d_queries) {
    float* d_weights = d_queries;  // Borrowed, until the last line writes it.
    for (size_t row = 0; row < rows_; ++row) {
      d_weights[row] = dot(x.data + row * width_, d_out, width_) * evenly_[row];
      weigh_rows(mean_weights_.get() + window * rows_ + row, matrix(d_out, 1, width_), d_x + row * width_);
    }
    float* scores = weights_.get() + window * rows_ * rows_;
    for (float* weights = scores; weights < scores + rows_ * rows_; weights += rows_) {
      const Vec mean = hn::Set(kF, dot(weights, d_weights, rows_));
      for (size_t at = 0; at < rows_; at += kLanes) {
        const size_t count = rows_ - at;
        store(hn::Mul(load(weights + at, count), hn::Sub(load(d_weights + at, count), mean)), weights + at,
              count);
      }
    }
    const View<float> d_scores = matrix(scores, rows_, rows_);
    multiply_block<T>(d_scores.transposed(), windows(queries_.get(), window, 1),
                      Sink{d_x, width_}.accumulating());
    multiply_block<T>(d_scores, x, Sink{d_queries, width_});
  }

  size_t rows_;
  size_t width_;
  size_t batch_;
  size_t group_;  ///< How many windows are projected together. It is even, so each group starts a word.
  std::vector<float> evenly_;  ///< Each row's share of the mean.
  Buffer<T> form_;
  Buffer<float> weights_;       ///< [window][query][key]
  Buffer<float> mean_weights_;  ///< [window][key]
  Buffer<float> queries_;       ///< X F, in training.
};

std::unique_ptr<MeanAttention> make_mean_attention(const AttentionShape& shape, Precision precision) {
  if (precision == Precision::kAuto) {
    return std::make_unique<FusedAttention<Fast>>(shape);
  }
  return std::make_unique<FusedAttention<float>>(shape);
}

}  // namespace heliocast::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace heliocast::kernels {

HWY_EXPORT(make_mean_attention);

std::unique_ptr<MeanAttention> make_mean_attention(const AttentionShape& shape, Precision precision) {
  return HWY_DYNAMIC_DISPATCH(make_mean_attention)(shape, precision);
}

}  // namespace heliocast::kernels
#endif
