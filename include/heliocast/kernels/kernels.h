#pragma once

// Vector kernels for the processor in use, chosen at run time. They share out the caller's thread budget, and
// give the same bits for any number of threads. A row's result does not depend on the other rows of its
// batch.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace heliocast::kernels {

/// The instruction sets that this machine can run, best first.
std::vector<std::string> instruction_sets();
/// Restricts the kernels to one of instruction_sets(). Throws InputError for any other name.
void use_instruction_set(const std::string& name);

/// Runs task(0) to task(count - 1) on the caller's thread budget. Unlike parallel_for, it wakes waiting
/// threads, which takes a microsecond, and its tasks must not throw.
void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task);

/// While it lives, this thread takes denormal numbers as zero. An L2 penalty drives unused weights down among
/// them, where x86 arithmetic is several times slower.
class FlushDenormals {
 public:
  FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals();

 private:
  [[maybe_unused]] unsigned saved_ = 0;
};

enum class Precision {
  kAuto,  ///< bf16 products with fp32 sums where the processor has them, and otherwise fp32.
  kFloat32
};

/// Whether Precision::kAuto multiplies in bf16 with the instruction set in use.
bool has_bf16();

/// A strided view of a matrix. One of the strides is 1.
template <typename T>
struct View {
  const T* data;
  std::size_t rows;
  std::size_t columns;
  std::size_t row_stride;
  std::size_t column_stride;

  [[nodiscard]] View transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  [[nodiscard]] View block(std::size_t row, std::size_t height, std::size_t column, std::size_t width) const {
    return {data + row * row_stride + column * column_stride, height, width, row_stride, column_stride};
  }
};

/// out[i] = a[i] · b[i] + bias, for `count` pairs of matrices that lie `a_stride` and `b_stride` apart.
struct Product {
  View<float> a;
  View<float> b;
  const float* bias = nullptr;  ///< [b.columns], or null.
  std::size_t count = 1;
  std::size_t a_stride = 0;
  std::size_t b_stride = 0;
};

/// `out` is [count][a.rows][b.columns].
void multiply(const Product& product, Precision precision, float* out);

struct LstmShape {
  std::size_t batch;
  std::size_t steps;
  std::size_t inputs;
  std::size_t units;
  /// If set, the output is every step's state, [batch][steps][2 units]. Otherwise it is each direction's last
  /// state, [batch][2 units].
  bool sequence;
  bool training;  ///< Keep what backward() needs.
};

/// One pass of a bidirectional LSTM from zero states, and then, once, its gradients.
/// `weight` is [2][inputs + units][4 units] and `bias` [2][4 units], with gates in the order i, f, g, o.
class BiLstm {
 public:
  virtual ~BiLstm() = default;
  /// `x` is [batch][steps][inputs].
  virtual void forward(const float* x, const float* weight, const float* bias, float* out) = 0;
  /// `d_x` is [2][batch][steps][inputs], each direction's share.
  virtual void backward(const float* d_out, float* d_x, float* d_weight, float* d_bias) = 0;
};

std::unique_ptr<BiLstm> make_bilstm(const LstmShape& shape, Precision precision);

struct AttentionShape {
  std::size_t batch;
  std::size_t rows;
  std::size_t width;
  bool training;  ///< Keep what backward() needs.
};

/// For each window X, the mean over the rows of softmax(X F Xᵀ) X, and then its gradients.
/// `x` is [batch][rows][width], `form` (F) is [width][width], and `out` is [batch][width].
class MeanAttention {
 public:
  virtual ~MeanAttention() = default;
  virtual void forward(const float* x, const float* form, float* out) = 0;
  virtual void backward(const float* x, const float* form, const float* d_out, float* d_x, float* d_form) = 0;
};

std::unique_ptr<MeanAttention> make_mean_attention(const AttentionShape& shape, Precision precision);

/// A hash of the seed and a value's position decides whether the value is kept.
struct Dropout {
  float rate;
  std::uint32_t seed;
};

/// Writes 0 or 1 / (1 − rate).
void dropout_mask(Dropout dropout, std::size_t count, float* mask);

inline constexpr float kNormEpsilon = 1e-5F;

/// Takes the softmax of each row of x, which is [rows][columns] like `out`. A value of −∞ gets a weight of 0.
void softmax(const float* x, std::size_t rows, std::size_t columns, float* out);

/// Gives each row of x a mean of 0 and a variance of 1, and then applies `gain` and `shift`, which are
/// [columns].
void layer_norm(const float* x, std::size_t rows, std::size_t columns, const float* gain, const float* shift,
                float* out);

/// Batch normalisation in training, then ReLU, then dropout. Matrices are [rows][columns], and the rest
/// [columns].
struct Activation {
  std::size_t rows;
  std::size_t columns;
  Dropout dropout;
  const float* x;
  const float* gain;
  float* mean;  ///< Written by activate().
  /// Written by activate(). It is the biased variance, with divisor `rows`.
  float* variance;
  /// The output, written by activate().
  float* y;
};

void activate(const Activation& activation, const float* shift);
void activate_backward(const Activation& activation, const float* d_y, float* d_x, float* d_gain,
                       float* d_shift);

}  // namespace heliocast::kernels
