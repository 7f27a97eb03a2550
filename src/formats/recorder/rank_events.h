#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/text_map.h"
#include "core/events.h"
#include "formats/recorder/signature.h"

namespace iosage::recorder {

/// A number for each function whose offsets may be patterns.
using PerPatternFunction = std::array<std::uint32_t, pattern_function_count>;

/// The `r` of each rank's patterns: its index among the ranks that have as many signatures of the function.
/// A rank whose counts are lost is taken to be like the others.
std::vector<PerPatternFunction> pattern_ranks(std::span<const std::optional<PerPatternFunction>> signature_counts);

/// Restores one rank's offsets, which it must see in the order of the calls.
class OffsetPatterns {
public:
    OffsetPatterns(const PerPatternFunction& ranks, bool counts_from_first)
        : ranks_(ranks), counts_from_first_(counts_from_first) {}
    /// For ranks that all behave alike.
    OffsetPatterns(std::uint32_t rank, bool counts_from_first) : counts_from_first_(counts_from_first) {
        ranks_.fill(rank);
    }

    std::int64_t restore(const Function& function, const StoredOffset& stored);

private:
    PerPatternFunction ranks_{};
    bool counts_from_first_;
    std::array<std::optional<std::int64_t>, pattern_function_count> firsts_;
};

/// Turns one rank's calls into events. A call that takes its size or its file from the calls within it
/// comes out after them.
class RankEvents {
public:
    /// A signature with its names looked up, ready for any number of calls.
    struct Step {
        Signature signature;
        Event event;
        std::size_t stack = 0;
    };

    RankEvents(std::int64_t rank, const OffsetPatterns& patterns, Catalogue& catalogue, const EventSink& sink);

    /// The functions must all come from one table. The step does not depend on the signature's texts.
    Step prepare(const Signature& signature);
    void add(const Step& step, Nanoseconds start, Nanoseconds duration);
    void finish();

private:
    /// Of MPI-IO, PnetCDF or netCDF.
    struct Handle {
        std::uint32_t file = Catalogue::no_file;
        std::int64_t displacement = 0;
        std::int64_t unit_bytes = 1;
    };
    struct OuterCall {
        Step step;
        bool needs_size = false;
        bool needs_file = false;
    };
    struct Stack {
        std::uint32_t thread = 0;
        std::vector<OuterCall> calls;
    };

    std::uint32_t call_number(const Function& function);
    std::int32_t handle_number(const Signature& signature);
    std::size_t stack_number(std::int64_t thread);

    void apply_handle(const Signature& signature, Event& event);
    static void inform(OuterCall& outer, const Signature& inner, const Event& event);
    void end_calls(Stack& stack, std::uint8_t depth);
    void follow_hdf5_files(const Function& function, Event& event);

    Catalogue& catalogue_;
    EventBatcher batcher_;
    OffsetPatterns patterns_;
    std::uint32_t process_;
    TextMap<std::uint32_t> files_;
    std::vector<std::optional<std::uint32_t>> calls_;
    TextMap<std::int32_t> mpi_handles_;
    std::unordered_map<std::int64_t, std::int32_t> pnetcdf_handles_;
    std::unordered_map<std::int64_t, std::int32_t> netcdf_handles_;
    std::vector<Handle> handles_;
    std::vector<std::uint32_t> open_hdf5_files_;
    std::unordered_map<std::int64_t, std::size_t> stack_numbers_;
    std::vector<Stack> stacks_;
};

} // namespace iosage::recorder
