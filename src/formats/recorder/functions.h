#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string_view>

#include "base/text_map.h"
#include "core/call.h"

namespace iosage::recorder {

/// Which of a function's arguments mean what. They count from 0.
struct Places {
    static constexpr int none = -1;
    static constexpr int last = -2;

    int path = none;
    int handle = none;
    /// Bytes, or items of `item_bytes` or `type`.
    int count = none;
    int item_bytes = none;
    int type = none;
    int offset = none;
    int whence = none;
    int mode = none;
};

/// The functions whose offsets Recorder's patterns may rewrite.
inline constexpr std::size_t pattern_function_count = 11;

struct Function {
    /// Counts from 0 within its table.
    std::size_t number = 0;
    Call call;
    Places places;
    /// Below `pattern_function_count`.
    std::optional<std::size_t> pattern;
    /// MPI_File_set_view, whose offset and type are the view's displacement and unit.
    bool sets_view = false;
    /// An HDF5 call on a file's object. Recorder stores no return values, so the object's id says nothing.
    bool has_opaque_handle = false;
};

/// Describes each function once.
class FunctionTable {
public:
    const Function& library_function(std::string_view name);
    const Function& program_function(std::string_view name);

private:
    TextMap<const Function*> of_libraries_;
    TextMap<const Function*> of_program_;
    std::deque<Function> functions_;
};

EventLayer layer_of(std::string_view function);

} // namespace iosage::recorder
