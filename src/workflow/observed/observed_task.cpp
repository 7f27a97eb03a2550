#include "workflow/observed/observed_task.h"

#include <cmath>

#include "base/units.h"
#include "core/file_family.h"

namespace iosage::workflow {

void FileAccess::add(const FileAccess& other) {
    for (const auto sum : {&FileAccess::bytes_read, &FileAccess::bytes_written, &FileAccess::requests,
                           &FileAccess::metadata_calls, &FileAccess::seconds, &FileAccess::metadata_seconds}) {
        this->*sum += other.*sum;
    }
    for (const auto most : {&FileAccess::workers, &FileAccess::read_extent, &FileAccess::write_extent}) {
        this->*most = std::max(this->*most, other.*most);
    }
    for (const auto flag : {&FileAccess::exists, &FileAccess::appends, &FileAccess::is_collective}) {
        this->*flag = this->*flag || other.*flag;
    }
    reading.cover(other.reading);
    writing.cover(other.writing);
}

bool is_data_file(std::string_view path) {
    return !path.empty() && !path.starts_with('<') && path != unnamed_file && !is_system_file(path) &&
           !is_software(path);
}

double requests_of_stream(double calls, double bytes) {
    return std::min(calls, std::ceil(bytes / (4 * KiB)));
}

} // namespace iosage::workflow
