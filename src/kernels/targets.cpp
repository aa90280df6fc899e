#include "kernels/targets.h"

#include <fmt/ranges.h>
#include <hwy/targets.h>
#if HWY_ARCH_X86
#include <pmmintrin.h>
#endif

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/core/text.h"
#include "heliocast/kernels/kernels.h"

namespace heliocast::kernels {
namespace {

const std::vector<std::int64_t>& runnable_targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

}  // namespace

#if HWY_ARCH_X86
FlushDenormals::FlushDenormals() : saved_(_mm_getcsr()) {
  _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}
FlushDenormals::~FlushDenormals() { _mm_setcsr(saved_); }
#else
FlushDenormals::FlushDenormals() = default;
FlushDenormals::~FlushDenormals() = default;
#endif

void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
  const int threads = thread_budget();
  if (threads == 1 || count == 1) {
    const FlushDenormals flush;
    for (std::size_t index = 0; index < count; ++index) {
      task(index);
    }
    return;
  }
#pragma omp parallel for num_threads(threads) schedule(static)
  for (std::size_t index = 0; index < count; ++index) {
    const FlushDenormals flush;
    task(index);
  }
}

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const std::int64_t target : runnable_targets()) {
    names.push_back(lower_case(hwy::TargetName(target)));
  }
  return names;
}

void use_instruction_set(const std::string& name) {
  for (const std::int64_t target : runnable_targets()) {
    if (lower_case(hwy::TargetName(target)) == lower_case(name)) {
      hwy::DisableTargets(target - 1);  // Better targets have lower bits.
      return;
    }
  }
  throw InputError("this machine has no instruction set '{}'; choose from {}", name,
                   fmt::join(instruction_sets(), ", "));
}

}  // namespace heliocast::kernels
