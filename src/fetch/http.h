#pragma once

#include <string>

namespace heliocast::fetch {

/// The body of a GET. It tries again, at most `retries` times, after a broken transfer, HTTP 429 or 5xx, or
/// an error that came as HTTP 200. Throws InputError for any other 4xx and std::runtime_error for the rest,
/// with the server's own words. Like the curl program, it takes certificates from CURL_CA_BUNDLE,
/// SSL_CERT_FILE and SSL_CERT_DIR.
std::string http_get(const std::string& url, int retries);

}  // namespace heliocast::fetch
