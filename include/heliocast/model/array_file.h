#pragma once

#include <map>
#include <string>
#include <string_view>

#include "heliocast/model/arrays.h"

namespace heliocast::model {

/// A safetensors file of F32 arrays, with a format version and a checksum over every byte. See
/// docs/model-file.md.
struct ArrayFile {
  std::map<std::string, std::string> metadata;
  Arrays arrays;
};

/// The version that is written. Every earlier one can be read.
inline constexpr int kFormatVersion = 3;
inline constexpr std::size_t kMaxArrayFileBytes = std::size_t{1} << 30;

std::string encode(const ArrayFile& file);

/// Trusts no size in `bytes`. Throws InputError, which does not name the file.
ArrayFile decode(std::string_view bytes);

/// Whether a file that starts with these bytes is, or was, an array file.
bool starts_as_array_file(std::string_view bytes);

/// Makes the checksum right for the other bytes. It does nothing if there is no checksum field.
void seal(std::string& bytes);

}  // namespace heliocast::model
