#include "trace/preload/function.h"

#include "trace/preload/objects.h"

namespace iosage::trace {

void* Function::look_up() {
    void* found = find_behind_tracer(next_name);
    next.store(found, std::memory_order_relaxed);
    return found;
}

void resolve_functions() {
    bool is_behind = false;
    for_each_object([&](const dl_phdr_info& info) {
        const LoadedObject object(info);
        bool has_all = is_behind;
        for (Function& function : is_behind ? all_functions() : std::span<Function>()) {
            if (function.hook == nullptr && function.next == nullptr) {
                function.next = object.address_of(object.find(function.next_name));
                has_all = has_all && function.next != nullptr;
            }
        }
        is_behind = is_behind || object.is_tracer();
        return has_all;
    });
}

} // namespace iosage::trace
