#include "function.h"

#include "objects.h"

extern "C" {
extern iosage::tracer::Function __start_iosage_functions[] __attribute__((visibility("hidden")));
extern iosage::tracer::Function __stop_iosage_functions[] __attribute__((visibility("hidden")));
}

namespace iosage::tracer {

std::span<Function> all_functions() {
    return {&__start_iosage_functions[0], &__stop_iosage_functions[0]};
}

std::uint32_t Function::number() const {
    return static_cast<std::uint32_t>(this - __start_iosage_functions);
}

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

} // namespace iosage::tracer
