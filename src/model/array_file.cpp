#include "heliocast/model/array_file.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/json.h"
#include "heliocast/core/text.h"

namespace heliocast::model {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

// The checksum has a fixed place, so that it is checked before anything else is parsed.
constexpr std::string_view kOpening = R"({"__metadata__":{"checksum":")";
constexpr std::size_t kLengthBytes = 8;
constexpr std::size_t kChecksumAt = kLengthBytes + kOpening.size();
constexpr std::size_t kChecksumBytes = 32;
constexpr std::size_t kMaxHeaderBytes = std::size_t{64} << 20;

bool has_checksum(std::string_view bytes) {
  return bytes.size() >= kChecksumAt + kChecksumBytes && bytes.substr(kLengthBytes).starts_with(kOpening);
}

std::string checksum(std::string_view bytes) {
  return content_hash(fmt::format("{}{}", bytes.substr(0, kChecksumAt),
                                  content_hash(bytes.substr(kChecksumAt + kChecksumBytes))));
}

/// Takes the array from the front of `data`, so that arrays can neither overlap nor outgrow the file.
Array take_array(const std::string& name, const Json& entry, std::string_view& data) {
  Array array{entry.at("shape").get<Shape>(), {}};
  std::size_t count = 1;
  for (const std::int64_t size : array.shape) {
    const auto extent = static_cast<std::size_t>(size);  // Huge if it is negative.
    count *= extent;
    if (extent > kMaxArrayFileBytes || count > data.size() / sizeof(float)) {
      throw InputError("is damaged: the array '{}' is larger than the file", name);
    }
  }
  const auto& offsets = entry.at("data_offsets");
  const std::size_t length = offsets.at(1).get<std::size_t>() - offsets.at(0).get<std::size_t>();
  if (entry.at("dtype") != "F32" || length != count * sizeof(float) || length > data.size()) {
    throw InputError("is damaged: the array '{}' has the wrong type or size", name);
  }
  array.values.resize(count);
  std::ranges::copy(data.substr(0, length), reinterpret_cast<char*>(array.values.data()));
  data.remove_prefix(length);
  if (!std::ranges::all_of(array.values, [](float value) { return std::isfinite(value); })) {
    throw InputError("is damaged: the array '{}' is not finite", name);
  }
  return array;
}

ArrayFile decode_parts(const Json& header, std::string_view data) {
  ArrayFile file{header.at("__metadata__").get<std::map<std::string, std::string>>(), {}};
  if (const std::string& version = file.metadata["format_version"];
      version.size() != 1 || version[0] < '1' || version[0] > '0' + kFormatVersion) {
    throw InputError("has format version {:.20}, newer than this program's {}; upgrade heliocast", version,
                     kFormatVersion);
  }
  for (const auto& [name, entry] : header.items()) {
    if (name != "__metadata__") {
      file.arrays[name] = take_array(name, entry, data);
    }
  }
  return file;
}

}  // namespace

std::string encode(const ArrayFile& file) {
  Json header;
  Json& metadata = header["__metadata__"];
  metadata = {{"checksum", std::string(kChecksumBytes, '0')},
              {"format_version", std::to_string(kFormatVersion)}};
  for (const auto& [key, value] : file.metadata) {
    metadata.emplace(key, value);
  }
  std::string data;
  for (const auto& [name, array] : file.arrays) {
    const std::size_t begin = data.size();
    data.append(reinterpret_cast<const char*>(array.values.data()), array.values.size() * sizeof(float));
    header[name] = {{"dtype", "F32"}, {"shape", array.shape}, {"data_offsets", {begin, data.size()}}};
  }
  std::string text = header.dump(-1, ' ', false, Json::error_handler_t::replace);
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const std::uint64_t length = text.size();
  std::string bytes = std::string(reinterpret_cast<const char*>(&length), kLengthBytes) + text + data;
  seal(bytes);
  return bytes;
}

bool starts_as_array_file(std::string_view bytes) { return has_checksum(bytes); }

void seal(std::string& bytes) {
  if (has_checksum(bytes)) {
    bytes.replace(kChecksumAt, kChecksumBytes, checksum(bytes));
  }
}

ArrayFile decode(std::string_view bytes) {
  if (!has_checksum(bytes)) {
    throw InputError(
        "is not a heliocast model, or is cut off or damaged; name a file that `heliocast train` wrote");
  }
  if (bytes.substr(kChecksumAt, kChecksumBytes) != checksum(bytes)) {
    throw InputError(
        "is cut off or damaged (its checksum is wrong), or of a newer format; copy it again, or train again");
  }
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), kLengthBytes);
  bytes.remove_prefix(kLengthBytes);
  if (length > std::min(bytes.size(), kMaxHeaderBytes)) {
    throw InputError("is damaged: its header is longer than the file");
  }
  try {
    return decode_parts(parse_json(bytes.substr(0, length), "its header"), bytes.substr(length));
  } catch (const Json::exception& error) {
    throw InputError("is damaged: {}", error.what());
  }
}

}  // namespace heliocast::model
