#include "fleet/scan/fleet_input.h"

#include "base/error.h"
#include "base/folders.h"
#include "base/input_file.h"
#include "fleet/job_table_file.h"
#include "formats/table.h"

namespace iosage::fleet {

std::unique_ptr<Store> open_fleet(const std::string& path) {
    if (is_folder(path)) {
        throw Error(ErrorKind::foreign, path, "this is a folder, not a store",
                    "scan it first: iosage fleet scan FOLDER --store FILE");
    }
    using formats::Content;
    const formats::InputFormat* format =
        is_file(path) ? formats::recognise(InputFile::open(path), {Content::store, Content::job_table}) : nullptr;
    if (format == nullptr || format->content == Content::store) {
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
