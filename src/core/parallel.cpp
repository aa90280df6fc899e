#include "heliocast/core/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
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
  const std::size_t most_waiting = 2 * budget;
  std::mutex mutex;
  std::condition_variable moved_on;
  std::map<std::size_t, std::function<void()>> waiting;
  std::size_t turn = 0;
  bool failed = false;
  parallel_for(count, [&](std::size_t index) {
    std::function<void()> finish;
    try {
      finish = job(index);
    } catch (...) {
      finish = [error = std::current_exception()] { std::rethrow_exception(error); };
    }
    std::unique_lock lock(mutex);
    waiting.emplace(index, std::move(finish));
    // The thread that finds the next result finishes it. No other can find one until `turn` moves on.
    while (const auto next = waiting.extract(turn)) {
      lock.unlock();
      try {
        next.mapped()();
      } catch (...) {
        lock.lock();
        failed = true;
        moved_on.notify_all();
        throw;
      }
      lock.lock();
      ++turn;
      moved_on.notify_all();
    }
    moved_on.wait(lock, [&] { return failed || index < turn + most_waiting - 1; });
  });
}

}  // namespace heliocast
