#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "formats/recorder/grammar.h"
#include "formats/recorder/header.h"
#include "formats/recorder/sections.h"
#include "formats/recorder/signature.h"

namespace iosage::recorder {

/// A call's start and end, as they are stored.
inline constexpr std::uint64_t time_pair_bytes = 8;

/// Recorder's CST: the distinct calls with their arguments, each parsed once.
class SignatureTable {
public:
    SignatureTable(Buffer bytes, const Header& header, const std::string& name);
    SignatureTable(const SignatureTable&) = delete;
    SignatureTable& operator=(const SignatureTable&) = delete;

    [[nodiscard]] std::size_t size() const { return signatures_.size(); }
    [[nodiscard]] const Signature& operator[](std::size_t id) const { return signatures_[id]; }

private:
    Signature parse_key(std::string_view key, const Header& header, const std::string& name);

    /// The signatures point into these two.
    Buffer bytes_;
    FunctionTable functions_;
    std::vector<Signature> signatures_;
};

/// Finds a rank's signatures, grammar and timestamps, in any layout. The constructor throws for what all
/// ranks share, and the other functions for what is one rank's.
class RawTables {
public:
    struct StoredTimes {
        Section content;
        /// How many calls there should be times for, if the trace says.
        std::optional<std::uint64_t> calls;
    };

    explicit RawTables(const std::string& path);

    [[nodiscard]] const Header& header() const { return header_; }
    [[nodiscard]] const Sections& sections() const { return sections_; }

    [[nodiscard]] std::shared_ptr<const SignatureTable> signatures(std::int64_t rank) const;
    [[nodiscard]] Grammar grammar(std::int64_t rank, const SignatureTable& signatures) const;
    [[nodiscard]] StoredTimes times(std::int64_t rank) const;
    /// Ranks with the same number have the same calls.
    [[nodiscard]] std::int64_t grammar_id(std::int64_t rank) const;

private:
    struct Piece {
        Section content;
        std::uint64_t stated_bytes = 0;
    };

    [[nodiscard]] Buffer content_of(const Section& section) const;
    void find_times();
    void find_grammars();

    Sections sections_;
    Header header_;
    std::shared_ptr<const SignatureTable> merged_signatures_;
    std::vector<std::uint32_t> grammar_ids_;
    std::vector<Section> merged_grammars_;
    std::vector<Piece> times_;
};

} // namespace iosage::recorder
