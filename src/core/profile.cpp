#include "core/profile.h"

namespace iosage::inline core {

Profile::Profile() {
    for (const Module module : all_modules) {
        table(module) = RecordTable(module);
    }
}

} // namespace iosage::inline core
