#include <chrono>
#include <cmath>
#include <numbers>

#include <ATen/Context.h>
#include <ATen/TensorOperators.h>
#include <spdlog/spdlog.h>

#include "train/learners.h"
#include "train/torch/adam.h"
#include "train/torch/torch_network.h"

namespace heliocast::train {
namespace {

using dataset::IssueLead;
using dataset::Role;
using model::Arrays;

constexpr std::size_t kLeadsPerWindow = 24;  // More leads than this are sampled.
constexpr double kWarmUp = 0.15;             // The share of a cycle in which the learning rate rises.
// `training.weight_decay` is stated for an epoch of kTypicalSteps steps. A shorter epoch decays more in each
// step, so that the decay in an epoch stays the same. Under kFewSteps it stops growing, or it would wipe out
// the weights.
constexpr double kTypicalSteps = 250;
constexpr double kFewSteps = 25;
constexpr std::chrono::seconds kSaveEvery{3};

/// Trains one network. Each epoch's random numbers come from the seed and its number, so training can resume
/// exactly.
class Trainer {
 public:
  Trainer(const dataset::WindowSet& windows, const model::NetworkDesign& design,
          const model::TrainingOptions& options, const LearnerJob& job)
      : windows_(windows),
        options_(options),
        job_(job),
        network_(job.start, design, job.device, job.seed),
        adam_(network_.arrays(), options.l2),
        levels_(filled(network_.pass(), {std::ssize(design.levels)},
                       [&](float* out) { std::ranges::copy(design.levels, out); })) {
    std::mt19937_64 random(1);
    validation_ = dataset::examples(windows, windows.issues, Role::kValidation, kLeadsPerWindow, random);
    double squares = 0;
    double count = 0;
    for (const dataset::Interval& interval : windows.intervals) {
      if (interval.role == Role::kTraining && interval.ceiling > 0) {
        squares += interval.scale * interval.scale;
        ++count;
      }
    }
    typical_scale_ = static_cast<float>(std::sqrt(squares / count));
  }

  TrainedNetwork run() {
    const kernels::FlushDenormals flush;
    resume();
    auto saved = std::chrono::steady_clock::now();
    for (bool going = true; going && !finished();) {
      const double training_rmse = train_epoch();
      if (job_.supervision.stopping()) {
        break;
      }
      going = job_.supervision.report(record(training_rmse));
      if (const auto now = std::chrono::steady_clock::now(); now - saved > kSaveEvery || finished()) {
        save();
        saved = now;
      }
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] int epochs_done() const { return static_cast<int>(result_.curve.size()); }
  [[nodiscard]] bool finished() const {
    return epochs_done() >= std::min(options_.epochs, best_epoch_ + options_.patience);
  }
  [[nodiscard]] float lead_weight(IssueLead pair) const {
    return pair.lead == 1 ? options_.first_lead_weight : 1;
  }

  /// `done` is the fraction of the whole training that is complete.
  [[nodiscard]] double learning_rate(double done) const {
    if (options_.schedule == model::RateSchedule::kConstant) {
      return options_.learning_rate;
    }
    const double fall = (done - kWarmUp) / (1 - kWarmUp);
    return options_.learning_rate * (done < kWarmUp ? std::lerp(0.04, 1.0, done / kWarmUp)
                                                    : (1 + std::cos(std::numbers::pi * fall)) / 2);
  }

  [[nodiscard]] TorchPass training_pass(std::mt19937_64& random) const {
    TorchPass pass = network_.pass();
    pass.random = &random;
    if (!pass.device.is_cpu()) {
      pass.device_random = at::globalContext().defaultGenerator(pass.device).clone();
      pass.device_random->set_current_seed(random());
    }
    return pass;
  }

  /// Returns the training error, in W/m².
  double train_epoch() {
    const auto parts = static_cast<std::size_t>(options_.epochs_a_pass);
    const std::size_t part = epochs_done() % parts;
    std::seed_seq seeds{job_.seed, job_.seed >> 32, static_cast<std::uint64_t>(epochs_done() / parts)};
    std::mt19937_64 random(seeds);
    std::vector<std::size_t> all = windows_.issues;
    std::ranges::shuffle(all, random);
    const std::span order(all.data() + all.size() * part / parts,
                          all.data() + all.size() * (part + 1) / parts);
    random.discard(part);
    const std::vector<IssueLead> pairs =
        dataset::examples(windows_, order, Role::kTraining, kLeadsPerWindow, random);
    const auto batches = dataset::batches_of(pairs, options_.batch);
    if (spdlog::should_log(spdlog::level::debug)) {
      spdlog::debug("{} epoch {}: training on {} windows", job_.member, epochs_done() + 1,
                    dataset::batches_of(pairs, 1).size());
    }
    const TorchPass pass = training_pass(random);
    const Tensor squares = levels_.new_zeros({1});
    for (std::size_t index = 0; index < batches.size() && !job_.supervision.stopping(); ++index) {
      const double done = (epochs_done() + static_cast<double>(index) / batches.size()) / options_.epochs;
      const dataset::Batch batch(windows_, batches[index], job_.sensor_dropout, &random);
      const Tensor outputs = network_.forward(pass, batch);
      const double rate = learning_rate(done);
      const double decay =
          rate * options_.weight_decay * kTypicalSteps / std::max<double>(batches.size(), kFewSteps);
      adam_.step(outputs, loss_gradient(outputs.detach(), batch, squares), rate, std::min(decay, 0.5));
    }
    return typical_scale_ * std::sqrt(squares.item<double>() / std::max<double>(batches.size(), 1));
  }

  /// The gradient of half the mean squared error and of the pinball loss, both in W/m² over the typical
  /// scale. Adds the mean squared error to `squares`.
  [[nodiscard]] Tensor loss_gradient(const Tensor& outputs, const dataset::Batch& batch,
                                     const Tensor& squares) const {
    float total = 0;
    for (const IssueLead pair : batch.pairs) {
      total += lead_weight(pair);
    }
    const auto column = [&](const auto& formula) {
      return model::pair_column(network_.pass(), batch,
                                [&](std::size_t pair) { return formula(batch.pairs[pair]); });
    };
    const auto size = [&](IssueLead pair) { return windows_.target(pair).scale / typical_scale_; };
    const Tensor error = outputs.narrow(1, 0, 1) -
                         model::pair_column(network_.pass(), batch,
                                            [&](std::size_t pair) { return batch.wanted_output(pair); });
    Tensor gradient = column([&](IssueLead pair) {
                        return lead_weight(pair) / total * size(pair) * size(pair);
                      }).mul_(error);
    squares.add_((gradient * error).sum(0));
    if (levels_.numel() == 0) {
      return gradient;
    }
    const Tensor above = (outputs.slice(1, 1) + error).gt_(0);
    const float share = options_.quantile_weight * 3 / static_cast<float>(levels_.numel());
    return model::join(network_.pass(), {gradient, above.sub_(levels_).mul_(column([&](IssueLead pair) {
                                           return share * lead_weight(pair) / total * size(pair);
                                         }))});
  }

  [[nodiscard]] float validate() const {
    const std::vector<float> outputs = model::predict_all(network_, windows_, validation_);
    double squares = 0;
    double total = 0;
    for (std::size_t index = 0; index < validation_.size(); ++index) {
      const IssueLead pair = validation_[index];
      const double error =
          (outputs[index * network_.outputs()] - windows_.wanted_output(pair)) * windows_.target(pair).scale;
      squares += lead_weight(pair) * error * error;
      total += lead_weight(pair);
    }
    return static_cast<float>(std::sqrt(squares / total));
  }

  /// Validates the epoch that just ended, and keeps its weights if they are the best.
  Epoch record(double training_rmse) {
    const float error = validate();
    if (!std::isfinite(training_rmse + error)) {
      throw std::runtime_error(
          fmt::format("{}: the loss is not finite in epoch {}; lower training.learning_rate", job_.member,
                      epochs_done() + 1));
    }
    add_epoch(static_cast<float>(training_rmse), error);
    if (best_epoch_ == epochs_done()) {
      result_.arrays = network_.save();
    }
    Epoch& epoch = result_.curve.back();
    epoch.progress =
        static_cast<double>(finished() ? options_.epochs - epoch.number + 1 : 1) / options_.epochs;
    return epoch;
  }

  void add_epoch(float training_rmse, float validation_rmse) {
    result_.curve.push_back({job_.member, epochs_done() + 1, training_rmse, validation_rmse});
    if (validation_rmse < least_) {
      least_ = validation_rmse;
      best_epoch_ = epochs_done();
    }
  }

  void save() {
    if (!job_.supervision.save_state) {
      return;
    }
    Arrays state{{"curve", {{epochs_done(), 2}, {}}}};
    for (const Epoch& epoch : result_.curve) {
      std::vector<float>& curve = state["curve"].values;
      curve.insert(curve.end(),
                   {static_cast<float>(epoch.training_rmse), static_cast<float>(epoch.validation_rmse)});
    }
    model::put_under(state, "latest", network_.save());
    model::put_under(state, "best", result_.arrays);
    model::put_under(state, "adam", adam_.save());
    job_.supervision.save_state(job_.member, state);
  }

  void resume() {
    if (!job_.start.empty()) {  // The earlier weights stay, unless an epoch does better.
      least_ = validate();
      result_.arrays = job_.start;
    }
    const Arrays state = job_.supervision.load_state ? job_.supervision.load_state(job_.member) : Arrays();
    if (state.empty()) {
      return;
    }
    const std::vector<float> curve = model::expect(state, "curve", {model::kAnySize, 2}).values;
    for (std::size_t index = 0; index < curve.size(); index += 2) {
      add_epoch(curve[index], curve[index + 1]);
    }
    network_.restore(model::take_under(state, "latest"));
    adam_.restore(model::take_under(state, "adam"));
    result_.arrays = model::take_under(state, "best");
    if (job_.supervision.on_part) {
      job_.supervision.on_part(fmt::format("{}: resumed after epoch {}", job_.member, epochs_done()),
                               finished() ? 1.0 : static_cast<double>(epochs_done()) / options_.epochs);
    }
  }

  const dataset::WindowSet& windows_;
  const model::TrainingOptions& options_;
  const LearnerJob& job_;
  TorchNetwork network_;

  Adam adam_;
  Tensor levels_;
  std::vector<IssueLead> validation_;
  float typical_scale_;  ///< The root mean square of the training targets' scales.
  TrainedNetwork result_;
  float least_ = INFINITY;
  int best_epoch_ = 0;
};

}  // namespace

TrainedNetwork train_network(const dataset::WindowSet& windows, const model::NetworkDesign& design,
                             const model::TrainingOptions& options, const LearnerJob& job) {
  try {
    return Trainer(windows, design, options, job).run();
  } catch (const c10::Error& error) {
    // LibTorch's what() ends in a stack trace, which the user should not see.
    throw std::runtime_error(
        fmt::format("{}: LibTorch failed: {}. If memory ran out, lower training.batch or network.units",
                    job.member, error.what_without_backtrace()));
  }
}

}  // namespace heliocast::train
