#include "formats/darshan/job_record.h"

#include "base/text.h"
#include "formats/darshan/byte_cursor.h"

namespace iosage::darshan {
namespace {

constexpr std::size_t metadata_bytes = 1024;

struct Instant {
    double seconds;
    double fraction;
};

Instant read_instant(ByteCursor& cursor, bool has_nanoseconds) {
    const auto seconds = static_cast<double>(cursor.i64());
    return {seconds, has_nanoseconds ? static_cast<double>(cursor.i64()) / 1e9 : 0};
}

} // namespace

std::optional<Job> decode_job(std::string_view bytes, const Header& header) {
    if (bytes.size() < (header.is_long ? 56 : 40) + metadata_bytes) {
        return std::nullopt;
    }
    ByteCursor cursor(bytes, header.swapped);
    Job job;
    job.user_id = cursor.i64();
    const Instant start = read_instant(cursor, header.is_long);
    const Instant end = read_instant(cursor, header.is_long);
    job.start_time = start.seconds + start.fraction;
    if (end.seconds != 0) {
        job.end_time = end.seconds + end.fraction;
        // Times in whole seconds count both the first and the last second.
        job.runtime_seconds =
            (end.seconds - start.seconds) + (end.fraction - start.fraction) + (header.is_long ? 0 : 1);
    }
    job.processes = cursor.i64();
    job.id = cursor.i64();
    for (const std::string_view line : split(cursor.text(metadata_bytes), '\n')) {
        const std::size_t equals = line.find('=');
        if (equals != std::string_view::npos) {
            job.metadata.emplace_back(line.substr(0, equals), line.substr(equals + 1));
        }
    }
    const std::string_view text = cursor.text(cursor.left());
    const std::string_view command = text.substr(0, text.find('\n'));
    job.command = trim(command);
    job.mounts = MountTable(text.substr(command.size()));
    return job;
}

bool decode_names(std::string_view bytes, const Header& header, NameTable& names) {
    constexpr std::size_t usual_entry_bytes = 48;
    names.reserve(bytes.size() / usual_entry_bytes + 1, bytes.size());
    const bool length_prefixed = header.format == "3.00";
    ByteCursor cursor(bytes, header.swapped);
    while (cursor.left() >= sizeof(RecordId) + (length_prefixed ? 4 : 1)) {
        const RecordId id = cursor.u64();
        const std::size_t length = length_prefixed ? cursor.u32() : cursor.rest().find('\0');
        if (length > cursor.left()) {
            return false;
        }
        names.add(id, cursor.bytes(length));
        cursor.bytes(length_prefixed ? 0 : 1);
    }
    return cursor.left() == 0;
}

} // namespace iosage::darshan
