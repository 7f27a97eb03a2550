#include "export/search/loader.h"

#include <algorithm>
#include <utility>

namespace iosage::search {
namespace {

struct Abandoned {};

/// One huge document must not leave all later ones to travel alone.
constexpr std::size_t fewest_batch_bytes = 16 * KiB;

} // namespace

Loader::Loader(const Server& server, std::string index, LoadLimits limits, std::function<void()> check_stop)
    : server_(server), index_(std::move(index)), limits_(limits), check_stop_(std::move(check_stop)),
      batch_bytes_(limits.batch_bytes) {}

void Loader::add(std::string_view id, std::string_view kind, std::string_view json, std::string_view origin) {
    filling_.add(added_++, id, kind, json, origin);
    if (filling_.size() >= limits_.batch_documents || filling_.body().size() >= batch_bytes_) {
        hand_over();
    }
}

void Loader::finish() {
    if (filling_.size() > 0) {
        hand_over();
    }
    std::unique_lock lock(mutex_);
    await(lock, [&] { return unfinished_ == 0; });
}

BulkCounts Loader::stop() {
    {
        const std::scoped_lock lock(mutex_);
        is_stopping_ = true;
    }
    changed_.notify_all();
    for (std::thread& worker : std::exchange(workers_, {})) {
        worker.join();
    }
    return counts_;
}

void Loader::hand_over() {
    std::unique_lock lock(mutex_);
    await(lock, [&] { return !waiting_; });
    waiting_ = std::exchange(filling_, {});
    if (++unfinished_ > workers_.size() && workers_.size() < limits_.connections) {
        workers_.emplace_back([this] { work(); });
    }
    changed_.notify_all();
}

void Loader::await(std::unique_lock<std::mutex>& lock, const std::function<bool()>& is_ready) {
    do {
        if (check_stop_) {
            check_stop_();
        }
    } while (!changed_.wait_for(lock, std::chrono::milliseconds(50), [&] { return failure_ || is_ready(); }));
    if (failure_) {
        std::rethrow_exception(failure_);
    }
}

std::optional<Batch> Loader::take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_stopping_ || waiting_; });
    changed_.notify_all();
    return is_stopping_ ? std::nullopt : std::exchange(waiting_, std::nullopt);
}

void Loader::work() {
    const auto check_stop = [this] {
        if (is_stopping_) {
            throw Abandoned{};
        }
    };
    const auto shrink = [this](std::size_t refused_bytes) {
        const std::scoped_lock lock(mutex_);
        batch_bytes_ = std::min(batch_bytes_.load(), std::max(refused_bytes / 2, fewest_batch_bytes));
    };
    std::optional<Connection> connection;
    BulkCounts counts;
    std::exception_ptr failure;
    try {
        Connection& opened = connection.emplace(server_, check_stop, true);
        while (std::optional<Batch> batch = take()) {
            send_batch(opened, index_, std::move(*batch), counts, shrink);
            const std::scoped_lock lock(mutex_);
            --unfinished_;
            changed_.notify_all();
        }
    } catch (...) {
        failure = std::current_exception();
    }
    counts.retries += connection ? connection->retries() : 0;
    const std::scoped_lock lock(mutex_);
    counts_.add(counts);
    failure_ = failure_ ? failure_ : failure;
    changed_.notify_all();
}

} // namespace iosage::search
