#pragma once

#include <map>
#include <string>

#include "data/layout.h"
#include "heliocast/data/settings.h"

namespace heliocast::data {

/// What a file says of itself.
struct Description {
  std::string format = "table";
  ReadSettings settings;
  std::map<int, std::string> units;  ///< By column, where neither its name nor the row below gives one.
  int ghi_addend = -1;  ///< A column to add to that of GHI, in a file that has only its components.
  bool hour_holds_sample = false;   ///< A sample stands for the clock hour that it falls in.
  bool several_tables = false;      ///< Another header ends the table.
  bool may_hold_forecasts = false;  ///< Rows may go on past the present.
};

/// Recognises the provider from what stands above the names, the names, or the file's name.
/// Throws InputError for a provider's product that holds no GHI on a known clock.
Description describe(const Layout& layout, const std::string& file);

/// The site that columns such as `latitude` give in `row`.
ReadSettings site_in_row(const Texts& names, const Cells& row);

}  // namespace heliocast::data
