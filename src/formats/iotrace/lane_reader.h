#pragma once

#include "formats/iotrace/node_index.h"
#include "formats/iotrace/record_cursor.h"
#include "trace/preload/iotrace.h"

namespace iosage::iotrace {

/// What the lanes of one process share while they are read.
struct LaneTarget {
    Catalogue& catalogue;
    std::uint32_t process;
    /// The trace's origin on the node's clock.
    Nanoseconds origin;
    EventBatcher& events;
    StackSamples& stacks;
    std::uint64_t lost_calls = 0;
    bool is_damaged = false;
};

/// Decodes the pieces of one lane, in the order of the file.
class LaneReader : RecordCursor {
public:
    LaneReader(LaneTarget& target, std::string program) : target_(target), program_(std::move(program)) {}

    void read(std::string_view bytes, std::uint64_t position);

private:
    struct Slot {
        std::string name;
        /// Numbered on first use, as a stack's libraries are no files of the job.
        std::optional<std::uint32_t> file;
    };
    /// Starts anew with each thread.
    struct Context {
        std::optional<std::uint32_t> thread;
        std::map<std::uint64_t, Slot> slots;
        std::vector<std::uint32_t> calls;
        std::string last_name;
        std::uint64_t last_end = 0;
        std::uint64_t size = 0;
        std::uint64_t next_offset = 0;
        std::uint64_t slot = 0;
        std::uint32_t file = Catalogue::no_file;
        std::uint32_t target = Catalogue::no_file;
        std::int32_t descriptor = -1;
        CallStack stack;
    };

    std::uint32_t file_in(std::uint64_t slot);
    void read_tagged(Tag tag);
    void read_function();
    void read_name();
    void read_stack();
    void read_call(std::uint8_t bits);
    void read_extras(Event& event);
    void read_sum();
    /// Gives an event its thread and function. Returns false if it is to be dropped.
    bool identify(Event& event, std::uint64_t function);
    [[nodiscard]] Nanoseconds since_origin(std::uint64_t time) const;

    LaneTarget& target_;
    std::string program_;
    std::uint64_t position_ = 0;
    /// Of the last call, which a stack belongs to.
    std::uint32_t sampled_file_ = Catalogue::no_file;
    Context context_;
};

} // namespace iosage::iotrace
