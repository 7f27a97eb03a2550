#include "formats/dftracer/hashes.h"

#include "formats/dftracer/record_reader.h"

namespace iosage::dftracer {

std::optional<HashKind> defined_hash(const Record& record) {
    if (record.kind() != RecordKind::metadata || !record.has(Field::label) || !record.has(Field::value)) {
        return std::nullopt;
    }
    const std::string_view name = record[Field::name];
    if (name == "FH") {
        return HashKind::file;
    }
    if (name == "HH") {
        return HashKind::host;
    }
    return name == "SH" ? std::optional(HashKind::text) : std::nullopt;
}

std::string_view TraceHashes::meaning(HashKind kind, std::string_view hash) const {
    const std::lock_guard lock(mutex_);
    for (std::size_t index = 0; !is_scanned_ && index < files_.size(); ++index) {
        scan(*files_[index].open());
    }
    is_scanned_ = true;
    const auto& meanings = meanings_[static_cast<std::size_t>(kind)];
    const auto known = meanings.find(hash);
    return known == meanings.end() ? hash : known->second;
}

void TraceHashes::scan(const InputFile& file) const {
    RecordReader records(file);
    while (const Record* record = records.next()) {
        if (const auto kind = defined_hash(*record)) {
            meanings_[static_cast<std::size_t>(*kind)].try_emplace(std::string((*record)[Field::value]),
                                                                   (*record)[Field::label]);
        }
    }
}

void FileHashes::define(HashKind kind, const Record& record) {
    TextMap<Meaning>& meanings = meanings_[static_cast<std::size_t>(kind)];
    // Every forked worker defines the same hashes again, which must not cost memory.
    Meaning& known = meanings.entry({record[Field::value]}, [] { return Meaning(); });
    if (known.text != record[Field::label]) {
        known = {meanings.keep(record[Field::label])};
    }
}

std::string FileHashes::text(HashKind kind, const Record& record, Field hashed, Field plain) {
    return std::string(record.has(hashed) ? meaning(kind, record[hashed]).text : record[plain]);
}

} // namespace iosage::dftracer
