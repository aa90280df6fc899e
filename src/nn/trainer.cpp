#include <chrono>
#include <cmath>
#include <numbers>

#include <ATen/Context.h>
#include <ATen/TensorOperators.h>
#include <spdlog/spdlog.h>

#include "nn/adam.h"
#include "nn/torch_network.h"

namespace heliocast::nn {
namespace {

using features::Pair;
using features::Role;
using forecast::Arrays;

constexpr std::size_t kLeadsPerWindow = 24;  // More leads than this are sampled.
constexpr double kWarmUp = 0.15;             // The share of a cycle in which the learning rate rises.
constexpr float kQuantileWeight = 0.02F;     // Of the pinball loss, beside half the squared error.
// Weight decay is as stated for an epoch of the first many steps. Less data gets more of it, down to the
// second many.
constexpr double kTypicalSteps = 250;
constexpr double kFewSteps = 25;
constexpr std::chrono::seconds kSaveEvery{3};

/// Trains one network. Each epoch's random numbers come from the seed and its number, so training can resume
/// exactly.
class Trainer {
 public:
  Trainer(const features::WindowSet& windows, const Design& design, const TrainingOptions& options,
          const forecast::Lesson& lesson)
      : windows_(windows),
        options_(options),
        lesson_(lesson),
        network_(lesson.start, windows, design, lesson.seed),
        data_(windows, network_.device()),
        adam_(network_.arrays(), options.l2),
        levels_(upload(std::vector<float>(design.levels.begin(), design.levels.end()), network_.device())) {
    std::mt19937_64 random(1);
    validation_ = forecast::examples(windows, windows.issues, Role::kValidation, kLeadsPerWindow, random);
    double squares = 0;
    double count = 0;
    for (const features::Interval& interval : windows.intervals) {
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
      if (lesson_.supervision.stopping()) {
        break;
      }
      going = lesson_.supervision.report(record(training_rmse));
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
  [[nodiscard]] float lead_weight(Pair pair) const { return pair.lead == 1 ? options_.first_lead_weight : 1; }

  /// `done` is the share of all training.
  [[nodiscard]] double learning_rate(double done) const {
    if (options_.schedule == Schedule::kConstant) {
      return options_.learning_rate;
    }
    const double fall = (done - kWarmUp) / (1 - kWarmUp);
    return options_.learning_rate * (done < kWarmUp ? std::lerp(0.04, 1.0, done / kWarmUp)
                                                    : (1 + std::cos(std::numbers::pi * fall)) / 2);
  }

  [[nodiscard]] Pass training_pass(std::mt19937_64& random) const {
    Pass pass = network_.pass();
    pass.random = &random;
    if (!data_.device.is_cpu()) {
      pass.device_random = at::globalContext().defaultGenerator(data_.device).clone();
      pass.device_random->set_current_seed(random());
    }
    return pass;
  }

  /// Returns the training error, in W/m².
  double train_epoch() {
    std::seed_seq seeds{lesson_.seed, lesson_.seed >> 32, static_cast<std::uint64_t>(epochs_done())};
    std::mt19937_64 random(seeds);
    std::vector<std::size_t> order = windows_.issues;
    std::ranges::shuffle(order, random);
    const std::vector<Pair> pairs =
        forecast::examples(windows_, order, Role::kTraining, kLeadsPerWindow, random);
    const auto batches = batches_of(pairs, options_.batch);
    if (spdlog::should_log(spdlog::level::debug)) {
      spdlog::debug("{} epoch {}: training on {} windows", lesson_.member, epochs_done() + 1,
                    batches_of(pairs, 1).size());
    }
    const Pass pass = training_pass(random);
    const Tensor squares = levels_.new_zeros({1});
    for (std::size_t index = 0; index < batches.size() && !lesson_.supervision.stopping(); ++index) {
      const double done = (epochs_done() + static_cast<double>(index) / batches.size()) / options_.epochs;
      const Batch batch(data_, batches[index], lesson_.sensor_dropout, &random);
      const Tensor outputs = network_.forward(pass, batch);
      const double rate = learning_rate(done);
      const double decay =
          rate * options_.weight_decay * kTypicalSteps / std::max<double>(batches.size(), kFewSteps);
      adam_.step(outputs, loss_gradient(outputs.detach(), batch, squares), rate, std::min(decay, 0.5));
    }
    return typical_scale_ * std::sqrt(squares.item<double>() / batches.size());
  }

  /// The gradient of half the mean squared error and of the pinball loss, both in W/m² over the typical
  /// scale. Adds the mean squared error to `squares`.
  [[nodiscard]] Tensor loss_gradient(const Tensor& outputs, const Batch& batch, const Tensor& squares) const {
    float total = 0;
    for (const Pair pair : batch.pairs()) {
      total += lead_weight(pair);
    }
    const auto column = [&](const auto& formula) {
      return batch.by_pair([&](Pair pair, std::int64_t) { return formula(pair); }).unsqueeze(1);
    };
    const auto size = [&](Pair pair) { return windows_.target(pair).scale / typical_scale_; };
    const Tensor error =
        outputs.narrow(1, 0, 1) - column([&](Pair pair) { return windows_.wanted_output(pair); });
    Tensor gradient =
        column([&](Pair pair) { return lead_weight(pair) / total * size(pair) * size(pair); }).mul_(error);
    squares.add_((gradient * error).sum(0));
    if (levels_.numel() == 0) {
      return gradient;
    }
    const Tensor above = (outputs.slice(1, 1) + error).gt_(0);
    const float share = kQuantileWeight * 3 / static_cast<float>(levels_.numel());
    return join({gradient, above.sub_(levels_).mul_(column(
                               [&](Pair pair) { return share * lead_weight(pair) / total * size(pair); }))});
  }

  [[nodiscard]] float validate() const {
    const std::vector<float> outputs = network_.predict(data_, validation_);
    double squares = 0;
    double total = 0;
    for (std::size_t index = 0; index < validation_.size(); ++index) {
      const Pair pair = validation_[index];
      const double error =
          (outputs[index * network_.outputs()] - windows_.wanted_output(pair)) * windows_.target(pair).scale;
      squares += lead_weight(pair) * error * error;
      total += lead_weight(pair);
    }
    return static_cast<float>(std::sqrt(squares / total));
  }

  /// Validates the epoch that just ended, and keeps its weights if they are the best.
  forecast::Epoch record(double training_rmse) {
    const float error = validate();
    if (!std::isfinite(training_rmse + error)) {
      throw std::runtime_error(
          fmt::format("{}: the loss is not finite in epoch {}; lower training.learning_rate", lesson_.member,
                      epochs_done() + 1));
    }
    add_epoch(static_cast<float>(training_rmse), error);
    if (best_epoch_ == epochs_done()) {
      result_.arrays = network_.arrays().save();
    }
    forecast::Epoch& epoch = result_.curve.back();
    epoch.progress =
        static_cast<double>(finished() ? options_.epochs - epoch.number + 1 : 1) / options_.epochs;
    return epoch;
  }

  void add_epoch(float training_rmse, float validation_rmse) {
    result_.curve.push_back({lesson_.member, epochs_done() + 1, training_rmse, validation_rmse});
    if (validation_rmse < least_) {
      least_ = validation_rmse;
      best_epoch_ = epochs_done();
    }
  }

  void save() {
    if (!lesson_.supervision.save_state) {
      return;
    }
    Arrays state{{"curve", {{epochs_done(), 2}, {}}}};
    for (const forecast::Epoch& epoch : result_.curve) {
      std::vector<float>& curve = state["curve"].values;
      curve.insert(curve.end(),
                   {static_cast<float>(epoch.training_rmse), static_cast<float>(epoch.validation_rmse)});
    }
    forecast::put_under(state, "latest", network_.arrays().save());
    forecast::put_under(state, "best", result_.arrays);
    forecast::put_under(state, "adam", adam_.save());
    lesson_.supervision.save_state(lesson_.member, state);
  }

  void resume() {
    if (!lesson_.start.empty()) {  // The earlier weights stay, unless an epoch does better.
      least_ = validate();
      result_.arrays = lesson_.start;
    }
    const Arrays state =
        lesson_.supervision.load_state ? lesson_.supervision.load_state(lesson_.member) : Arrays();
    if (state.empty()) {
      return;
    }
    const std::vector<float> curve = forecast::expect(state, "curve", {forecast::kAnySize, 2}).values;
    for (std::size_t index = 0; index < curve.size(); index += 2) {
      add_epoch(curve[index], curve[index + 1]);
    }
    network_.arrays().restore(forecast::take_under(state, "latest"));
    adam_.restore(forecast::take_under(state, "adam"));
    result_.arrays = forecast::take_under(state, "best");
    if (lesson_.supervision.on_part) {
      lesson_.supervision.on_part(fmt::format("{}: resumed after epoch {}", lesson_.member, epochs_done()),
                                  finished() ? 1.0 : static_cast<double>(epochs_done()) / options_.epochs);
    }
  }

  const features::WindowSet& windows_;
  const TrainingOptions& options_;
  const forecast::Lesson& lesson_;
  TorchNetwork network_;
  Resident data_;
  Adam adam_;
  Tensor levels_;
  std::vector<Pair> validation_;
  float typical_scale_;  ///< The root mean square of the training targets' scales.
  TrainedNetwork result_;
  float least_ = INFINITY;
  int best_epoch_ = 0;
};

}  // namespace

TrainedNetwork train_network(const features::WindowSet& windows, const Design& design,
                             const TrainingOptions& options, const forecast::Lesson& lesson) {
  return Trainer(windows, design, options, lesson).run();
}

}  // namespace heliocast::nn
