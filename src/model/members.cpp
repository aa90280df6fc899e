#include "heliocast/model/members.h"

#include <array>

#include <fmt/format.h>

#include "heliocast/core/error.h"
#include "heliocast/model/forecasters/forest.h"
#include "heliocast/model/forecasters/linear.h"

namespace heliocast::model {
namespace {

constexpr std::array<const char*, 3> kKindNames{"network", "trees", "linear"};

const char* kind_name(LearnerKind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

std::unique_ptr<Learner> load_learner(LearnerKind kind, const Arrays& arrays, const Model& model,
                                      const NetworkLoader& networks) {
  const dataset::WindowSet inputs(model.layout, model.config.features);
  switch (kind) {
    case LearnerKind::kTrees:
      return std::make_unique<Forest>(arrays, inputs);
    case LearnerKind::kLinear:
      return std::make_unique<Linear>(arrays, inputs);
    case LearnerKind::kNetwork:
      break;
  }
  return networks(arrays, network_design(model));
}

}  // namespace

std::size_t Model::parameters() const {
  std::size_t count = 0;
  for (const BlendPart& part : load_parts(*this)) {
    for (const auto& member : part.members) {
      count += member->parameters();
    }
  }
  return count;
}

io::ReadOptions Model::read_options() const {
  io::ReadOptions options = config.read_options();
  std::ranges::transform(layout.weather, std::back_inserter(options.weather_names),
                         &dataset::WeatherInputs::name);
  return options;
}

std::vector<Member> members_of(const Config& config) {
  std::vector<Member> members;
  for (int number = 1; number <= config.networks; ++number) {
    members.push_back({LearnerKind::kNetwork, fmt::format("network{}", number)});
  }
  if (config.with_trees || config.with_linear) {
    const LearnerKind kind = config.with_trees ? LearnerKind::kTrees : LearnerKind::kLinear;
    members.push_back({kind, kind_name(kind)});
  }
  return members;
}

NetworkDesign network_design(const Model& model) {
  return {model.config.network, {model.layout, model.config.leads}, model.config.levels};
}

std::vector<BlendPart> load_parts(const Model& model, const NetworkLoader& networks) {
  std::vector<BlendPart> parts;
  for (const auto& [kind, name] : members_of(model.config)) {
    if (const Arrays arrays = take_under(model.arrays, name); !arrays.empty()) {
      if (parts.empty() || parts.back().name != kind_name(kind)) {
        parts.push_back({kind_name(kind), {}});
      }
      parts.back().members.push_back(load_learner(kind, arrays, model, networks));
    }
  }
  return parts;
}

Blend load_blend(const Model& model, const NetworkLoader& networks) {
  std::vector<BlendPart> parts = load_parts(model, networks);
  if (parts.empty()) {
    throw InputError("it holds no learner");
  }
  return {std::move(parts),
          take_under(model.arrays, "blend"),
          {model.layout, model.config.features},
          model.config.levels};
}

}  // namespace heliocast::model
