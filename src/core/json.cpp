#include "heliocast/core/json.h"

#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"

namespace heliocast {
namespace {

constexpr int kMaxDepth = 32;

}  // namespace

Json parse_json(std::string_view text, std::string_view source) {
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxDepth) {
      throw InputError("{}: JSON is nested deeper than the limit of {} levels", source, kMaxDepth);
    }
    return true;
  };
  try {
    return Json::parse(text, limit_depth, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    // The text starts with an id to drop: "[json.exception.parse_error.101] parse error at line..."
    const std::string_view message = error.what();
    throw InputError("{}: is not valid JSON: {:.300}", source, message.substr(message.find("] ") + 2));
  }
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace heliocast
