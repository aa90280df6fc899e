#pragma once

#include <cstddef>
#include <functional>

namespace heliocast {

/// How many threads the caller may use. Inside parallel_for, this is the job's share. Elsewhere it is the
/// number of processors in the affinity mask, unless set_thread_budget() changed it.
int thread_budget();
void set_thread_budget(int threads);

/// Runs job(0) to job(count - 1), started in that order. The jobs divide the caller's thread budget. After an
/// exception no further job starts, and the exception of the lowest index is rethrown.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job);

/// Runs the jobs in parallel. Each returns a function, and those are called one at a time, in index order.
/// Workers pause when they get far ahead, so only a few results are held in memory.
void parallel_in_order(std::size_t count, const std::function<std::function<void()>(std::size_t)>& job);

}  // namespace heliocast
