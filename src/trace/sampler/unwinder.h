#pragma once

#include <map>

#include "trace/sampler/address_space.h"
#include "trace/sampler/snapshot.h"

namespace iosage::sampler {

struct MachineFrame {
    Module* module;
    /// As the module's own file has it.
    std::uint64_t address;
};

/// Walks copied stacks by the frame tables of their files.
class Unwinder {
public:
    /// The innermost first, as far as the tables reach. In Python it ends at the interpreter's loop.
    std::vector<MachineFrame> unwind(const Snapshot& snapshot, AddressSpace& space);

private:
    /// How to get from a frame to its caller's. Offsets count from where the caller's stack pointer stood.
    struct Rule {
        bool is_known = false;
        bool counts_from_frame = false;
        std::int64_t size = 0;
        std::optional<std::int64_t> return_address;
        std::optional<std::int64_t> frame_pointer;
    };

    const Rule& rule_at(const MachineFrame& place);

    std::map<std::pair<const Module*, std::uint64_t>, Rule> rules_;
};

} // namespace iosage::sampler
