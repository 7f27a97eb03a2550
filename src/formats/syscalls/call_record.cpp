#include "formats/syscalls/call_record.h"

#include <algorithm>

#include "base/text.h"

namespace iosage::syscalls {

CallTraits traits_of(std::string_view name) {
    struct Group {
        std::string_view names;
        CallTraits traits;
    };
    static constexpr auto groups = std::to_array<Group>({
        {"read write pread pwrite pread64 pwrite64", {"datacall", Role::other, true}},
        {"mmap munmap", {"datacall"}},
        {"open open64 open_variadic open64_variadic creat creat64", {"metadatacall", Role::open}},
        {"openat openat_variadic", {"metadatacall", Role::open_at}},
        {"fopen fopen64", {"metadatacall", Role::open_stream}},
        {"close fclose", {"metadatacall", Role::close}},
        {"unlinkat", {"metadatacall", Role::at_folder}},
        {"renameat", {"metadatacall", Role::rename_at}},
        {"fstatfs fstatfs64 statfs statfs64 unlink rename sync", {"metadatacall"}},
        {"mkdir rmdir mknod", {"directorycall"}},
        {"mkdirat mknodat", {"directorycall", Role::at_folder}},
        {"getxattr setxattr listxattr lgetxattr lsetxattr llistxattr fgetxattr fsetxattr flistxattr",
         {"extendedattributecall"}},
        {"socket", {"specialcall", Role::socket}},
        {"fcntl", {"specialcall"}},
    });
    for (const Group& group : groups) {
        if (std::ranges::count(split_words(group.names), name) > 0) {
            return group.traits;
        }
    }
    return {"unknown"};
}

} // namespace iosage::syscalls
