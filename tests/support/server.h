#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include <netinet/in.h>
#include <sys/socket.h>

#include "support/program.h"

namespace heliocast::testing {

/// Answers HTTP requests on a free loopback port, one at a time.
class Server {
 public:
  /// Gives the whole answer to a request's first line and headers.
  using Handler = std::function<std::string(const std::string&)>;

  /// Gives these answers in turn, and then none.
  explicit Server(std::deque<std::string> answers)
      : Server([answers = std::move(answers), next = std::size_t{0}](const std::string&) mutable {
          return next < answers.size() ? answers[next++] : "";
        }) {}

  explicit Server(Handler handler) : handler_(std::move(handler)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_, generic, size) != 0 || listen(socket_, SOMAXCONN) != 0 ||
        getsockname(socket_, generic, &size) != 0) {
      throw std::system_error(errno, std::generic_category(), "loopback server");
    }
    url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
    setenv("no_proxy", "127.0.0.1", 1);
    unsetenv("OPEN_METEO_API_KEY");
    thread_ = std::thread([this] { serve(); });
  }
  ~Server() {
    shutdown(socket_, SHUT_RDWR);
    thread_.join();
    close(socket_);
  }

  [[nodiscard]] const std::string& url() const { return url_; }

  /// Starts `heliocast fetch` against this server.
  [[nodiscard]] Process start(const std::filesystem::path& output, std::vector<std::string> more,
                              const std::string& longitude = "-2.5") const {
    more.insert(more.begin(),
                {"fetch", "--base-url", url_, "--lat", "15.57", "--lon", longitude, "-o", output});
    return Process(more);
  }

  Result fetch(const std::filesystem::path& output, std::vector<std::string> more) const {
    return start(output, std::move(more)).wait();
  }

  /// The first line of each request so far.
  std::vector<std::string> requests() {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

 private:
  void serve() {
    for (int client = 0; (client = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0; close(client)) {
      std::string request;
      for (char letter = 0; !request.ends_with("\r\n\r\n") && read(client, &letter, 1) == 1;) {
        request += letter;
      }
      const std::scoped_lock lock(mutex_);
      requests_.push_back(request.substr(0, request.find('\r')));
      const std::string reply = handler_(request);
      send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
    }
  }

  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string url_;
  Handler handler_;
  std::vector<std::string> requests_;
  std::mutex mutex_;
  std::thread thread_;
};

inline std::string answer(int status, const std::string& body) {
  return fmt::format("HTTP/1.1 {} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}", status,
                     body.size(), body);
}

}  // namespace heliocast::testing
