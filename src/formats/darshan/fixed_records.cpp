#include <algorithm>
#include <numeric>

#include "formats/darshan/byte_cursor.h"
#include "formats/darshan/records.h"

namespace iosage::darshan {
namespace {

/// Marks a stored word that the newest layout has no place for.
constexpr std::size_t discarded = SIZE_MAX;

/// Counters that a module gained, and the version that brought them.
struct Addition {
    Module module;
    std::uint32_t version;
    std::initializer_list<std::size_t> counters;
};

const std::array<Addition, 9> additions{{
    {Module::posix, 3, {posix::F_CLOSE_START_TIMESTAMP, posix::F_OPEN_END_TIMESTAMP}},
    {Module::posix,
     4,
     {posix::FILENOS, posix::DUPS, posix::RENAME_SOURCES, posix::RENAME_TARGETS, posix::RENAMED_FROM}},
    {Module::mpiio, 3, {mpiio::F_CLOSE_START_TIMESTAMP, mpiio::F_OPEN_END_TIMESTAMP}},
    {Module::stdio, 2, {stdio::FDOPENS}},
    {Module::h5f, 2, {h5f::F_CLOSE_START_TIMESTAMP, h5f::F_OPEN_END_TIMESTAMP}},
    {Module::h5f, 3, {h5f::FLUSHES, h5f::USE_MPIIO, h5f::F_META_TIME}},
    {Module::h5d, 2, {h5d::FILE_REC_ID}},
    {Module::pnetcdf_file, 2, {pnetcdf_file::F_CLOSE_START_TIMESTAMP, pnetcdf_file::F_OPEN_END_TIMESTAMP}},
    {Module::pnetcdf_file,
     3,
     {pnetcdf_file::REDEFS, pnetcdf_file::INDEP_WAITS, pnetcdf_file::COLL_WAITS, pnetcdf_file::SYNCS,
      pnetcdf_file::BYTES_READ, pnetcdf_file::BYTES_WRITTEN, pnetcdf_file::WAIT_FAILURES,
      pnetcdf_file::F_WAIT_START_TIMESTAMP, pnetcdf_file::F_WAIT_END_TIMESTAMP, pnetcdf_file::F_META_TIME,
      pnetcdf_file::F_WAIT_TIME}},
}};

/// For each word of an old record, its place in the newest layout.
std::vector<std::size_t> places_of_words(Module module, std::uint32_t version) {
    std::vector<std::size_t> places(info(module).record_words());
    std::iota(places.begin(), places.end(), 0);
    for (const Addition& addition : additions) {
        if (addition.module == module && addition.version > version) {
            for (const std::size_t counter : addition.counters) {
                std::erase(places, counter);
            }
        }
    }
    if (module == Module::posix && version == 1) {
        // The counts of fopen, fread, fwrite and fseek, which later moved to STDIO.
        places.insert(std::ranges::find(places, posix::MMAPS) + 1, 4, discarded);
    }
    return places;
}

void swap_words(std::span<Word> words, const ModuleInfo& layout, std::size_t stride) {
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::size_t word = at % stride;
        const bool is_uuid = layout.trailing_words > 0 && word >= layout.counters_end() &&
                             word < layout.counters_end() + uuid_pair_words;
        if (!is_uuid) {
            words[at] = swap_bytes(words[at]);
        }
    }
}

void upgrade(std::span<const Word> words, std::span<const std::size_t> places, DecodedRecords& decoded) {
    const Module module = decoded.table.module();
    const auto stream_opens = static_cast<std::size_t>(std::ranges::find(places, discarded) - places.begin());
    std::vector<Word> record = unmeasured_record(module);
    decoded.table.reserve(words.size() / places.size());
    for (; !words.empty(); words = words.subspan(places.size())) {
        if (stream_opens < places.size() && Record(words.data()).integer(stream_opens) > 0) {
            ++decoded.mixed_records;
            continue;
        }
        for (std::size_t word = 0; word < places.size(); ++word) {
            if (places[word] != discarded) {
                record[places[word]] = words[word];
            }
        }
        if (module == Module::pnetcdf_file) {
            // The two integers of the old versions are independent and collective opens.
            record[pnetcdf_file::OPENS] += record[pnetcdf_file::CREATES];
            record[pnetcdf_file::CREATES] = integer_word(-1);
        }
        decoded.table.append(Record(record.data()));
    }
}

} // namespace

std::uint32_t newest_version(Module module) {
    switch (module) {
    case Module::posix:
        return 4;
    case Module::mpiio:
    case Module::h5f:
    case Module::pnetcdf_file:
    case Module::dxt_mpiio:
        return 3;
    case Module::h5d:
    case Module::lustre:
    case Module::stdio:
    case Module::dxt_posix:
        return 2;
    default:
        return 1;
    }
}

DecodedRecords decode_records(Module module, std::uint32_t version, bool swapped, Buffer bytes) {
    const bool is_newest = version == newest_version(module);
    const std::vector<std::size_t> places = is_newest ? std::vector<std::size_t>() : places_of_words(module, version);
    const std::size_t stride = is_newest ? info(module).record_words() : places.size();
    DecodedRecords decoded{RecordTable(module), bytes.size() % (stride * sizeof(Word)), 0};
    bytes.truncate(bytes.size() - decoded.leftover_bytes);
    const std::span<Word> words(reinterpret_cast<Word*>(bytes.data()), bytes.size() / sizeof(Word));
    if (swapped) {
        swap_words(words, info(module), stride);
    }
    if (is_newest) {
        decoded.table = RecordTable(module, std::move(bytes));
    } else {
        upgrade(words, places, decoded);
    }
    return decoded;
}

} // namespace iosage::darshan
