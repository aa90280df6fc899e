#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/providers.h"
#include "data/rows.h"

namespace heliocast::data {

/// The columns of one file to read, GHI first. A header that is stated must be there; one that is remembered
/// serves if it is. Throws InputError, also for no column or several that could be GHI.
std::vector<Field> choose_fields(const Layout& layout, const Description& description, const Source& source,
                                 std::span<const std::string> extra_columns, const std::string& file);

/// A column with the unit that its header or the row below it states.
Field make_field(std::string_view name, int column, Dimension dimension, const Layout& layout);

/// The column that `--column NAME=HEADER` names. Throws InputError if there is none.
int stated_column(const Layout& layout, std::string_view name, std::string_view header,
                  const std::string& file);

}  // namespace heliocast::data
