#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/catalogue.h"
#include "formats/dftracer/hashes.h"

namespace iosage::dftracer {

/// The category of the `start` and `end` records.
bool is_tracer_category(std::string_view category);

/// The command line in a `start` record.
std::string command_of(const Record& start, FileHashes& hashes);

/// The processes and threads of one file.
class Processes {
public:
    Processes(Catalogue& catalogue, FileHashes& hashes) : catalogue_(catalogue), hashes_(hashes) {}

    /// The Catalogue's number; empty if the record's ids are not numbers.
    std::optional<std::uint32_t> thread_of(const Record& record) {
        const std::uint32_t* known = threads_.find(key_of(record));
        return known != nullptr ? *known : add_thread(record);
    }

    /// For the records HH, PR, `start` and `end`.
    void note_host(const Record& record);
    void note_property(const Record& record);
    void note_start(const Record& record, std::uint32_t thread);
    void note_end(std::uint32_t thread);

    [[nodiscard]] bool has_unfinished() const { return !unfinished_.empty(); }

private:
    using Threads = TextMap<std::uint32_t, 3>;

    static Threads::Key key_of(const Record& record) {
        return {record[Field::thread], record[Field::process],
                record[record.has(Field::host_hash) ? Field::host_hash : Field::host_name]};
    }

    std::optional<std::uint32_t> add_thread(const Record& record);
    std::optional<std::string> node_of(const Record& record, std::int64_t process_id);

    Catalogue& catalogue_;
    FileHashes& hashes_;
    Threads threads_;
    /// By process id, for records that name no host.
    std::map<std::int64_t, std::string> latest_nodes_;
    /// By process id: ranks that came before the host was known.
    std::map<std::int64_t, std::int64_t> early_ranks_;
    std::set<std::uint32_t> unfinished_;
};

} // namespace iosage::dftracer
