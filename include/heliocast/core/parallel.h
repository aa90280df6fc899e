#pragma once

#include <cstddef>
#include <functional>

namespace heliocast {

/// The threads that the caller may use: its share inside parallel_for, and otherwise the affinity mask's
/// count.
int thread_budget();
void set_thread_budget(int threads);

/// Runs job(0) to job(count - 1), started in that order, on the caller's budget, which the jobs share out.
/// After an exception no further job starts, and that of the lowest index is rethrown.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job);

/// Runs the jobs side by side, and what each returns one at a time, in the order of their indices. Only a few
/// results wait at a time.
void parallel_in_order(std::size_t count, const std::function<std::function<void()>(std::size_t)>& job);

}  // namespace heliocast
