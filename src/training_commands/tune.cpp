#include "heliocast/training_commands/tune.h"

#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/output.h"
#include "heliocast/core/progress.h"
#include "heliocast/study/tuning.h"

namespace heliocast::commands {

void tune(const study::TuneOptions& options) {
  const std::string source = options.config.name.empty() ? "default" : options.config.name;
  const study::Recipe recipe = study::make_recipe(
      model::apply_options(model::read_config(source), options.config, options.data), source);
  if (recipe.space.empty()) {
    throw InputError("{}: this model has nothing to tune; choose another, or list ranges under 'search'",
                     source);
  }
  const std::vector<io::SiteFiles> sites = io::sources(options.data);
  const study::TrainingData data(io::read_sites(options.data, sites, recipe.config.read_options()),
                                 options.data.period);
  const study::StudyFolder folder(options.folder,
                                  {"tune-" + std::filesystem::path(source).stem().string(), source,
                                   io::input_paths(options.data, sites), data.hash()},
                                  options.device);
  refuse_overwrite(folder.path() / "config.json", std::vector<std::filesystem::path>{source});
  folder.write_manifest(std::vector<study::ArmPlan>{{source, recipe}});
  study::Tuning tuning(recipe, data.limited_to(recipe.training_days), folder, options.trials, options.device);
  {
    Progress progress("Tuning", static_cast<double>(tuning.remaining()));
    tuning.finish([&](const std::string& line) { progress.advance(1, line); });
  }
  study::publish_tuning(tuning, recipe, folder);
}

}  // namespace heliocast::commands
