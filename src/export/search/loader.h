#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "export/search/bulk.h"

namespace iosage::search {

struct LoadLimits {
    unsigned connections = 4;
    std::size_t batch_documents = 1000;
    std::size_t batch_bytes = 4 * MiB;
};

/// Sends documents to an index on several connections. It holds one batch for each and two more, so a slow
/// server holds up the caller and costs no memory.
class Loader {
public:
    /// `check_stop` is called on the caller's thread alone; what it throws is passed on.
    Loader(const Server& server, std::string index, LoadLimits limits, std::function<void()> check_stop);
    Loader(const Loader&) = delete;
    Loader& operator=(const Loader&) = delete;
    ~Loader() { stop(); }

    /// These throw the first failure of any connection.
    void add(std::string_view id, std::string_view kind, std::string_view json, std::string_view origin);
    void finish();

    /// Abandons what is under way, and returns what has happened.
    BulkCounts stop();

private:
    void hand_over();
    void await(std::unique_lock<std::mutex>& lock, const std::function<bool()>& is_ready);
    std::optional<Batch> take();
    void work();

    const Server& server_;
    std::string index_;
    LoadLimits limits_;
    std::function<void()> check_stop_;
    Batch filling_;
    std::uint64_t added_ = 0;
    std::vector<std::thread> workers_;
    std::atomic<std::size_t> batch_bytes_;
    std::atomic<bool> is_stopping_ = false;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::optional<Batch> waiting_;
    std::size_t unfinished_ = 0;
    std::exception_ptr failure_;
    BulkCounts counts_;
};

} // namespace iosage::search
