#include "kernels/targets.h"

#include "heliocast/core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/multiply.cpp"
#include <hwy/foreach_target.h>

#include "kernels/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace heliocast::kernels::HWY_NAMESPACE {

bool has_bf16() { return !std::is_same_v<Fast, float>; }

// Under this many multiplications, moving the operands to another core costs more than it saves.
constexpr size_t kSharedWork = size_t{1} << 21;

void multiply(const Product& product, Precision precision, float* out) {
  const size_t rows = product.a.rows;
  const size_t columns = product.b.columns;
  const bool shared = product.count * rows * columns * product.a.columns >= kSharedWork;
  const size_t threads = shared ? thread_budget() : 1;
  const size_t wanted = round_up(parts(rows, kBlockRows), product.count == 1 ? threads : 1);
  const size_t height = round_up(parts(rows, wanted), kTileRows);
  const size_t blocks = parts(rows, height);
  const size_t total = product.count * blocks;
  auto* block_product = multiply_block<float, float, View<float>>;
  if (precision == Precision::kAuto) {
    block_product = multiply_block<Fast, float, View<float>>;
  }
  run_tasks(threads, [&](size_t thread) {
    for (size_t task = thread * total / threads; task < (thread + 1) * total / threads; ++task) {
      const size_t item = task / blocks;
      const size_t row = task % blocks * height;
      View<float> a = product.a.block(row, std::min(height, rows - row), 0, product.a.columns);
      View<float> b = product.b;
      a.data += item * product.a_stride;
      b.data += item * product.b_stride;
      block_product(a, b, {out + (item * rows + row) * columns, columns, product.bias, 0}, {});
    }
  });
}

}  // namespace heliocast::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace heliocast::kernels {

HWY_EXPORT(multiply);
HWY_EXPORT(has_bf16);

bool has_bf16() { return HWY_DYNAMIC_DISPATCH(has_bf16)(); }

void multiply(const Product& product, Precision precision, float* out) {
  HWY_DYNAMIC_DISPATCH(multiply)(product, precision, out);
}

}  // namespace heliocast::kernels
#endif
