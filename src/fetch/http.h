#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace heliocast::fetch {

/// Open-Meteo's archive lacks the run that was asked for.
struct MissingRun : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The address of `path` on `mirror`, or on the service's `own` scheme and host if that is empty.
std::string address_of(std::string_view own, std::string_view mirror, std::string_view path);

/// The body of a GET. It tries again, at most `retries` times, after a broken transfer, HTTP 429 or 5xx, or
/// an error that came as HTTP 200. Throws MissingRun, InputError for any other 4xx and std::runtime_error for
/// the rest, with the server's own words. Like the curl program, it takes certificates from CURL_CA_BUNDLE,
/// SSL_CERT_FILE and SSL_CERT_DIR.
/// A `key` is sent as X-Api-Key to the scheme, host and port of `url` alone, and is cut out of the answer.
std::string http_get(const std::string& url, int retries, const std::string& key = "");

}  // namespace heliocast::fetch
