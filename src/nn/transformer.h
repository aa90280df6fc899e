#pragma once

#include <optional>
#include <vector>

#include "nn/architecture.h"
#include "nn/attention.h"

namespace heliocast::nn {

/// The encoder-decoder of Vaswani et al. (2017). In training it is given the true earlier targets, under a
/// causal mask. Otherwise it decodes one lead at a time from its own outputs.
class Transformer : public Layers {
 public:
  Transformer(Parameters& parameters, const NetworkOptions& options, Widths widths, std::int64_t outputs);

  [[nodiscard]] Tensor forward(const Pass& pass, const Batch& batch) const override;
  [[nodiscard]] Tensor attention(const Pass& pass, const Batch& batch) const override;

  /// Each decoder block's input rows so far, [batch][lead][width].
  using Past = std::vector<Tensor>;

  /// [batch][row][input] to the memory, [batch][row][width].
  [[nodiscard]] Tensor encode(const Pass& pass, const Tensor& history) const;
  /// The outputs of the next leads after `past`, which they are added to. `steps` is [batch][lead][1 +
  /// context + ahead]: the level before that lead, and what is known of it.
  [[nodiscard]] Tensor decode(const Pass& pass, const Tensor& steps, const Tensor& memory, Past& past) const;

 private:
  /// A projection whose result is added to a sub-layer's input, and then a layer normalisation.
  struct AddAndNorm {
    AddAndNorm(Parameters& parameters, const std::string& name, std::int64_t inputs, std::int64_t width);
    Tensor operator()(const Pass& pass, const Tensor& input, const Tensor& result) const;

    Dense projection;
    Tensor gain;
    Tensor shift;
  };

  struct AttentionLayer {
    AttentionLayer(Parameters& parameters, const std::string& name, const NetworkOptions& options);
    Tensor operator()(const Pass& pass, const Tensor& x, const Tensor& memory, bool causal) const;

    Attention attention;
    AddAndNorm close;
  };

  struct FeedForward {
    FeedForward(Parameters& parameters, const std::string& name, const NetworkOptions& options);
    Tensor operator()(const Pass& pass, const Tensor& x) const {
      return close(pass, x, widen(pass, x).relu());
    }

    Dense widen;
    AddAndNorm close;
  };

  struct Block {
    AttentionLayer self;
    std::optional<AttentionLayer> cross;  ///< Only in the decoder.
    FeedForward feed_forward;
  };

  static std::vector<Block> make_blocks(Parameters& parameters, const NetworkOptions& options, bool decoder);
  [[nodiscard]] Tensor decode_from_truth(const Pass& pass, const Batch& all, const Tensor& known,
                                         const Tensor& memory) const;
  [[nodiscard]] Tensor decode_step_by_step(const Pass& pass, const Batch& all, const Tensor& known,
                                           const Tensor& memory) const;

  Dense encoder_embedding_;
  std::vector<Block> encoder_;
  Dense decoder_embedding_;
  std::vector<Block> decoder_;
  Dense output_;
};

}  // namespace heliocast::nn
