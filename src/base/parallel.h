#pragma once

#include <cstddef>
#include <functional>

namespace iosage::inline base {

/// What is left to do for an item once its parallel part is over.
using Completion = std::function<void()>;

/// Calls `work(0)` to `work(count - 1)` on up to `threads` threads (0: one per available core), and runs
/// the completions that they return one at a time, in order. Few items are in flight at once, so memory
/// does not grow with `count`. The first exception stops the work and is rethrown.
void run_in_order(std::size_t count, unsigned threads, const std::function<Completion(std::size_t)>& work);

} // namespace iosage::inline base
