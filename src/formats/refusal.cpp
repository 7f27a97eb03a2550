#include <fmt/format.h>

#include <array>

#include "base/text.h"
#include "formats/darshan/header.h"
#include "formats/table.h"

namespace iosage::formats {
namespace {

using namespace std::string_view_literals;

struct Signature {
    std::size_t offset;
    std::string_view bytes;
    std::string_view kind;
    std::string_view help;
};

constexpr std::string_view find_the_log = "give the job's Darshan log; iosage --last or iosage --job ID finds it";

constexpr std::array<Signature, 9> signatures{{
    {0,
     "\xFD"
     "7zXZ",
     "compressed with xz", "unpack it on the way in: xz -dc FILE | iosage -"},
    {0, "\x28\xB5\x2F\xFD", "compressed with zstd", "unpack it on the way in: zstd -dc FILE | iosage -"},
    {0, "\x1F\x8B", "compressed twice", "unpack it once, and try again"},
    {0, "PK\x03\x04", "a zip archive", "unpack it, and give the folder"},
    {257, "ustar", "a tar archive", "unpack it, and give the folder"},
    {0, "version https://git-lfs", "a Git LFS pointer", "fetch its content with: git lfs pull"},
    {0, "\x89HDF", "an HDF5 data file", find_the_log},
    {0, "CDF", "a netCDF data file", find_the_log},
    {0,
     "\x7F"
     "ELF",
     "a program", find_the_log},
}};

bool starts_with_version(std::string_view head, char major) {
    return head.size() >= 5 && head[0] == major && head[1] == '.' && is_digit(head[2]) && is_digit(head[3]) &&
           head[4] == '\0';
}

/// Darshan writes the header last, so an unfinished log starts with zeros.
bool lacks_header(std::string_view head) {
    constexpr std::size_t short_header_bytes = 360;
    const std::size_t data = head.find_first_not_of('\0');
    return data != std::string_view::npos && data >= short_header_bytes && head[data] == '\x78';
}

} // namespace

Error explain_unreadable(const InputFile& file) {
    const std::string& name = file.name();
    Probe probe(file);
    const std::string_view head = probe.bytes();
    if (name.ends_with(".darshan_partial") || lacks_header(head)) {
        return {
            ErrorKind::truncated, name,
            "the log was never finalised: the job died while Darshan was writing it, or is still ending",
            "run the job again and let it exit normally (through MPI_Finalize), within its time limit and disk quota"};
    }
    if (head.empty()) {
        return {ErrorKind::truncated, name, "the file is empty",
                "copy it again; if the original is empty too, the job was killed or its disk was full"};
    }
    if ((head.starts_with("2.") && darshan::has_magic(head)) || starts_with_version(head, '1')) {
        return {ErrorKind::unsupported, name,
                fmt::format("this is a Darshan {}.x log (format {}), and only 3.x logs can be read", head[0],
                            head.substr(0, 4)),
                "no converter exists: record the job again with Darshan 3, or view this log with the darshan-parser of "
                "its own release"};
    }
    if (head.size() < 16 &&
        (starts_with_version(head, '3') || "3.41"sv.starts_with(head) || (head.starts_with("3.") && head.size() < 5))) {
        return {ErrorKind::truncated, name,
                fmt::format("truncated: the file has only {} bytes of a log's header", head.size()),
                "copy the log again"};
    }
    if (starts_with_version(head, '3')) {
        return {ErrorKind::invalid, name, "the header is damaged: Darshan's magic number is missing",
                "copy the log again in binary mode"};
    }
    for (const Signature& signature : signatures) {
        if (head.size() >= signature.offset && head.substr(signature.offset).starts_with(signature.bytes)) {
            return {ErrorKind::foreign, name, fmt::format("not a Darshan log: it is {}", signature.kind),
                    signature.help};
        }
    }
    if (const InputFormat* other = recognise(file, {Content::workflow, Content::snapshots, Content::job_table})) {
        return {ErrorKind::foreign, name, fmt::format("not a Darshan log: it is {}", other->name),
                other->content == Content::job_table ? "iosage fleet stats reads it" : "iosage workflow reads it"};
    }
    return {ErrorKind::foreign, name, "not " + names_of(job_contents), find_the_log};
}

} // namespace iosage::formats
