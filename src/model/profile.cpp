#include "model/profile.h"

namespace iosage {

Profile::Profile() {
    for (const Module module : all_modules) {
        table(module) = RecordTable(module);
    }
}

} // namespace iosage
