#include "heliocast/core/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include <sched.h>

namespace heliocast {
namespace {

int allowed_processors() {
  cpu_set_t mask;
  return sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : 1;
}

thread_local int budget = allowed_processors();

}  // namespace

int thread_budget() { return budget; }

void set_thread_budget(int threads) { budget = std::max(threads, 1); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job) {
  const int whole = budget;
  const int workers = static_cast<int>(std::clamp<std::size_t>(count, 1, whole));
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> errors(count);
  const auto work = [&] {
    budget = whole / workers;
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        job(index);
      } catch (...) {
        errors[index] = std::current_exception();
        next = count;
      }
    }
  };
  {
    std::vector<std::jthread> others;
    for (int worker = 1; worker < workers; ++worker) {
      others.emplace_back(work);
    }
    work();
  }
  budget = whole;
  for (const std::exception_ptr& error : errors) {
    if (error) {
      std::rethrow_exception(error);
    }
  }
}

void parallel_in_order(std::size_t count, const std::function<std::function<void()>(std::size_t)>& job) {
  std::atomic<std::size_t> turn = 0;
  bool failed = false;  // Only the thread whose turn it is touches this.
  parallel_for(count, [&](std::size_t index) {
    std::exception_ptr error;
    const auto attempt = [&](const auto& work) {
      try {
        work();
      } catch (...) {
        error = std::current_exception();
      }
    };
    std::function<void()> finish;
    attempt([&] { finish = job(index); });
    for (std::size_t now = turn; now != index; now = turn) {
      turn.wait(now);
    }
    if (!error && !failed) {
      attempt(finish);
    }
    failed = failed || error;
    ++turn;
    turn.notify_all();
    if (error) {
      std::rethrow_exception(error);
    }
  });
}

}  // namespace heliocast
