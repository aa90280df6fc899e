#include "nn/transformer.h"

#include <cmath>

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/layer_norm.h>
#include <fmt/format.h>

namespace heliocast::nn {
namespace {

using features::Pair;

/// Embeds rows whose first has position `first`, and adds the sinusoidal encoding of section 3.5.
Tensor embed(const Pass& pass, const Dense& embedding, const Tensor& rows, std::int64_t first) {
  const std::int64_t width = embedding.bias.size(0);
  std::vector<float> codes;
  for (std::int64_t position = first; position < first + rows.size(1); ++position) {
    for (std::int64_t column = 0; column < width; ++column) {
      const double angle = position * std::pow(1e4, -static_cast<double>(column - column % 2) / width);
      codes.push_back(static_cast<float>(column % 2 == 0 ? std::sin(angle) : std::cos(angle)));
    }
  }
  return embedding(pass, rows) + upload(codes, rows.device()).view({-1, width});
}

/// formula(pair) as [window][lead][1], for a batch with all leads.
template <typename Formula>
Tensor by_lead(const Batch& all, const Formula& formula) {
  const auto leads = static_cast<std::int64_t>(all.windows().leads);
  return all.by_pair([&](Pair pair, std::int64_t) -> float { return formula(pair); }).view({-1, leads, 1});
}

}  // namespace

Transformer::AddAndNorm::AddAndNorm(Parameters& parameters, const std::string& name, std::int64_t inputs,
                                    std::int64_t width)
    : projection(parameters, name + ".projection", inputs, width),
      gain(parameters.add(name + ".norm.gain", Parameters::Kind::kBias, {width}, {.value = 1})),
      shift(parameters.add(name + ".norm.shift", Parameters::Kind::kBias, {width}, {})) {}

Tensor Transformer::AddAndNorm::operator()(const Pass& pass, const Tensor& input,
                                           const Tensor& result) const {
  return at::layer_norm(input + dropout(pass, projection(pass, result)), gain.sizes(), gain, shift);
}

Transformer::AttentionLayer::AttentionLayer(Parameters& parameters, const std::string& name,
                                            const NetworkOptions& options)
    : attention(parameters, name, options.units, options.heads),
      close(parameters, name, options.units, options.units) {}

Tensor Transformer::AttentionLayer::operator()(const Pass& pass, const Tensor& x, const Tensor& memory,
                                               bool causal) const {
  return close(pass, x, attention.attend(pass, x, memory, causal));
}

Transformer::FeedForward::FeedForward(Parameters& parameters, const std::string& name,
                                      const NetworkOptions& options)
    : widen(parameters, name, options.units, options.dense),
      close(parameters, name, options.dense, options.units) {}

std::vector<Transformer::Block> Transformer::make_blocks(Parameters& parameters,
                                                         const NetworkOptions& options, bool decoder) {
  std::vector<Block> blocks;
  for (std::int64_t block = 1; block <= options.blocks; ++block) {
    const std::string name = fmt::format("{}{}_", decoder ? "decoder" : "encoder", block);
    blocks.push_back({{parameters, name + "self_attention", options},
                      decoder ? std::optional(AttentionLayer(parameters, name + "cross_attention", options))
                              : std::nullopt,
                      {parameters, name + "feed_forward", options}});
  }
  return blocks;
}

Transformer::Transformer(Parameters& parameters, const NetworkOptions& options, Widths widths,
                         std::int64_t outputs)
    : encoder_embedding_(parameters, "encoder_embedding", widths.history, options.units),
      encoder_(make_blocks(parameters, options, false)),
      decoder_embedding_(parameters, "decoder_embedding", 1 + widths.context + widths.ahead, options.units),
      decoder_(make_blocks(parameters, options, true)),
      output_(parameters, "output", options.units, outputs, /*gain=*/0.1) {
}  // Its inputs have unit variance.

Tensor Transformer::encode(const Pass& pass, const Tensor& history) const {
  Tensor x = embed(pass, encoder_embedding_, history, 0);
  for (const Block& block : encoder_) {
    x = block.feed_forward(pass, block.self(pass, x, x, false));
  }
  return x;
}

Tensor Transformer::decode(const Pass& pass, const Tensor& steps, const Tensor& memory, Past& past) const {
  Tensor x = embed(pass, decoder_embedding_, steps, past.empty() ? 0 : past[0].size(1));
  past.resize(decoder_.size());
  for (std::size_t index = 0; index < decoder_.size(); ++index) {
    const Block& block = decoder_[index];
    past[index] = past[index].defined() ? at::cat({past[index], x}, 1) : x;
    x = block.feed_forward(pass, (*block.cross)(pass, block.self(pass, x, past[index], true), memory, false));
  }
  return output_(pass, x);
}

Tensor Transformer::decode_from_truth(const Pass& pass, const Batch& all, const Tensor& known,
                                      const Tensor& memory) const {
  const Tensor shifted =
      by_lead(all, [&](Pair pair) { return all.windows().intervals[pair.issue + pair.lead - 1].level; });
  Past past;
  return decode(pass, join({shifted, known}), memory, past);
}

Tensor Transformer::decode_step_by_step(const Pass& pass, const Batch& all, const Tensor& known,
                                        const Tensor& memory) const {
  const features::WindowSet& windows = all.windows();
  // An output is a change from the start, and counts for nothing at night.
  const Tensor start = by_lead(all, [&](Pair pair) {
    return (windows.start(pair) - windows.target(pair).floor) / windows.target(pair).scale;
  });
  const Tensor open = by_lead(all, [&](Pair pair) { return windows.open(pair); });
  Tensor level = by_lead(all, [&](Pair pair) { return windows.intervals[pair.issue].level; }).narrow(1, 0, 1);
  Past past;
  std::vector<Tensor> outputs;
  for (std::int64_t lead = 0; lead < start.size(1); ++lead) {
    outputs.push_back(
        decode(pass, join({level, known.defined() ? known.narrow(1, lead, 1) : known}), memory, past));
    level = (start.narrow(1, lead, 1) + outputs.back().narrow(2, 0, 1)) * open.narrow(1, lead, 1);
  }
  return at::cat(outputs, 1);
}

Tensor Transformer::forward(const Pass& pass, const Batch& batch) const {
  const Batch all = batch.with_all_leads();
  const auto leads = static_cast<std::int64_t>(batch.windows().leads);
  const Tensor context = all.context();
  Tensor known = join({context.defined() ? all.to_pairs(context) : context, all.ahead()});
  known = known.defined() ? known.view({-1, leads, known.size(1)}) : known;
  const Tensor memory = encode(pass, batch.history());
  const Tensor outputs = pass.training() ? decode_from_truth(pass, all, known, memory)
                                         : decode_step_by_step(pass, all, known, memory);
  return outputs.flatten(0, 1).index_select(
      0, batch.by_pair([&](Pair pair, std::int64_t window) { return window * leads + pair.lead - 1; }));
}

Tensor Transformer::attention(const Pass& pass, const Batch& batch) const {
  const Tensor x = embed(pass, encoder_embedding_, batch.history(), 0);
  return encoder_[0].self.attention.weights(pass, x, x);
}

}  // namespace heliocast::nn
