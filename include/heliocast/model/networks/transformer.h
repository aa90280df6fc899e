#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "heliocast/model/networks/architecture.h"
#include "heliocast/model/networks/attention.h"
#include "heliocast/model/networks/inputs.h"
#include "heliocast/model/networks/options.h"

namespace heliocast::model {

/// The encoder-decoder of Vaswani et al. (2017). In training it is given the true earlier targets, under a
/// causal mask. Otherwise it decodes one lead at a time from its own outputs.
template <typename Pass>
class Transformer : public Layers<Pass> {
 public:
  using Tensor = typename Pass::Tensor;
  /// Each decoder block's input rows so far, [batch][lead][width].
  using Past = std::vector<Tensor>;

  /// The output layer starts small, because its inputs have unit variance.
  Transformer(Parameters<Pass>& parameters, const NetworkOptions& options, InputWidths widths,
              std::int64_t outputs)
      : encoder_embedding_(parameters, "encoder_embedding", widths.history, options.units),
        encoder_(make_blocks(parameters, options, false)),
        decoder_embedding_(parameters, "decoder_embedding", 1 + widths.context + widths.ahead, options.units),
        decoder_(make_blocks(parameters, options, true)),
        output_(parameters, "output", options.units, outputs, /*gain=*/0.1) {}

  [[nodiscard]] Tensor forward(const Pass& pass, const dataset::Batch& batch) const override {
    bool training = false;
    if constexpr (Pass::kCanTrain) {
      training = pass.training();
    }
    const std::int64_t leads =
        training ? batch.windows->leads : std::ranges::max(batch.pairs, {}, &dataset::IssueLead::lead).lead;
    const dataset::Batch all = batch.with_leads(leads);
    Tensor known = join(pass, {to_pairs(pass, all, context_tensor(pass, all)), ahead_tensor(pass, all)});
    known = known.defined() ? known.reshape({-1, leads, known.size(1)}) : known;
    const Tensor memory = encode(pass, history_tensor(pass, batch));
    const Tensor outputs = training ? decode_from_truth(pass, all, known, memory)
                                    : decode_step_by_step(pass, all, known, memory);
    std::vector<std::int64_t> wanted(batch.pairs.size());
    for (std::size_t pair = 0; pair < wanted.size(); ++pair) {
      wanted[pair] = batch.window_of[pair] * leads + batch.pairs[pair].lead - 1;
    }
    return take_rows(pass, outputs.reshape({-1, outputs.size(2)}), wanted);
  }

  [[nodiscard]] Tensor attention(const Pass& pass, const dataset::Batch& batch) const override {
    const Tensor x = embed(pass, encoder_embedding_, history_tensor(pass, batch), 0);
    return encoder_[0].self.attention.weights(pass, x, x);
  }

  /// [batch][row][input] to the memory, [batch][row][width].
  [[nodiscard]] Tensor encode(const Pass& pass, const Tensor& history) const {
    Tensor x = embed(pass, encoder_embedding_, history, 0);
    for (const Block& block : encoder_) {
      x = block.feed_forward(pass, block.self(pass, x, x, false));
    }
    return x;
  }

  /// The outputs of the next leads after `past`, which they are added to. `steps` is [batch][lead][1 +
  /// context + ahead]: the level before that lead, and what is known of it.
  [[nodiscard]] Tensor decode(const Pass& pass, const Tensor& steps, const Tensor& memory, Past& past) const {
    Tensor x = embed(pass, decoder_embedding_, steps, past.empty() ? 0 : past[0].size(1));
    past.resize(decoder_.size());
    for (std::size_t index = 0; index < decoder_.size(); ++index) {
      const Block& block = decoder_[index];
      past[index] = past[index].defined() ? concatenate(pass, Past{past[index], x}, 1) : x;
      x = block.feed_forward(pass,
                             (*block.cross)(pass, block.self(pass, x, past[index], true), memory, false));
    }
    return output_(pass, x);
  }

 private:
  /// A projection whose result is added to a sub-layer's input, and then a layer normalisation.
  struct AddAndNorm {
    AddAndNorm(Parameters<Pass>& parameters, const std::string& name, std::int64_t inputs, std::int64_t width)
        : projection(parameters, name + ".projection", inputs, width),
          gain(parameters.add(name + ".norm.gain", ParameterKind::kBias, {width}, {.value = 1})),
          shift(parameters.add(name + ".norm.shift", ParameterKind::kBias, {width}, {})) {}

    Tensor operator()(const Pass& pass, const Tensor& input, const Tensor& result) const {
      return layer_norm(pass, input + dropout(pass, projection(pass, result)), gain, shift);
    }

    Dense<Pass> projection;
    Tensor gain;
    Tensor shift;
  };

  struct AttentionLayer {
    AttentionLayer(Parameters<Pass>& parameters, const std::string& name, const NetworkOptions& options)
        : attention(parameters, name, options.units, options.heads),
          close(parameters, name, options.units, options.units) {}

    Tensor operator()(const Pass& pass, const Tensor& x, const Tensor& memory, bool causal) const {
      return close(pass, x, attention.attend(pass, x, memory, causal));
    }

    Attention<Pass> attention;
    AddAndNorm close;
  };

  struct FeedForward {
    FeedForward(Parameters<Pass>& parameters, const std::string& name, const NetworkOptions& options)
        : widen(parameters, name, options.units, options.dense),
          close(parameters, name, options.dense, options.units) {}

    Tensor operator()(const Pass& pass, const Tensor& x) const {
      return close(pass, x, widen(pass, x).relu_());
    }

    Dense<Pass> widen;
    AddAndNorm close;
  };

  struct Block {
    AttentionLayer self;
    std::optional<AttentionLayer> cross;  ///< Only in the decoder.
    FeedForward feed_forward;
  };

  static std::vector<Block> make_blocks(Parameters<Pass>& parameters, const NetworkOptions& options,
                                        bool decoder) {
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

  /// Embeds rows whose first has position `first`, and adds the sinusoidal encoding of section 3.5.
  static Tensor embed(const Pass& pass, const Dense<Pass>& embedding, const Tensor& rows,
                      std::int64_t first) {
    const std::int64_t width = embedding.bias.size(0);
    const auto write_codes = [&](float* out) {
      for (std::int64_t position = first; position < first + rows.size(1); ++position) {
        for (std::int64_t column = 0; column < width; ++column) {
          const double angle = position * std::pow(1e4, -static_cast<double>(column - column % 2) / width);
          *out++ = static_cast<float>(column % 2 == 0 ? std::sin(angle) : std::cos(angle));
        }
      }
    };
    return embedding(pass, rows) + filled(pass, {rows.size(1), width}, write_codes);
  }

  /// formula(pair) as [window][lead][1], for a batch whose windows all have the same leads.
  template <typename Formula>
  static Tensor by_lead(const Pass& pass, const dataset::Batch& all, const Formula& formula) {
    return pair_column(pass, all, formula).reshape({std::ssize(all.history), -1, 1});
  }

  [[nodiscard]] Tensor decode_from_truth(const Pass& pass, const dataset::Batch& all, const Tensor& known,
                                         const Tensor& memory) const {
    const Tensor shifted = by_lead(pass, all, [&](std::size_t pair) {
      return all.windows->intervals[all.pairs[pair].issue + all.pairs[pair].lead - 1].level;
    });
    Past past;
    return decode(pass, join(pass, {shifted, known}), memory, past);
  }

  [[nodiscard]] Tensor decode_step_by_step(const Pass& pass, const dataset::Batch& all, const Tensor& known,
                                           const Tensor& memory) const {
    // An output is a change from the start, and counts for nothing at night.
    const Tensor start = by_lead(pass, all, [&](std::size_t pair) {
      return (all.start(pair) - all.target(pair).floor) / all.target(pair).scale;
    });
    const Tensor open =
        by_lead(pass, all, [&](std::size_t pair) { return all.windows->open(all.pairs[pair]); });
    Tensor level = by_lead(pass, all, [&](std::size_t pair) {
                     return all.windows->intervals[all.pairs[pair].issue].level;
                   }).narrow(1, 0, 1);
    Past past;
    std::vector<Tensor> outputs;
    for (std::int64_t lead = 0; lead < start.size(1); ++lead) {
      outputs.push_back(decode(pass, join(pass, {level, known.defined() ? known.narrow(1, lead, 1) : known}),
                               memory, past));
      level = (start.narrow(1, lead, 1) + outputs.back().narrow(2, 0, 1)) * open.narrow(1, lead, 1);
    }
    return concatenate(pass, outputs, 1);
  }

  Dense<Pass> encoder_embedding_;
  std::vector<Block> encoder_;
  Dense<Pass> decoder_embedding_;
  std::vector<Block> decoder_;
  Dense<Pass> output_;
};

}  // namespace heliocast::model
