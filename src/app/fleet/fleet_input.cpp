#include "app/fleet/fleet_input.h"

#include <filesystem>

#include "base/error.h"
#include "base/input_file.h"
#include "fleet/job_table_file.h"

namespace iosage {

std::unique_ptr<fleet::Store> open_fleet(const std::string& path) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) {
        throw Error(ErrorKind::foreign, path, "this is a folder, not a store",
                    "scan it first: iosage fleet scan FOLDER --store FILE");
    }
    if (!std::filesystem::is_regular_file(path, ignored) || store::is_database(path) ||
        !fleet::looks_like_job_table(InputFile::open(path).head())) {
        return std::make_unique<fleet::Store>(path, fleet::Store::Access::read);
    }
    auto store = std::make_unique<fleet::Store>();
    fleet::StoreWriter writer(*store);
    for (const fleet::JobEntry& entry : fleet::read_job_table(read_file(path), path)) {
        writer.add(entry);
    }
    writer.commit();
    return store;
}

} // namespace iosage
