#include "guard/check/policy.h"

#include <fnmatch.h>

#include "guard/check/system.h"
#include "trace/preload/text.h"

namespace iosage::guard {

Policy::Policy(std::string_view text) : text_(text) {
    // With the top bit set it is no process's number, which `is_filtered` relies on.
    key_ = static_cast<std::uint32_t>(trace::hash_of((*this)[Field::node_folder])) | 0x8000'0000U;
}

std::string_view Policy::operator[](Field field) const {
    std::string_view first;
    any(field, [&](std::string_view value) {
        first = value;
        return true;
    });
    return first;
}

std::string_view Policy::own_folder_of(std::string_view path) const {
    std::string_view found;
    any(Field::own, [&](std::string_view folder) {
        found = is_within(path, folder) ? folder : found;
        return !found.empty();
    });
    return found;
}

bool Policy::is_disposable(const char* path) const {
    return any(Field::disposable, [&](std::string_view pattern) {
        return is_within(path, pattern) || with_joined({pattern}, [&](const char* text) {
                   return ::fnmatch(text, path, FNM_PATHNAME | FNM_PERIOD | FNM_LEADING_DIR) == 0;
               });
    });
}

bool Policy::may_run_unguarded(std::string_view program) const {
    return any(Field::unguarded, [&](std::string_view name) { return last_part(name) == last_part(program); });
}

} // namespace iosage::guard
