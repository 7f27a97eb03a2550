#include "fleet/scan/fleet_input.h"

#include <filesystem>

#include "base/error.h"
#include "base/input_file.h"
#include "fleet/job_table_file.h"

namespace iosage::fleet {

std::unique_ptr<Store> open_fleet(const std::string& path) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) {
        throw Error(ErrorKind::foreign, path, "this is a folder, not a store",
                    "scan it first: iosage fleet scan FOLDER --store FILE");
    }
    if (!std::filesystem::is_regular_file(path, ignored) || sqlite::is_database(path) ||
        !looks_like_job_table(InputFile::open(path).head())) {
        return std::make_unique<Store>(path, Store::Access::read);
    }
    auto store = std::make_unique<Store>();
    StoreWriter writer(*store);
    for (const JobEntry& entry : read_job_table(read_file(path), path)) {
        writer.add(entry);
    }
    writer.commit();
    return store;
}

} // namespace iosage::fleet
