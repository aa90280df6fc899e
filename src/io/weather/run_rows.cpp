#include "io/weather/run_rows.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "heliocast/core/error.h"
#include "io/limits.h"
#include "io/table/rows.h"

namespace heliocast::io {

std::string RunRows::where(const Key& key) const {
  return fmt::format("{}: line {}", files[key.file], key.line);
}

const RunRows::Variable* RunRows::find(std::string_view variable) const {
  const auto found = std::ranges::find(variables, variable, &Variable::name);
  return found == variables.end() ? nullptr : &*found;
}

void RunRows::append(RunRows other) {
  if ((label && other.label && label != other.label) || has_issues != other.has_issues) {
    throw InputError("{} and {} differ in {}; give the runs of one weather model in one form", files[0],
                     other.files[0],
                     has_issues != other.has_issues ? "whether they have issue times" : "what a stamp marks");
  }
  if (keys.size() + other.keys.size() > kMaxLines) {
    throw InputError("{}: takes the runs past the limit of {} rows; give a shorter period", other.files[0],
                     kMaxLines);
  }
  label = label ? label : other.label;
  period = period == other.period ? period : std::nullopt;
  for (Variable& added : other.variables) {
    auto known = std::ranges::find(variables, added.name, &Variable::name);
    if (known == variables.end()) {
      added.values.insert(added.values.begin(), keys.size(), kMissing);
      variables.push_back(std::move(added));
    } else if (known->is_energy != added.is_energy) {
      throw InputError("{} and {}: one gives {} as an energy and the other as a mean; give it in one unit",
                       files[0], other.files[0], added.name);
    } else {
      known->values.insert(known->values.end(), added.values.begin(), added.values.end());
    }
  }
  for (Key key : other.keys) {
    key.file += files.size();
    keys.push_back(key);
  }
  for (Variable& variable : variables) {
    variable.values.resize(keys.size(), kMissing);
  }
  std::ranges::move(other.files, std::back_inserter(files));
}

void RunRows::select(std::span<const std::uint32_t> indices) {
  keys = gather(keys, indices);
  for (Variable& variable : variables) {
    variable.values = gather(variable.values, indices);
  }
}

void RunRows::order() {
  const auto place = [](const Key& key) { return std::tie(key.issue, key.member, key.valid); };
  if (std::ranges::adjacent_find(keys, std::greater_equal{}, place) == keys.end()) {
    return;
  }
  std::vector<std::uint32_t> indices(keys.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::stable_sort(indices, {}, [&](std::uint32_t row) { return place(keys[row]); });
  std::vector<std::uint32_t> kept{indices[0]};
  for (const std::uint32_t row : std::span(indices).subspan(1)) {
    if (place(keys[row]) != place(keys[kept.back()])) {
      kept.push_back(row);
      continue;
    }
    keys[kept.back()].available = std::max(keys[kept.back()].available, keys[row].available);
    for (Variable& variable : variables) {
      float& value = variable.values[kept.back()];
      if (const float repeat = variable.values[row]; std::isnan(value)) {
        value = repeat;
      } else if (!std::isnan(repeat) && repeat != value) {
        throw InputError(
            "{} and {} give different values of {} for {} in one run; if they are of different models, "
            "members or sites, say so with --weather NAME=FILE or with a column model, member or site",
            where(keys[kept.back()]), where(keys[row]), variable.name, format_time(keys[row].valid));
      }
    }
  }
  select(kept);
}

}  // namespace heliocast::io
