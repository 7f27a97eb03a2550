#include "base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace iosage::inline base {
namespace {

/// Per thread: enough that one large log does not leave the others idle behind it.
constexpr std::size_t items_in_flight = 256;

/// A batch job may use only some of its node's cores.
std::size_t available_cores() {
    cpu_set_t cores;
    const int count = ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 0;
    return count > 0 ? static_cast<std::size_t>(count) : std::max(1U, std::thread::hardware_concurrency());
}

/// Not oneTBB's pipeline: every diagnosis would pay for loading that library.
class OrderedRun {
public:
    OrderedRun(std::size_t count, std::size_t threads, const std::function<Completion(std::size_t)>& work)
        : count_(count), work_(work), waiting_(std::min(count, threads * items_in_flight)) {}

    void take_part() {
        try {
            while (work_on_next()) {
            }
        } catch (...) {
            const std::scoped_lock lock(mutex_);
            failure_ = failure_ ? failure_ : std::current_exception();
            has_room_.notify_all();
        }
    }

    void rethrow_failure() const {
        if (failure_) {
            std::rethrow_exception(failure_);
        }
    }

private:
    bool work_on_next() {
        std::unique_lock lock(mutex_);
        has_room_.wait(lock, [&] { return failure_ || started_ == count_ || started_ - completed_ < waiting_.size(); });
        if (failure_ || started_ == count_) {
            return false;
        }
        const std::size_t item = started_++;
        lock.unlock();
        Completion completion = work_(item);
        lock.lock();
        waiting_[item % waiting_.size()] = std::move(completion);
        // A running completion has left its place empty, so only one thread at a time gets in here.
        while (!failure_ && waiting_[completed_ % waiting_.size()]) {
            completion = std::exchange(waiting_[completed_ % waiting_.size()], nullptr);
            lock.unlock();
            std::exchange(completion, nullptr)();
            lock.lock();
            ++completed_;
            has_room_.notify_all();
        }
        return true;
    }

    std::size_t count_;
    const std::function<Completion(std::size_t)>& work_;
    std::mutex mutex_;
    std::condition_variable has_room_;
    std::vector<Completion> waiting_;
    std::size_t started_ = 0;
    std::size_t completed_ = 0;
    std::exception_ptr failure_;
};

} // namespace

void run_in_order(std::size_t count, unsigned threads, const std::function<Completion(std::size_t)>& work) {
    const std::size_t used = count <= 1 ? 1 : std::min({count, available_cores(), threads == 0 ? count : threads});
    OrderedRun run(count, used, work);
    {
        std::vector<std::jthread> helpers;
        try {
            while (helpers.size() + 1 < used) {
                helpers.emplace_back([&run] { run.take_part(); });
            }
        } catch (const std::system_error&) { // NOLINT(bugprone-empty-catch)
            // Login nodes limit a user's threads; those that did start are enough.
        }
        run.take_part();
    }
    run.rethrow_failure();
}

} // namespace iosage::inline base
