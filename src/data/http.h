#pragma once

#include <string>

namespace heliocast::data {

/// The body of a GET. It tries again after HTTP 429, 5xx or a broken transfer, at most `retries` times.
/// Throws InputError for any other 4xx and std::runtime_error for the rest, with the server's own words.
std::string http_get(const std::string& url, int retries);

}  // namespace heliocast::data
