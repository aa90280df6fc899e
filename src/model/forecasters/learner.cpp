#include "heliocast/model/forecasters/learner.h"

#include <algorithm>
#include <bit>

#include "heliocast/core/parallel.h"

namespace heliocast::model {

std::size_t Learner::batch_windows(std::size_t leads) const {
  constexpr std::size_t kPairs = 8192;
  return std::clamp<std::size_t>(kPairs / leads, 16, 256);
}

std::vector<float> predict_all(const Learner& learner, const dataset::WindowSet& windows,
                               std::span<const dataset::IssueLead> pairs) {
  std::vector<float> outputs(pairs.size() * learner.outputs());
  const auto batches = dataset::batches_of(pairs, learner.batch_windows(windows.leads));
  parallel_for(batches.size(), [&](std::size_t index) {
    std::ranges::copy(learner.predict({windows, batches[index]}),
                      &outputs[(batches[index].data() - pairs.data()) * learner.outputs()]);
  });
  return outputs;
}

std::size_t lead_group(std::size_t lead) { return std::bit_width(lead - 1); }

}  // namespace heliocast::model
