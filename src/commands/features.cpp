#include "heliocast/commands/features.h"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/ranges.h>

#include "heliocast/commands/output_checks.h"
#include "heliocast/core/error.h"
#include "heliocast/core/output.h"
#include "heliocast/core/parallel.h"
#include "heliocast/dataset/catalogue.h"

namespace heliocast::commands {
namespace {

struct Derived {
  std::string_view name;
  int decimals;
};

constexpr auto kDerived = std::to_array<Derived>({{"solar_zenith", 4},
                                                  {"clear_sky_ghi", 2},
                                                  {"clear_sky_index", 4},
                                                  {"clearness_index", 4},
                                                  {"volatility", 4},
                                                  {"day_sin", 4},
                                                  {"day_cos", 4},
                                                  {"year_sin", 4},
                                                  {"year_cos", 4}});
constexpr int kMeasuredDecimals = 4;

/// GHI, and then the other columns of any site that are not written as features.
std::vector<std::string> measured_names(const std::vector<io::Reading>& sites) {
  std::set<std::string> others;
  for (const io::Reading& site : sites) {
    for (const auto& [name, column] : site.series.columns) {
      if (name != quantity::kGhi && std::ranges::count(kDerived, name, &Derived::name) == 0) {
        others.insert(name);
      }
    }
  }
  std::vector<std::string> names{std::string(quantity::kGhi)};
  names.insert(names.end(), others.begin(), others.end());
  return names;
}

void write_site(Output& output, const dataset::Frame& frame, const std::vector<std::string>& measured,
                Period period) {
  std::vector<std::vector<float>> derived(kDerived.size());
  parallel_for(derived.size(),
               [&](std::size_t index) { derived[index] = dataset::compute(kDerived.at(index).name, frame); });
  std::vector<const Column*> columns(measured.size());
  std::ranges::transform(measured, columns.begin(),
                         [&](const std::string& name) { return frame.series.find(name); });
  const Grid& grid = frame.series.grid;
  const std::string site = csv_text(frame.series.site.name) + ',';
  const std::size_t first = grid.rows_before(period.from);
  const std::size_t end = grid.rows_before(period.until);
  constexpr std::size_t kBlockRows = 4096;
  parallel_in_order((end - first + kBlockRows - 1) / kBlockRows, [&](std::size_t block) {
    std::string text;
    for (std::size_t row = first + block * kBlockRows; row < std::min(first + (block + 1) * kBlockRows, end);
         ++row) {
      append_time(text += site, grid.time(row));
      append_time(text += ',', grid.time(row + 1));
      for (const Column* column : columns) {
        append_number(text += ',', column == nullptr ? kMissing : column->values[row], kMeasuredDecimals);
      }
      for (std::size_t feature = 0; feature < derived.size(); ++feature) {
        append_number(text += ',', derived[feature][row], kDerived[feature].decimals);
      }
      text += '\n';
    }
    return [&output, text = std::move(text)] { output.write(text); };
  });
}

}  // namespace

void write_features(const FeaturesOptions& options) {
  const model::Config config = model::resolve_config(options.config, options.data);
  std::vector<io::SiteFiles> sites = io::sources(options.data);
  check_output(options.output, OutputKind::kFeatures,
               io::input_paths(options.data, sites, {options.config.name}));
  output_format(options.output, {"csv"});
  Output output(options.output);
  std::ranges::for_each(sites, [](io::SiteFiles& site) { site.weather.clear(); });  // The table has no runs.
  std::vector<io::Reading> readings = io::read_sites(options.data, sites, config.read_options());
  const auto is_empty = [&](const io::Reading& site) {
    return site.series.grid.rows_before(options.data.period.from) ==
           site.series.grid.rows_before(options.data.period.until);
  };
  if (const Grid& grid = readings[0].series.grid; std::ranges::all_of(readings, is_empty)) {
    throw InputError("{}: has no rows between --from and --until; it runs from {} to {}",
                     readings[0].series.site.name, format_time(grid.start), format_time(grid.end()));
  }
  const std::vector<std::string> measured = measured_names(readings);
  std::string header = "site,period_start,period_end";
  for (const std::string& name : measured) {
    header += ',' + csv_text(name);
  }
  for (const Derived& feature : kDerived) {
    header += fmt::format(",{}", feature.name);
  }
  output.preface(header + '\n');
  // In their own units, and with no gap filled.
  const dataset::FeatureOptions plain{.clear_sky = config.features.clear_sky,
                                      .known_columns = config.features.known_columns};
  for (io::Reading& reading : readings) {
    const physics::Turbidity turbidity = dataset::fit_turbidity(reading.series, options.data.period);
    write_site(output, {std::move(reading.series), turbidity, plain}, measured, options.data.period);
  }
  output.commit();
}

}  // namespace heliocast::commands
