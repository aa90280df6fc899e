#include "heliocast/workflow/features.h"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/ranges.h>

#include "heliocast/core/error.h"
#include "heliocast/features/catalogue.h"
#include "workflow/csv_lines.h"
#include "workflow/output_checks.h"

namespace heliocast::workflow {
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
std::vector<std::string> measured_names(const std::vector<data::Reading>& sites) {
  std::set<std::string> others;
  for (const data::Reading& site : sites) {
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

void write_site(Output& output, const features::Frame& frame, const std::vector<std::string>& measured,
                Period period) {
  std::vector<std::vector<float>> derived(kDerived.size());
  parallel_for(derived.size(), [&](std::size_t index) {
    derived[index] = features::compute(kDerived.at(index).name, frame);
  });
  std::vector<const Column*> columns(measured.size());
  std::ranges::transform(measured, columns.begin(),
                         [&](const std::string& name) { return frame.series.find(name); });
  const Grid& grid = frame.series.grid;
  const std::string site = csv_text(frame.series.site.name) + ',';
  const std::size_t first = grid.rows_before(period.from);
  write_lines(
      output, grid.rows_before(period.until) - first, 8192, [&](std::string& text, std::size_t index) {
        const std::size_t row = first + index;
        append_time(text += site, grid.time(row));
        append_time(text += ',', grid.time(row + 1));
        for (const Column* column : columns) {
          append_number(text += ',', column == nullptr ? kMissing : column->values[row], kMeasuredDecimals);
        }
        for (std::size_t feature = 0; feature < derived.size(); ++feature) {
          append_number(text += ',', derived[feature][row], kDerived[feature].decimals);
        }
        text += '\n';
      });
}

}  // namespace

void write_features(const FeaturesOptions& options) {
  const model::Config config = resolve_config(options.config, options.data);
  const std::vector<data::Source> sites = sources(options.data);
  check_output(options.output, OutputKind::kFeatures,
               input_paths(options.data, sites, {options.config.name}));
  output_format(options.output, {"csv"});
  Output output(options.output);
  std::vector<data::Reading> readings = read_sites(options.data, sites, config.read_options());
  const auto is_empty = [&](const data::Reading& site) {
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
  const features::FeatureOptions plain{.clear_sky = config.features.clear_sky,
                                       .known_columns = config.features.known_columns};
  for (data::Reading& reading : readings) {
    const physics::Turbidity turbidity = features::fit_turbidity(reading.series, options.data.period);
    write_site(output, {std::move(reading.series), turbidity, plain}, measured, options.data.period);
  }
  output.commit();
}

}  // namespace heliocast::workflow
