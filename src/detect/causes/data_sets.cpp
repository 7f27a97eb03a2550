#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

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

std::string filter_name(std::int64_t number, std::int64_t setting) {
    static const std::map<std::int64_t, std::string_view> names{
        {2, "shuffle"}, {3, "fletcher32"}, {4, "szip"},    {5, "nbit"},    {6, "scaleoffset"}, {307, "bzip2"},
        {32000, "lzf"}, {32001, "blosc"},  {32004, "lz4"}, {32013, "zfp"}, {32015, "zstd"}};
    const auto known = names.find(number);
    return number == 1 ? fmt::format("gzip {}", setting)
                       : (known == names.end() ? fmt::format("filter {}", number) : std::string(known->second));
}

DataSet from_note(const NotedDataSet& noted) {
    DataSet set{noted.name, noted.chunk, noted.element_bytes, false, noted.shape};
    for (const auto& [number, setting] : noted.filters) {
        set.filters.push_back(filter_name(number, setting));
    }
    set.cache_bytes = noted.cache_bytes;
    set.bytes_per_call = noted.elements * noted.element_bytes;
    set.is_written = noted.is_written;
    double chunks = 1;
    double span = 0;
    for (std::size_t axis = 0; axis < noted.shape.size(); ++axis) {
        set.accessed.push_back(noted.last[axis] - noted.first[axis] + 1);
        span = span * static_cast<double>(noted.shape[axis]) + static_cast<double>(set.accessed.back() - 1);
        if (!noted.chunk.empty()) {
            const std::int64_t along = noted.last[axis] / noted.chunk[axis] - noted.first[axis] / noted.chunk[axis] + 1;
            chunks *= static_cast<double>(along);
        }
    }
    // Scattered elements need not touch all chunks of their box.
    set.chunks_per_call = noted.chunk.empty() ? 0 : std::min(chunks, noted.elements);
    set.touched_bytes =
        noted.chunk.empty() ? (span + 1) * noted.element_bytes : set.chunks_per_call * set.chunk_bytes().value_or(0);
    return set;
}

std::string describe_call(const DataSet& set) {
    const std::string text = fmt::format("a typical {} takes {} ({})", set.is_written ? "write" : "read",
                                         fmt::join(set.accessed, " × "), format_bytes(set.bytes_per_call));
    const std::string more =
        set.amplification() < 2 ? "" : fmt::format(", {} times as much", format_count(std::round(set.amplification())));
    if (set.chunk.empty()) {
        return more.empty()
                   ? text
                   : fmt::format("{}, and spans {} of the file{}", text, format_bytes(set.touched_bytes), more);
    }
    return fmt::format("{} and touches {} with {}{}{}", text, format_count(set.chunks_per_call, "chunk"),
                       format_bytes(set.touched_bytes), more,
                       set.cache_bytes && !more.empty() ? "; the chunk cache holds " + format_bytes(*set.cache_bytes)
                                                        : "");
}

std::string describe(const DataSet& set, const FileUse& file) {
    const auto bytes = set.chunk_bytes();
    std::string text = fmt::format("the costliest data set{}{} ", set.name.empty() ? "" : ", ",
                                   set.name.empty() ? "" : set.name + ',');
    text += bytes ? fmt::format("has chunks of {} element{} ({})", fmt::join(set.chunk, " × "),
                                *bytes == set.element_bytes ? "" : "s", format_bytes(*bytes))
                  : "is not chunked";
    if (!set.filters.empty()) {
        text += fmt::format(", filtered with {}", fmt::join(set.filters, " and "));
    }
    // Only a log says what was asked for.
    if (file.modules.has(Module::mpiio) && set.accessed.empty()) {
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

std::optional<DataSet> noted_data_set(const JobView& job, const FileList& files) {
    if (job.profile().sampled_run == nullptr || job.profile().sampled_run->data_sets.empty()) {
        return std::nullopt;
    }
    std::set<RecordId> ids;
    std::ranges::transform(files, std::inserter(ids, ids.end()),
                           [&](std::uint32_t file) { return job.activity().files[file].id; });
    const NotedDataSet* costliest = nullptr;
    for (const NotedDataSet& noted : job.profile().sampled_run->data_sets) {
        if (ids.contains(noted.file) && (costliest == nullptr || noted.seconds > costliest->seconds)) {
            costliest = &noted;
        }
    }
    return costliest == nullptr ? std::nullopt : std::optional(from_note(*costliest));
}

void add_data_set(const JobView& job, Finding& finding) {
    const Profile& profile = job.profile();
    if (auto noted = noted_data_set(job, finding.members)) {
        finding.evidence.push_back({"", describe(*noted, job.activity().files[finding.members[0]])});
        finding.evidence.push_back({"amplification", describe_call(*noted), noted->amplification(), 0});
        finding.data_set = std::move(noted);
    }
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
