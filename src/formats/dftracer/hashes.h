#pragma once

#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/text_map.h"
#include "formats/dftracer/record.h"
#include "formats/files.h"

namespace iosage::dftracer {

enum class HashKind : std::uint8_t { file, host, text };
inline constexpr std::size_t hash_kinds = 3;

/// What a metadata record defines, if it defines a hash.
std::optional<HashKind> defined_hash(const Record& record);

/// The first definition of each hash in any file, for traces that were split or merged. The files are scanned on the
/// first question, which an ordinary trace never asks. Any thread may use it.
class TraceHashes {
public:
    explicit TraceHashes(std::span<const formats::LazyFile> files) : files_(files) {}

    /// The hash itself if no file defines it.
    [[nodiscard]] std::string_view meaning(HashKind kind, std::string_view hash) const;

private:
    void scan(const InputFile& file) const;

    std::span<const formats::LazyFile> files_;
    mutable std::mutex mutex_;
    mutable bool is_scanned_ = false;
    mutable std::array<std::map<std::string, std::string, std::less<>>, hash_kinds> meanings_;
};

/// The hashes of one file, as far as it has been read. They can collide, so the latest definition holds.
class FileHashes {
public:
    struct Meaning {
        std::string_view text;
        /// For the reader to keep the Catalogue's number of a path.
        std::optional<std::uint32_t> number;
    };

    /// Without a fallback, an undefined hash means nothing.
    explicit FileHashes(const TraceHashes* fallback = nullptr) : fallback_(fallback) {}

    void define(HashKind kind, const Record& record);

    /// Valid until the next call.
    Meaning& meaning(HashKind kind, std::string_view hash) {
        TextMap<Meaning>& meanings = meanings_[static_cast<std::size_t>(kind)];
        return meanings.entry(
            {hash}, [&] { return Meaning{meanings.keep(fallback_ != nullptr ? fallback_->meaning(kind, hash) : "")}; });
    }

    /// A string that a record gives as a hash or, in older traces, in full.
    std::string text(HashKind kind, const Record& record, Field hashed, Field plain);

private:
    const TraceHashes* fallback_;
    std::array<TextMap<Meaning>, hash_kinds> meanings_;
};

} // namespace iosage::dftracer
