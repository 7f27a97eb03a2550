#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/units.h"
#include "detect/finding.h"

namespace iosage::detect {
namespace {

/// Its record's name is "file:data set", and its chunk's dimensions come last first.
DataSet read_data_set(Record record, std::string_view name) {
    DataSet set{
        std::string(name), {}, record.amount(h5d::DATATYPE_SIZE), record.integer(h5d::USE_MPIIO_COLLECTIVE) > 0};
    for (std::size_t word = h5d::CHUNK_SIZE_D5; word >= h5d::CHUNK_SIZE_D1; --word) {
        if (record.integer(word) > 0) {
            set.chunk.push_back(record.integer(word));
        }
    }
    return set;
}

std::string describe(const DataSet& set, const FileUse& file) {
    const auto bytes = set.chunk_bytes();
    std::string text = fmt::format("the costliest data set{}{} ", set.name.empty() ? "" : ", ",
                                   set.name.empty() ? "" : set.name + ',');
    text += bytes ? fmt::format("has chunks of {} element{} ({})", fmt::join(set.chunk, " × "),
                                *bytes == set.element_bytes ? "" : "s", format_bytes(*bytes))
                  : "is not chunked";
    if (file.modules.has(Module::mpiio)) {
        text += !set.asks_for_collective ? "; collective I/O was not asked for"
                : file.is_collective     ? "; collective I/O was asked for"
                                         : "; collective I/O was asked for, but HDF5 made independent calls";
    }
    return text;
}

} // namespace

std::optional<double> DataSet::chunk_bytes() const {
    double bytes = element_bytes;
    for (const std::int64_t length : chunk) {
        bytes *= static_cast<double>(length);
    }
    return chunk.empty() ? std::nullopt : std::optional(bytes);
}

void add_data_set(const JobView& job, Finding& finding) {
    const Profile& profile = job.profile();
    if (profile.table(Module::h5d).empty() || profile.resolution == Resolution::totals) {
        return;
    }
    std::map<std::string_view, const FileUse*> files;
    for (const std::uint32_t member : finding.members) {
        if (const FileUse& file = job.activity().files[member]; file.modules.has(Module::h5d)) {
            files.emplace(file.name, &file);
        }
    }
    double most_seconds = 0;
    const FileUse* holder = nullptr;
    for (const Record record : profile.table(Module::h5d)) {
        const double seconds = record.seconds(h5d::F_READ_TIME) + record.seconds(h5d::F_WRITE_TIME);
        const std::string_view name = seconds > most_seconds ? profile.names.find(record.id()).value_or("") : "";
        const std::size_t colon = name.rfind(':');
        if (const auto file = colon == std::string_view::npos ? files.end() : files.find(name.substr(0, colon));
            file != files.end()) {
            most_seconds = seconds;
            holder = file->second;
            finding.data_set =
                read_data_set(record, name.substr(colon + (name.substr(colon).starts_with("://") ? 2 : 1)));
        }
    }
    if (finding.data_set && holder != nullptr) {
        finding.evidence.push_back({"", describe(*finding.data_set, *holder)});
    }
}

} // namespace iosage::detect
