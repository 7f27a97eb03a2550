#include "fleet/job_reader.h"

#include <fmt/format.h>

#include <mutex>

#include "base/parallel.h"

namespace iosage::fleet {
namespace {

/// One thread visits the rows, and more readers would only wait for it.
constexpr unsigned most_readers = 4;
constexpr std::size_t most_batch_bytes = std::size_t{2} << 20U;
/// This bounds the batches that wait in memory.
constexpr std::size_t slices_at_once = 64;
/// Below this, a second connection costs more than it gains.
constexpr std::int64_t least_shared_bytes = std::int64_t{4} << 20U;

/// Above every byte of a key.
constexpr std::string_view after_all = "\xff";

/// Objects that threads borrow in turn.
template <class Item> class Pool {
public:
    template <class... Arguments> std::shared_ptr<Item> take(const Arguments&... arguments) {
        std::unique_lock lock(mutex_);
        std::unique_ptr<Item> item;
        if (!free_.empty()) {
            item = std::move(free_.back());
            free_.pop_back();
        }
        lock.unlock();
        return {(item ? std::move(item) : std::make_unique<Item>(arguments...)).release(), [this](Item* used) {
                    const std::scoped_lock again(mutex_);
                    free_.emplace_back(used);
                }};
    }

private:
    std::mutex mutex_;
    std::vector<std::unique_ptr<Item>> free_;
};

/// Holds a store's lock for reading, so that each query need not take it anew, and all see the same rows.
class ReadLock {
public:
    explicit ReadLock(const Store& store) : rows_(store.database().query("SELECT 1 FROM sqlite_master")) {
        rows_.next();
    }

private:
    sqlite::Statement rows_;
};

class Reader {
public:
    Reader(const Store& store, const JobQuery& query, bool opens_again)
        : own_(opens_again ? std::make_unique<Store>(store.name(), Store::Access::read) : nullptr),
          store_(own_ ? *own_ : store), lock_(store_), query_(query) {}

    /// Returns whether that was all between the two keys.
    bool read(const std::string& after, const std::string& before, sqlite::RowBatch& batch) {
        batch.clear();
        store_.database().append_rows_to(batch);
        if (!rows_) {
            rows_ = store_.database().query(
                fmt::format("SELECT append_row({}) FROM jobs WHERE {} AND key > ? AND key < ? ORDER BY key",
                            query_.columns, query_.condition));
        }
        sqlite::Row values = query_.values;
        values.insert(values.end(), {after, before});
        rows_->with(std::move(values));
        while (rows_->next()) {
            if (batch.bytes() >= most_batch_bytes) {
                return false;
            }
        }
        return true;
    }

private:
    std::unique_ptr<Store> own_;
    const Store& store_;
    ReadLock lock_;
    const JobQuery& query_;
    std::optional<sqlite::Statement> rows_;
};

/// The keys that part the jobs into slices of time, from below the first job to above the last.
std::vector<std::string> slice_bounds(const Store& store, const JobQuery& query) {
    std::vector<std::string> bounds;
    auto next = store.database().query("SELECT key FROM jobs WHERE key > ? ORDER BY key LIMIT 1");
    // Five digits of a key make 18 hours, and six make about one.
    for (const std::size_t digits : {5U, 6U}) {
        bounds = {query.after};
        while (next.with({bounds.back()}).next() && next.text(0) < query.before && bounds.back() < query.before) {
            const std::string_view key = next.text(0);
            // A bound always passes its key, whatever a damaged store holds.
            const bool is_plain = key.size() > digits && key[digits] != after_all[0];
            bounds.push_back(
                std::min(std::string(is_plain ? key.substr(0, digits) : key).append(after_all), query.before));
        }
        if (static_cast<std::size_t>(store.bytes()) / bounds.size() < most_batch_bytes) {
            break;
        }
    }
    return bounds;
}

} // namespace

void read_jobs(const Store& store, const JobQuery& query, const std::function<void(const JobRow&)>& visit) {
    const ReadLock lock(store);
    const bool is_shared = !store.name().empty() && store.bytes() >= least_shared_bytes;
    const std::vector<std::string> bounds =
        is_shared ? slice_bounds(store, query) : std::vector{query.after, query.before};
    Pool<Reader> readers;
    Pool<sqlite::RowBatch> batches;
    const auto read = [&](const std::string& after, std::size_t slice, sqlite::RowBatch& batch) {
        return readers.take(store, query, is_shared)->read(after, bounds[slice + 1], batch);
    };
    const auto visit_all = [&](const sqlite::RowBatch& batch) {
        for (std::size_t row = 0; row < batch.size(); ++row) {
            visit(batch[row]);
        }
    };
    for (std::size_t first = 0; first + 1 < bounds.size(); first += slices_at_once) {
        run_in_order(std::min(slices_at_once, bounds.size() - 1 - first), most_readers, [&](std::size_t number) {
            const std::size_t slice = first + number;
            const std::shared_ptr<sqlite::RowBatch> batch = batches.take();
            return [&, slice, batch, is_all = read(bounds[slice], slice, *batch)]() mutable {
                for (visit_all(*batch); !is_all; visit_all(*batch)) {
                    is_all = read(std::string((*batch)[batch->size() - 1].text(0)), slice, *batch);
                }
            };
        });
    }
}

} // namespace iosage::fleet
