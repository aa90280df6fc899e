#include "heliocast/training_commands/train.h"

#include <atomic>
#include <csignal>

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "heliocast/commands/output_checks.h"
#include "heliocast/core/error.h"
#include "heliocast/core/output.h"
#include "heliocast/core/progress.h"
#include "heliocast/model/forecasters/mixture.h"
#include "heliocast/train/checkpoints.h"

namespace heliocast::commands {
namespace {

namespace fs = std::filesystem;

std::atomic<int> caught_signal = 0;

/// The first Ctrl-C or SIGTERM asks training to stop. A second one ends the program.
void catch_interruptions() {
  struct sigaction action{};
  action.sa_handler = [](int number) { caught_signal = number; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

fs::path beside(fs::path model, std::string_view suffix) { return model += suffix; }

/// The arrays of an earlier model fit only the inputs, leads and layers that they were trained with.
void require_same_shape(const model::Config& config, const model::Model& start, const fs::path& path) {
  model::Config same = start.config;
  same.network.dropout = config.network.dropout;
  same.network.float32 = config.network.float32;
  if (config.step != same.step || config.levels != same.levels || config.features != same.features ||
      config.network != same.network) {
    throw InputError(
        "--init {}: step, leads, quantiles, physics, features and the network's shape must stay as in that "
        "model; leave those keys out, or train without --init",
        path.string());
  }
}

train::Supervision supervise(Progress& progress, train::Checkpoints* checkpoints) {
  train::Supervision supervision{
      .on_epoch =
          [&progress](const train::Epoch& epoch) {
            progress.advance(
                epoch.progress,
                fmt::format("{} epoch {}: RMSE {:.1f} in training, {:.1f} in validation", epoch.member,
                            epoch.number, epoch.training_rmse, epoch.validation_rmse));
            return true;
          },
      .on_part = [&progress](const std::string& status, double done) { progress.advance(done, status); },
      .interrupted = [] { return caught_signal != 0; }};
  if (checkpoints != nullptr) {
    supervision.save_state = std::bind_front(&train::Checkpoints::save, checkpoints);
    supervision.load_state = std::bind_front(&train::Checkpoints::load, checkpoints);
  }
  return supervision;
}

void log_result(const train::Trained& trained, const fs::path& path) {
  if (trained.model.pretrained != nullptr && !trained.model.has_learners()) {
    spdlog::info(
        "so few days would teach nothing that the built-in model, global, does not know, so it forecasts "
        "alone; train again with three weeks or more, old rows included");
    spdlog::info("wrote {}", path.string());
    return;
  }
  std::vector<std::string> inputs;
  inputs.reserve(trained.model.layout.history.size());
  for (const dataset::Input& input : trained.model.layout.history) {
    inputs.push_back(input.name);
  }
  for (const dataset::WeatherInputs& weather : trained.model.layout.weather) {
    inputs.push_back(fmt::format("the runs of '{}'", weather.name));
  }
  spdlog::info("inputs: {}", fmt::join(inputs, ", "));
  if (!trained.model.config.reference) {
    spdlog::info("{} parameters; validation RMSE {:.2f} W/m² (daytime, lead 1)", trained.model.parameters(),
                 trained.validation_rmse);
  }
  if (const auto mixture = trained.model.arrays.find(model::kMixtureWeights);
      mixture != trained.model.arrays.end()) {
    const std::span weights = std::span(mixture->second.values).first(mixture->second.shape[1]);
    spdlog::info(
        "what was learned here counts for {:.0f}% at the first lead and {:.0f}% at the last, and {} for the "
        "rest",
        100 * weights.front(), 100 * weights.back(),
        trained.model.pretrained != nullptr ? "the built-in model, global," : "CLIPER");
  }
  if (trained.step == 0) {
    spdlog::warn(
        "no row was new, and more training did not validate better, so the learners are those of --init");
  } else if (trained.step < 1) {
    spdlog::info(
        "the model moved {:.1f}% of the way from --init to what these rows alone suggest, as their evidence "
        "supports",
        100 * trained.step);
  }
  spdlog::info("wrote {}", path.string());
}

std::optional<train::Trained> train_until_stopped(const model::Config& config,
                                                  std::span<const io::Reading> sites,
                                                  train::TrainOptions options,
                                                  train::Checkpoints* checkpoints) {
  const bool fine_tunes = config.prior == model::Prior::kGlobal && options.start == nullptr;
  Progress progress("training", config.networks + (config.with_trees || config.with_linear ? 1 : 0) +
                                    (fine_tunes ? model::built_in_network()->config.networks : 0));
  options.supervision = supervise(progress, checkpoints);
  catch_interruptions();
  try {
    return train::train_model(config, sites, options);
  } catch (const train::NothingLearned&) {
    return std::nullopt;
  }
}

}  // namespace

int train(const TrainCommandOptions& options) {
  const std::optional<model::Model> start =
      options.init.empty() ? std::nullopt : std::optional(model::load_model(options.init));
  // A model that is only its prior has nothing to continue but its config, and `global` not even that.
  const bool continues = start && (start->pretrained == nullptr || start->has_learners());
  const train::TrainOptions training{
      .period = options.data.period, .device = options.device, .start = continues ? &*start : nullptr};
  model::ConfigOptions asked = options.config;
  if (start && start->is_global()) {
    asked.assignments.insert(asked.assignments.begin(), {"prior=global", "leads=48"});
  }
  const model::Config config =
      model::resolve_config(asked, options.data, start && !start->is_global() ? &*start : nullptr);
  if (continues) {
    require_same_shape(config, *start, options.init);
  }
  const std::vector<io::SiteFiles> sites =
      start ? model::sources_for(*start, options.data) : io::sources(options.data);
  const fs::path partial = beside(options.output, ".partial");
  const fs::path state = beside(options.output, ".resume");
  const std::vector<fs::path> inputs =
      io::input_paths(options.data, sites, {options.config.name, options.init});
  check_output(options.output, OutputKind::kModel, inputs);
  output_format(options.output, {"model"});
  check_output(state, OutputKind::kModel, inputs);
  Output output(options.output);
  const std::vector<io::Reading> readings =
      io::read_sites(options.data, sites, start ? start->read_options() : config.read_options());

  train::Checkpoints checkpoints(state, config, readings, training);
  const std::optional<train::Trained> trained =
      train_until_stopped(config, readings, training, output.is_file() ? &checkpoints : nullptr);
  if (caught_signal != 0) {
    const bool keeps = trained && output.is_file();
    if (keeps) {
      check_output(partial, OutputKind::kModel, inputs);
      write_output(partial, model::serialize(trained->model));
    }
    spdlog::warn(
        "interrupted; {}{}",
        keeps ? "the best weights so far are in " + partial.string() : "no weights were ready to keep",
        fs::exists(state) ? ". Run the same command to resume" : "");
    return caught_signal;
  }
  output.write(model::serialize(trained->model));
  output.commit();
  if (checkpoints.discard() && partial != options.init) {
    fs::remove(partial);
  }
  log_result(*trained, options.output);
  return 0;
}

}  // namespace heliocast::commands
