#pragma once

#include "function.h"
#include "lane.h"
#include "name.h"

namespace iosage::tracer {

inline constexpr std::int64_t no_offset = -1;

struct Call {
    Function* function;
    std::int64_t start = 0;
    std::int64_t end = 0;
    const Name* file = nullptr;
    /// The new name in a rename or a link.
    const Name* target = nullptr;
    int descriptor = -1;
    int error = 0;
    /// Bytes moved, and bytes asked for.
    std::int64_t size = 0;
    std::int64_t requested = 0;
    std::int64_t offset = no_offset;
    std::uint32_t count = 1;
    std::uint8_t open_bits = 0;
};

/// Adds a call to the thread's lane. It is safe in a signal handler, and keeps errno.
void record(const Call& call);

/// Encodes one thread's calls into a lane. When the thread ends, the next one takes it over.
class Recorder {
public:
    /// Gives this thread its lane now, which shows the keeper that the process is there.
    static void prepare();
    static void watch_threads();
    /// Saves all threads' lanes and the exit, and takes them out of the keeper's care. Returns 0 or an error number.
    static int save_all(std::string_view exit_fields);

private:
    friend void record(const Call& call);

    /// What both sides remember of the records so far.
    struct Context {
        std::uint64_t slots[iotrace::name_slots];
        std::uint64_t announced[iotrace::most_functions / 64];
        Name last_name;
        std::int64_t last_end;
        std::int64_t size;
        std::int64_t next_offset;
        std::uint32_t file;
        int descriptor;
    };

    static Recorder* of_this_thread(int depth);
    static Recorder* create();
    static void release(void* unused);

    bool begin_entry();
    void end_entry();
    void put(std::uint64_t number);
    void put(iotrace::Tag tag) { *cursor_++ = static_cast<char>(tag); }
    void put(std::string_view text);
    /// The name's slot plus 1, after announcing it if need be.
    std::uint32_t slot_of(const Name& name);
    void announce(const Function& function);
    void put_extras(const Call& call);
    void add(const Call& call);
    void sample_stack(std::int64_t duration);
    void record_stack();

    Recorder* next_;
    std::atomic<bool> is_taken_;
    Lane* lane_;
    Text<48> file_name_;
    char* cursor_;
    bool has_begun_;
    std::uint64_t lost_;
    std::int64_t io_time_;
    std::int64_t unsampled_time_;
    Context context_;
};

} // namespace iosage::tracer
