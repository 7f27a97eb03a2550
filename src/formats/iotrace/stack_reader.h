#pragma once

#include "formats/iotrace/node_index.h"

namespace iosage::iotrace {

/// Decodes a node's frames of stacks: their steps join `run`, and each sample goes to its process.
void read_stacks(const InputFile& file, NodeIndex& node, SampledRun& run);

/// Finds the files that a process was at when it was sampled, from the calls around each sample.
class SampleFiles {
public:
    /// `origin` is the trace's, on the node's clock.
    SampleFiles(const std::vector<TimedSample>& samples, Nanoseconds origin, const Catalogue& catalogue);

    void see(std::span<const Event> events);
    /// Those of one state are added up.
    [[nodiscard]] std::vector<RunSample> finish(RunSample common) const;

private:
    struct Call {
        Nanoseconds start = 0;
        std::uint32_t file = Catalogue::no_file;
        bool is_read = false;

        [[nodiscard]] bool is_there() const { return file != Catalogue::no_file; }
        [[nodiscard]] bool is_write() const { return is_there() && !is_read; }
        [[nodiscard]] Call or_else(const Call& other) const { return is_there() ? *this : other; }
    };
    /// Of the calls that start between two samples.
    struct Gap {
        Call last;
        Call first_transfer;
        Call last_read;
        Call last_write;
    };
    /// What the process does in a data file.
    struct Use {
        double bytes = 0;
        Nanoseconds last = 0;
    };

    /// The transfers around a sample.
    struct Neighbours {
        Call read;
        Call write;
        Call after;
    };

    [[nodiscard]] std::uint64_t id_of(const Call& call) const;
    [[nodiscard]] std::uint64_t data_file(const Neighbours& around, Nanoseconds time) const;
    [[nodiscard]] std::uint64_t smaller_file(const Neighbours& around, Nanoseconds time) const;
    bool is_data(std::uint32_t file);
    Operation operation_of(std::uint32_t call);

    const std::vector<TimedSample>& samples_;
    const Catalogue& catalogue_;
    std::vector<Nanoseconds> times_;
    std::vector<Gap> gaps_;
    std::size_t gap_ = 0;
    std::vector<std::optional<bool>> is_data_;
    std::vector<Use> uses_;
    std::vector<std::optional<Operation>> operations_;
};

} // namespace iosage::iotrace
