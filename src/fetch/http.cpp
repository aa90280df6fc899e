#include "fetch/http.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <thread>

#include <curl/curl.h>
#include <spdlog/spdlog.h>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/core/time.h"
#include "heliocast/core/version.h"

namespace heliocast::fetch {
namespace {

constexpr std::size_t kMaxBodyBytes = std::size_t{64} << 20;  // A year is about 1 MB.
constexpr std::size_t kMaxErrorBytes = 600;
constexpr int kMaxRedirects = 3;
constexpr long kConnectSeconds = 30;
constexpr long kTransferSeconds = 300;
constexpr curl_off_t kLongestWaitSeconds = 120;

struct Response {
  CURLcode code = CURLE_OK;
  long status = 0;
  curl_off_t retry_after = 0;  ///< Seconds.
  std::string location;        ///< Where a redirect leads.
  std::string body;

  [[nodiscard]] bool says(std::string_view words) const { return body.find(words) != std::string::npos; }

  /// Open-Meteo reports a failure in the middle of an answer in its text, since the status has already been
  /// sent.
  [[nodiscard]] std::size_t error_in_body() const {
    return body.starts_with('{') && says("\"error\"") ? 0
                                                      : body.find("Unexpected error while streaming data");
  }

  [[nodiscard]] bool succeeded() const {
    return code == CURLE_OK && status == 200 && error_in_body() == std::string::npos;
  }

  /// Open-Meteo says so with HTTP 400, or with HTTP 200 once it has begun to answer.
  [[nodiscard]] bool lacks_run() const {
    return says("model run is not available") || says("modelRunUnavailable");
  }

  /// Whether Open-Meteo's HTTP 429 names its hourly or daily rate limit, which is too long to wait for.
  [[nodiscard]] bool is_long_limit() const { return status == 429 && (says("Hourly") || says("Daily")); }

  /// The seconds to wait before retry number `retry`, counted from 0.
  [[nodiscard]] curl_off_t wait(int retry) const {
    constexpr curl_off_t kMinute = 60;
    if (status == 429 && retry_after == 0 && says("Minutely")) {
      return kMinute + 1 - now().time_since_epoch().count() % kMinute;  // That counter clears on the minute.
    }
    // Limits are commonly by the minute, so the waits after a 429 grow fast enough to outlast one.
    const curl_off_t backoff = curl_off_t{1}
                               << std::min(status == 429 && retry_after == 0 ? 2 * retry : retry, 10);
    return std::min(std::max(backoff, retry_after), kLongestWaitSeconds);
  }

  [[nodiscard]] bool may_pass() const {
    if (code == CURLE_OK) {
      return status == 200 ? !succeeded() && !lacks_run() : status == 429 || status >= 500;
    }
    return code == CURLE_OPERATION_TIMEDOUT || code == CURLE_PARTIAL_FILE || code == CURLE_RECV_ERROR ||
           code == CURLE_SEND_ERROR || code == CURLE_GOT_NOTHING;
  }

  /// Both services explain an error in a short JSON text, which reads well enough as it is.
  [[nodiscard]] std::string problem() const {
    if (code == CURLE_WRITE_ERROR) {
      return fmt::format("the answer is larger than the limit of {} MiB", kMaxBodyBytes >> 20);
    }
    if (code != CURLE_OK) {
      return curl_easy_strerror(code);
    }
    const std::string_view words = std::string_view(body).substr(status == 200 ? error_in_body() : 0);
    return fmt::format("HTTP {}, {}", status, shown(trim(words), kMaxErrorBytes));
  }
};

std::size_t collect(char* bytes, std::size_t /*size*/, std::size_t count, void* target) {
  auto& body = *static_cast<std::string*>(target);
  body.append(bytes, count);
  return body.size() > kMaxBodyBytes ? 0 : count;
}

Response transfer(const std::string& url, const std::string& key) {
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = handle.get();
  Response response;
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      key.empty() ? nullptr : curl_slist_append(nullptr, ("X-Api-Key: " + key).c_str()), curl_slist_free_all);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, fmt::format("heliocast/{}", version()).c_str());
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, kTransferSeconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
  // libcurl leaves these variables to the program that uses it.
  for (const auto& [variable, option] : {std::pair{"SSL_CERT_DIR", CURLOPT_CAPATH},
                                         {"SSL_CERT_FILE", CURLOPT_CAINFO},
                                         {"CURL_CA_BUNDLE", CURLOPT_CAINFO}}) {
    if (const char* path = std::getenv(variable); path != nullptr && *path != '\0') {
      curl_easy_setopt(curl, option, path);
    }
  }
  response.code = curl_easy_perform(curl);
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &response.retry_after);
  const char* location = nullptr;
  curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &location);
  response.location = location == nullptr ? "" : location;
  return response;
}

/// The scheme, host and port.
std::string_view origin_of(std::string_view url) {
  const std::size_t scheme = url.find("://");
  return url.substr(0, url.find('/', scheme == std::string_view::npos ? 0 : scheme + 3));
}

/// A server may repeat the key in its answer, which would carry it into a message or a file.
void hide_key(Response& response, const std::string& key) {
  // A shorter key, as a private mirror might have, could match the data itself.
  constexpr std::size_t kShortestDistinctKey = 8;
  constexpr std::string_view kMask = "[key]";
  if (key.empty() || (response.succeeded() && key.size() < kShortestDistinctKey)) {
    return;
  }
  for (std::size_t at = 0; (at = response.body.find(key, at)) != std::string::npos; at += kMask.size()) {
    response.body.replace(at, key.size(), kMask);
  }
}

/// Follows redirects itself, since libcurl would send the key on to any host.
Response get_once(const std::string& url, const std::string& key) {
  Response response = transfer(url, key);
  for (int count = 0; response.code == CURLE_OK && !response.location.empty(); ++count) {
    if (count == kMaxRedirects) {
      return {.code = CURLE_TOO_MANY_REDIRECTS};
    }
    response = transfer(response.location, origin_of(response.location) == origin_of(url) ? key : "");
  }
  hide_key(response, key);
  return response;
}

}  // namespace

std::string address_of(std::string_view own, std::string_view mirror, std::string_view path) {
  std::string_view base = mirror.empty() ? own : mirror;
  base = base.substr(0, base.find_last_not_of('/') + 1);
  return fmt::format("{}{}", base, base.ends_with(path) ? "" : path);
}

std::string http_get(const std::string& url, int retries, const std::string& key) {
  const std::string_view address = std::string_view(url).substr(0, url.find('?'));
  Response response = get_once(url, key);
  for (int retry = 0; retry < retries && response.may_pass() && !response.is_long_limit(); ++retry) {
    const curl_off_t wait = response.wait(retry);
    spdlog::warn("{}: {}; trying again in {} s", address, response.problem(), wait);
    std::this_thread::sleep_for(std::chrono::seconds{wait});
    response = get_once(url, key);
  }
  if (response.succeeded()) {
    return std::move(response.body);
  }
  if (response.lacks_run()) {
    throw MissingRun(fmt::format("{}: {}", address, response.problem()));
  }
  if (response.code == CURLE_URL_MALFORMAT || response.code == CURLE_UNSUPPORTED_PROTOCOL) {
    throw InputError("{}: is no web address; give --base-url as https://HOST", address);
  }
  if (response.code == CURLE_PEER_FAILED_VERIFICATION || response.code == CURLE_SSL_CACERT_BADFILE) {
    throw InputError(
        "{}: {}; name the certificates to trust in CURL_CA_BUNDLE or, if that is not set, in SSL_CERT_FILE",
        address, response.problem());
  }
  if (response.code == CURLE_OK && !response.may_pass()) {
    const bool blames_key = response.says("API key") || response.says("API Professional");
    throw InputError("{}: {}; {}", address, response.problem(),
                     blames_key ? "check OPEN_METEO_API_KEY and its plan, or unset it for free use"
                                : "correct the place, the period or the address");
  }
  throw std::runtime_error(fmt::format("{}: {}; try again later", address, response.problem()));
}

}  // namespace heliocast::fetch
