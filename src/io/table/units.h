#pragma once

#include <string_view>

#include "heliocast/core/quantity.h"
#include "io/table/names.h"

namespace heliocast::io {

struct Unit {
  std::string_view name;
  std::string_view keys;  ///< Its spellings, as key_of() gives them.
  Dimension dimension;
  /// The factor that converts to the series' unit. NaN for a sensor's raw signal.
  double scale = 1;
  double shift = 0;
  bool per_row = false;  ///< An energy over the row's interval: `scale` gives J/m².
};

/// Takes a unit of `dimension` out of a header's words, from word `first` on. Null if they name none.
const Unit* take_unit(Words& words, Dimension dimension, std::size_t first);
/// What a text says of a column's unit. With neither `unit` nor `unknown`, it says nothing.
struct StatedUnit {
  const Unit* unit = nullptr;
  double factor = 1;    ///< 0.1 for `0.1 °C`.
  std::string unknown;  ///< The text, if it is a unit that cannot be converted.

  [[nodiscard]] bool is_stated() const { return unit != nullptr || !unknown.empty(); }
};

/// For a text that stands for a unit, such as a cell below the header or the text in a header's brackets.
StatedUnit parse_unit(std::string_view text, Dimension dimension);

/// Whether a word can only be the name of a unit that is not converted, such as `lux`.
bool is_foreign_unit(std::string_view word);

/// The names of the units that are converted, for a message.
std::string list_units(Dimension dimension);

/// Converts a value to the series' unit, but leaves an energy as it is. With no unit stated, kelvins and
/// pressure units are recognised from the value's size.
double convert(double value, const Unit* unit, Dimension dimension);

}  // namespace heliocast::io
