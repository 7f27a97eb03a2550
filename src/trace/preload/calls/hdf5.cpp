// Notes the layout of the HDF5 data sets in which a program spends its time. netCDF-4 comes through here too.

#include <span>

#include "trace/preload/calls/wrap.h"
#include "trace/preload/objects.h"

namespace iosage::trace {
namespace {

/// hid_t, since HDF5 1.10.
using Handle = std::int64_t;
using Length = unsigned long long;

constexpr std::size_t most_dimensions = 32;
/// A data set is noted after this much time in its reads and writes, and again whenever that has doubled.
constexpr std::int64_t first_noted_time = 4'000'000;
constexpr int most_notes = 200;

/// What we ask a library. None of it reads the file or is collective, so one rank may ask alone.
// clang-format off
#define IOSAGE_HDF5_QUESTIONS(X) \
    X(H5Dget_create_plist, Handle(Handle)) X(H5Dget_access_plist, Handle(Handle)) \
    X(H5Dget_space, Handle(Handle)) X(H5Dget_type, Handle(Handle)) X(H5Tget_size, std::size_t(Handle)) \
    X(H5Pclose, int(Handle)) X(H5Sclose, int(Handle)) X(H5Tclose, int(Handle)) \
    X(H5Fget_name, long(Handle, char*, std::size_t)) \
    X(H5Pget_layout, int(Handle)) X(H5Pget_chunk, int(Handle, int, Length*)) X(H5Pget_nfilters, int(Handle)) \
    X(H5Pget_filter2, int(Handle, unsigned, unsigned*, std::size_t*, unsigned*, std::size_t, char*, unsigned*)) \
    X(H5Pget_chunk_cache, int(Handle, std::size_t*, std::size_t*, double*)) \
    X(H5Sget_simple_extent_dims, int(Handle, Length*, Length*)) X(H5Sget_select_npoints, long long(Handle)) \
    X(H5Sget_select_bounds, int(Handle, Length*, Length*))
#define IOSAGE_HDF5_MEMBER(name, ...) std::add_pointer_t<__VA_ARGS__> name;
#define IOSAGE_HDF5_LOOK_UP(name, ...) \
    name = reinterpret_cast<decltype(name)>(object.address_of(object.find(#name))); \
    has_all = has_all && name != nullptr;
// clang-format on

struct Questions {
    IOSAGE_HDF5_QUESTIONS(IOSAGE_HDF5_MEMBER)

    bool look_up(const LoadedObject& object) {
        // It came with the 64-bit handles.
        bool has_all = object.find("H5Dflush") != nullptr;
        IOSAGE_HDF5_QUESTIONS(IOSAGE_HDF5_LOOK_UP)
        return has_all;
    }
};

/// Time in reads and writes.
struct Spent {
    std::int64_t time;
    std::int64_t noted_time;

    /// Returns whether a note is due.
    bool add(std::int64_t more) {
        time += more;
        const bool is_due = time >= std::max(first_noted_time, 2 * noted_time);
        noted_time = is_due ? time : noted_time;
        return is_due;
    }
};

/// An open data set. One that is opened later may take its place, and it is then noted without a name.
struct OpenSet {
    Handle handle;
    Text<120> name;
    Spent spent;
};

/// One copy of the library. The wheels of h5py and netCDF4 each bring their own.
struct Copy {
    std::uintptr_t base;
    Questions ask;
    OpenSet sets[128];
    /// Of all sets, since a program may open its set anew for each call.
    Spent spent;

    OpenSet& set_of(Handle handle) { return sets[static_cast<std::uint64_t>(handle) % std::size(sets)]; }
};

constinit Copy copies[3]{};
constinit std::atomic<int> notes_written = 0;

using Fields = Text<3072>;

void put_lengths(Fields& fields, std::string_view key, std::span<const Length> lengths) {
    fields << key << "=";
    for (const Length& length : lengths) {
        fields << (&length == lengths.data() ? "" : ",") << static_cast<std::int64_t>(length);
    }
    fields << std::string_view("\0", 1);
}

void put_chunks(Fields& fields, const Questions& ask, Handle set, Handle creation, std::span<Length> chunk) {
    ask.H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data());
    put_lengths(fields, "chunk", chunk);
    fields << "filters=";
    for (int index = 0; index < std::min(ask.H5Pget_nfilters(creation), 8); ++index) {
        unsigned flags = 0;
        unsigned level = 0;
        std::size_t values = 1;
        const int filter =
            ask.H5Pget_filter2(creation, static_cast<unsigned>(index), &flags, &values, &level, 0, nullptr, nullptr);
        fields << (index == 0 ? "" : ",") << filter << ":" << level;
    }
    fields << std::string_view("\0", 1);
    if (const Handle access = ask.H5Dget_access_plist(set); access > 0) {
        std::size_t bytes = 0;
        ask.H5Pget_chunk_cache(access, nullptr, &bytes, nullptr);
        fields.field("cache", static_cast<std::int64_t>(bytes));
        ask.H5Pclose(access);
    }
}

/// Returns false for a scalar, or a call that selects nothing.
bool put_shapes(Fields& fields, const Questions& ask, Handle set, Handle creation, Handle selected, bool is_chunked) {
    // H5S_ALL and its kin are no handles.
    constexpr Handle last_special_space = 2;
    const Handle whole = ask.H5Dget_space(set);
    if (whole <= 0) {
        return false;
    }
    selected = selected > last_special_space ? selected : whole;
    Length first[most_dimensions];
    Length last[most_dimensions];
    Length lengths[most_dimensions];
    const int dimensions = ask.H5Sget_simple_extent_dims(whole, &lengths[0], nullptr);
    const long long elements = ask.H5Sget_select_npoints(selected);
    const bool is_sound = dimensions > 0 && elements > 0 &&
                          ask.H5Sget_simple_extent_dims(selected, nullptr, nullptr) == dimensions &&
                          ask.H5Sget_select_bounds(selected, &first[0], &last[0]) >= 0;
    ask.H5Sclose(whole);
    if (is_sound) {
        const auto count = static_cast<std::size_t>(dimensions);
        put_lengths(fields.field("elements", elements), "shape", {lengths, count});
        put_lengths(fields, "first", {first, count});
        put_lengths(fields, "last", {last, count});
        if (is_chunked) {
            put_chunks(fields, ask, set, creation, {lengths, count});
        }
    }
    return is_sound;
}

__attribute__((noinline)) void note_set(const Questions& ask, const OpenSet& set, Handle handle, Handle selected,
                                        bool writes) {
    constexpr int chunked = 2;
    const Handle creation = ask.H5Dget_create_plist(handle);
    const int layout = creation > 0 ? ask.H5Pget_layout(creation) : -1;
    Fields fields;
    // A virtual one opens its sources when it is asked for its shape.
    if (layout >= 0 && layout <= chunked && put_shapes(fields, ask, handle, creation, selected, layout == chunked)) {
        if (const Handle type = ask.H5Dget_type(handle); type > 0) {
            fields.field("element_bytes", static_cast<std::int64_t>(ask.H5Tget_size(type)));
            ask.H5Tclose(type);
        }
        fields.field("name", set.name.view()).field("spent", set.spent.time);
        fields.field("writes", writes ? 1 : 0);
        char path[iotrace::longest_name] = {};
        ask.H5Fget_name(handle, &path[0], sizeof path - 1);
        Name file;
        file.set(nullptr, &path[0]);
        note("data_set", file.view(), fields.view());
    }
    if (creation > 0) {
        ask.H5Pclose(creation);
    }
}

using Transfer = int(Handle, Handle, Handle, Handle, Handle, void*);

template <class... Rest>
Handle open_with(Copy& copy, Function& function, Handle place, const char* name, Rest... rest) {
    const Handle opened =
        reinterpret_cast<Handle (*)(Handle, const char*, Rest...)>(function.find_next())(place, name, rest...);
    if (opened > 0) {
        copy.set_of(opened) = {.handle = opened};
        copy.set_of(opened).name << name;
    }
    return opened;
}

int on_transfer(Copy& copy, Function& function, Handle handle, Handle type, Handle memory, Handle selected,
                Handle options, void* buffer) {
    const std::int64_t start = now();
    const int result =
        reinterpret_cast<Transfer*>(function.find_next())(handle, type, memory, selected, options, buffer);
    if (result < 0 || !settings.samples_stacks) {
        return result;
    }
    OpenSet& set = copy.set_of(handle);
    if (set.handle != handle) {
        set = {.handle = handle};
    }
    const std::int64_t time = now() - start;
    const bool is_due_for_set = set.spent.add(time);
    if ((copy.spent.add(time) || (is_due_for_set && notes_written < most_notes)) && is_tracing()) {
        const KeptErrno kept;
        ++notes_written;
        note_set(copy.ask, set, handle, selected, !function.reads);
    }
    return result;
}

template <std::size_t number> bool adopt(const LoadedObject& object);

bool adopt_as(Copy& copy, const LoadedObject& object) {
    constexpr bool (*adopters[])(const LoadedObject&) = {adopt<0>, adopt<1>, adopt<2>};
    const auto is_in_use = [&](const Copy& one) {
        return std::ranges::any_of(all_functions(), [&](const Function& function) {
            return function.adopts == adopters[&one - &copies[0]] && function.replaced != nullptr;
        });
    };
    for (const Copy& other : copies) {
        if (is_in_use(other) && (other.base == object.base() || &other == &copy)) {
            return other.base == object.base() && &other == &copy;
        }
    }
    copy.base = object.base();
    return copy.ask.look_up(object);
}

template <std::size_t number> bool adopt(const LoadedObject& object) {
    return adopt_as(copies[number], object);
}

} // namespace

// clang-format off
#define IOSAGE_HDF5_HOOK(number, Result, name, parameters, how, ...) \
    Result wrap_##name##_##number parameters; \
    IOSAGE_FUNCTION function_##name##_##number{#name, #name, iotrace::Layer::no_file, \
        [] { return reinterpret_cast<void*>(wrap_##name##_##number); }, adopt<number>}; \
    Result wrap_##name##_##number parameters { return how(copies[number], function_##name##_##number, __VA_ARGS__); }

#define IOSAGE_HDF5_COPY(number) \
    IOSAGE_HDF5_HOOK(number, Handle, H5Oopen, (Handle place, const char* name, Handle a), open_with, place, name, a) \
    IOSAGE_HDF5_HOOK(number, Handle, H5Dopen2, (Handle place, const char* name, Handle a), open_with, place, name, a) \
    IOSAGE_HDF5_HOOK(number, Handle, H5Dcreate2, (Handle place, const char* name, Handle a, Handle b, Handle c, Handle d, Handle e), open_with, place, name, a, b, c, d, e) \
    IOSAGE_HDF5_HOOK(number, int, H5Dread, (Handle set, Handle a, Handle b, Handle c, Handle d, void* e), on_transfer, set, a, b, c, d, e) \
    IOSAGE_HDF5_HOOK(number, int, H5Dwrite, (Handle set, Handle a, Handle b, Handle c, Handle d, void* e), on_transfer, set, a, b, c, d, e)

IOSAGE_HDF5_COPY(0)
IOSAGE_HDF5_COPY(1)
IOSAGE_HDF5_COPY(2)
// clang-format on

} // namespace iosage::trace
