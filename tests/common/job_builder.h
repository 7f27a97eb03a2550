#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/units.h"
#include "common/log_builder.h"

namespace iosage::testing {

enum class Order { forward, random, backward };
enum class Api { posix, stdio, independent, collective };

/// What one rank does to one file.
struct Access {
    /// "{}" stands for the rank.
    std::string file;
    std::uint64_t size = 4 * MiB;
    std::int64_t count = 16;
    bool reads = false;
    Api api = Api::posix;
    Order order = Order::forward;
    std::int64_t passes = 1;
    std::int64_t opens = 1;
    std::int64_t stats = 0;
    std::int64_t syncs = 0;
    /// Writes of 96 bytes at offset 0, between the others.
    std::int64_t header_rewrites = 0;
    double seconds = 10;
    double metadata_seconds = 0;
};

/// Constructs the records that Darshan would write for a described job.
class JobBuilder {
public:
    explicit JobBuilder(std::int64_t processes, std::int64_t runtime_seconds = 100,
                        const std::string& command = "./app");

    JobBuilder& on_rank(std::int64_t rank, const Access& access);
    /// A record per rank, as for files of their own.
    JobBuilder& on_each_rank(const Access& access);
    /// One shared record per layer. Collective calls reach POSIX through `aggregators` ranks, in 1 MiB requests.
    JobBuilder& shared(const Access& access, std::int64_t aggregators = 2);
    /// `count` files on each rank; "{n}" in the name stands for their number.
    JobBuilder& many_files(std::int64_t count, const Access& access);
    JobBuilder& stripe(const std::string& file, const std::vector<std::int64_t>& targets);
    /// Appends a record of zeros for the caller to fill. The words stay valid until the module's next record.
    std::span<Word> blank_record(Module module, const std::string& file, std::int64_t rank);
    /// Sets a counter of the module's last record.
    JobBuilder& set(Module module, std::string_view counter, Word value);
    /// Gives later files the ids 1, 2, 3 and so on, which compress far better than hashes.
    JobBuilder& number_files();

    [[nodiscard]] Profile& profile() { return profile_; }
    [[nodiscard]] LogBuilder log() const;

private:
    RecordId name(std::string file, std::int64_t rank);
    void add(Module module, RecordId id, std::int64_t rank, const Access& access, std::int64_t ranks);

    Profile profile_;
    std::map<RecordId, std::string> names_;
    std::optional<std::map<std::string, RecordId>> numbers_;
};

} // namespace iosage::testing
