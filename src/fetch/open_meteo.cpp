#include "fetch/open_meteo.h"

#include <cstdlib>
#include <thread>

#include <spdlog/spdlog.h>

#include "fetch/http.h"
#include "heliocast/core/error.h"
#include "heliocast/core/text.h"

namespace heliocast::fetch {

OpenMeteo::OpenMeteo(const Request& request)
    : uses_mirror_(!request.base_url.empty()), retries_(request.retries) {
  if (const char* key = std::getenv("OPEN_METEO_API_KEY")) {
    key_ = trim(key);
  }
  if (std::ranges::any_of(key_, [](char letter) { return letter <= ' ' || letter > '~'; })) {
    throw InputError(
        "OPEN_METEO_API_KEY: holds a space or a character that no key has; set it to the key alone");
  }
}

std::string OpenMeteo::get(std::string url, double weight) {
  if (key_.empty()) {
    const Time asked = now();
    if (const Time allowed = limits_.admit(weight, asked); allowed > asked) {
      // The extra second allows for the service's clock.
      const Seconds wait = allowed - asked + Seconds{1};
      spdlog::info("waiting {} s, to keep to Open-Meteo's free limit by the minute", wait.count());
      std::this_thread::sleep_for(wait);
    }
  } else if (!uses_mirror_) {
    url.insert(std::string_view("https://").size(), "customer-");
  }
  return http_get(url, retries_, key_);
}

}  // namespace heliocast::fetch
