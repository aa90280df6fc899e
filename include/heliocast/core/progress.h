#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>

namespace heliocast {

/// A bar with the time left when standard error is a terminal, and plain log lines elsewhere. Thread-safe.
class Progress {
 public:
  Progress(std::string title, double total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Adds `amount` to the work done. `status` stands beside the bar, or is the log line.
  void advance(double amount, std::string_view status);

 private:
  std::string title_;
  double total_;
  double done_ = 0;
  bool draws_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
};

}  // namespace heliocast
