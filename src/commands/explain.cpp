#include "heliocast/commands/explain.h"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/output.h"
#include "heliocast/model/every_window.h"
#include "heliocast/model/forecasters/mixture.h"
#include "heliocast/model/importance.h"
#include "heliocast/model/members.h"
#include "heliocast/report/table.h"

namespace heliocast::commands {
namespace {

/// The same facts, for people and as JSON.
struct Explanation {
  std::string text;
  Json json;
};

std::vector<std::string> names(const std::vector<dataset::Input>& inputs) {
  std::vector<std::string> list(inputs.size());
  std::ranges::transform(inputs, list.begin(), &dataset::Input::name);
  return list;
}

void describe_inputs(Explanation& out, const model::Model& model) {
  const model::Config& config = model.config;
  const dataset::InputLayout& layout = model.layout;
  std::vector<std::string> sites(model.sites.size());
  std::ranges::transform(model.sites, sites.begin(),
                         [](const model::SiteProfile& profile) { return profile.site.name; });
  out.json = {{"sites", sites},
              {"config", parse_json(config.text, "config")},
              {"inputs",
               {{"history", names(layout.history)},
                {"ahead", names(layout.ahead)},
                {"context", names(layout.context)}}}};
  const auto line = [&](const std::string& title, const std::vector<std::string>& list) {
    out.text +=
        list.empty() ? "" : report::printable(fmt::format("{}: {}", title, fmt::join(list, ", "))) + '\n';
  };
  constexpr std::size_t kMostNames = 20;
  line(fmt::format("{} lead(s) of {}, trained at", config.leads, format_duration(config.step)),
       sites.empty()               ? std::vector<std::string>{"the sites of global"}
       : sites.size() > kMostNames ? std::vector{fmt::format("{} sites", sites.size())}
                                   : sites);
  line(fmt::format("Window of {} rows x {} inputs", config.features.window, layout.history.size()),
       names(layout.history));
  line("For the target interval", names(layout.ahead));
  line("At the issue time", names(layout.context));
  out.json["inputs"]["weather"] = Json::object();
  for (const dataset::WeatherInputs& inputs : layout.weather) {
    std::vector<std::string> variables = names(inputs.variables);
    variables.insert(variables.begin(), inputs.has_ghi ? 1 : 0, std::string(quantity::kGhi));
    out.json["inputs"]["weather"][inputs.name] = variables;
    line(fmt::format("From the runs of '{}'", inputs.name), variables);
  }
}

void describe_layers(Explanation& out, const model::Model& model, const model::Blend* blend) {
  report::Table table{"Layers", {{"Layer", false}, {"Shapes", false}, {"Parameters"}}, {}};
  Json& layers = out.json["layers"] = Json::array();
  if (const model::Network* network = blend == nullptr ? nullptr : model::first_network(*blend)) {
    for (const model::LayerSummary& layer : network->layers()) {
      table.rows.push_back({layer.name, layer.shapes, fmt::to_string(layer.parameters)});
      layers.push_back({{"name", layer.name}, {"shapes", layer.shapes}, {"parameters", layer.parameters}});
    }
  }

  if (blend != nullptr && blend->parts().size() > 1) {
    for (const model::BlendPart& part : blend->parts()) {
      table.rows.push_back({part.name, fmt::format("x {}", part.members.size()),
                            fmt::to_string(part.members.size() * part.members[0]->parameters())});
    }
    out.json["network_weights"] = blend->weights();
    out.text += fmt::format("The networks' share of the blend at leads 1, 2, 3-4, 5-8, ...: {:.2f}\n",
                            fmt::join(blend->weights(), ", "));
  }
  if (const auto mixture = model.arrays.find(model::kMixtureWeights); mixture != model.arrays.end()) {
    const std::span weights = std::span(mixture->second.values).first(mixture->second.shape[1]);
    const char* prior = model.pretrained != nullptr ? "global" : "CLIPER";
    out.json["learners_weights"] = std::vector(weights.begin(), weights.end());
    out.text += fmt::format("These learners' share beside {} at leads 1, 2, 3-4, 5-8, ...: {:.2f}\n", prior,
                            fmt::join(weights, ", "));
  }
  const std::size_t parameters = model.parameters();
  out.json["parameters"] = parameters;
  table.rows.push_back({"total", "", fmt::to_string(parameters)});
  out.text += '\n' + report::to_terminal(table);
}

void describe_importance(Explanation& out, const model::Importance& importance) {
  if (importance.windows == 0) {
    out.text += "\nNo daytime row can be scored, so there is no permutation importance.\n";
    return;
  }
  report::Table features{
      fmt::format("Rise in daytime RMSE at lead 1 when an input is shuffled (from {:.1f} W/m², {} windows)",
                  importance.rmse, importance.windows),
      {{"Feature", false}, {"W/m²"}},
      {}};
  Json& json = out.json["importance"] = {
      {"windows", importance.windows}, {"rmse", importance.rmse}, {"by_lag", importance.by_lag}};
  for (const auto& [feature, rise] : importance.by_feature) {
    features.rows.push_back({feature, report::fixed(rise, 2)});
    json["by_feature"][feature] = rise;
  }
  report::Table lags{"And when one row of the window is (lag 0 is the last)", {{"Lag"}, {"W/m²"}}, {}};
  for (std::size_t lag = 0; lag < importance.by_lag.size(); ++lag) {
    lags.rows.push_back({fmt::to_string(lag), report::fixed(importance.by_lag[lag], 2)});
  }
  out.text += '\n' + report::to_terminal(features) + '\n' + report::to_terminal(lags);
}

void describe_attention(Explanation& out, std::span<const float> map, std::size_t size) {
  constexpr std::array<std::string_view, 5> kShades{"  ", "░░", "▒▒", "▓▓", "██"};
  const float most = std::ranges::max(map);
  double distance = 0;  // The rows' mean total variation distance from the uniform distribution.
  out.text += fmt::format(
      "\nAttention: each line is a query and each column a row of the window, oldest first; ██ is {:.3f}\n",
      most);
  for (std::size_t query = 0; query < size; ++query) {
    const std::span weights = map.subspan(query * size, size);
    out.json["attention"]["map"].push_back(std::vector(weights.begin(), weights.end()));
    out.text += fmt::format("{:>4} ", size - 1 - query);
    for (const float weight : weights) {
      distance += std::abs(weight - 1.0 / size) / (2.0 * size);
      out.text += kShades.at(std::lround(weight / most * (kShades.size() - 1)));
    }
    out.text += '\n';
  }
  out.json["attention"]["distance_from_uniform"] = distance;
  out.text += fmt::format(
      "Distance from uniform: {:.3f} (total variation; 0 is a plain mean, and 1 is all weight on one row)\n",
      distance);
}

void describe_behaviour(Explanation& out, const ExplainOptions& options, const model::Model& given,
                        const model::Model& model, const model::Blend& blend) {
  const std::vector<io::SiteFiles> sites = model::sources_for(given, options.data);
  if (sites.size() > 1) {
    throw InputError("{}: explain takes one site; name its files", options.data.site_list.string());
  }
  const TimeSeries series = io::read_sites(options.data, sites, given.read_options())[0].series;
  const Period period = options.data.period;
  describe_importance(out,
                      model::permutation_importance(
                          blend, model::EveryWindow(model::Predictor(model), series, period).first_leads()));
  const Period attended = options.issue ? Period{*options.issue, *options.issue + model.config.step} : period;
  const std::vector<float> map = model::attention_map(model, series, attended);
  if (!map.empty()) {
    describe_attention(out, map, model.config.features.window);
  } else if (options.issue) {
    throw InputError(
        "--issue {}: there is no attention map, because the model has no attention or no usable window ends "
        "then",
        format_time(*options.issue));
  }
}

}  // namespace

void explain(const ExplainOptions& options) {
  const model::Model given = model::load_model(options.model);
  // A model with no learners of its own is its pretrained network.
  const model::Model& model =
      given.pretrained != nullptr && !given.has_learners() ? *given.pretrained : given;
  const auto blend = model.config.reference ? std::nullopt : std::optional(model::load_blend(model));
  Explanation out;
  if (&model != &given && !given.is_global()) {
    out.text = fmt::format(
        "It has no learners of its own, and gives the first {} leads of the built-in model, global:\n",
        given.config.leads);
  }
  describe_inputs(out, model);
  describe_layers(out, model, blend ? &*blend : nullptr);
  if (blend && (!options.data.files.empty() || !options.data.site_list.empty() || options.issue)) {
    describe_behaviour(out, options, given, model, *blend);
  }
  write_output("-", options.json ? json_text(out.json) : out.text);
}

}  // namespace heliocast::commands
