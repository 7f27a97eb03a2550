#include "formats/recorder/raw_tables.h"

#include <algorithm>

#include "formats/darshan/byte_cursor.h"
#include "formats/recorder/damage.h"
#include "formats/recorder/timestamps.h"

namespace iosage::recorder {
namespace {

/// The array of one number per rank that starts a section.
Buffer rank_array(const Section& section, std::int64_t ranks, std::size_t number_bytes) {
    const std::uint64_t bytes = static_cast<std::uint64_t>(ranks) * number_bytes;
    if (section.size() < bytes) {
        throw cut_short(section.name(), "the list of ranks");
    }
    return section.slice(0, bytes).read();
}

} // namespace

RawTables::RawTables(const std::string& path) : sections_(path), header_(read_header(sections_)) {
    if (header_.has_blocks()) {
        find_times();
    }
    if (header_.is_merged) {
        find_grammars();
        const Section table = header_.has_blocks() ? sections_.open(SectionKind::signatures)
                                                   : sections_.open(SectionKind::rank_signatures, 0);
        merged_signatures_ = std::make_shared<SignatureTable>(content_of(table), header_, table.name());
    }
}

void RawTables::find_times() {
    const Section file = sections_.open(SectionKind::timestamps);
    const Buffer sizes = rank_array(file, header_.ranks, sizeof(std::uint64_t));
    Section rest = file.slice(sizes.size());
    for (darshan::ByteCursor cursor(sizes.view(), false); cursor.left() > 0;) {
        const std::uint64_t bytes = cursor.u64();
        times_.push_back({rest.slice(0, bytes), bytes});
        rest = rest.slice(bytes);
    }
}

void RawTables::find_grammars() {
    const Buffer ids = rank_array(sections_.open(SectionKind::grammar_ids), header_.ranks, sizeof(std::uint32_t));
    for (darshan::ByteCursor cursor(ids.view(), false); cursor.left() > 0;) {
        grammar_ids_.push_back(cursor.u32());
    }
    if (!header_.has_blocks()) {
        return;
    }
    Section rest = sections_.open(SectionKind::grammars);
    while (rest.size() >= Block::header_bytes && merged_grammars_.size() < grammar_ids_.size()) {
        merged_grammars_.push_back(rest);
        rest = rest.slice(Block::header_bytes + Block::at(rest).compressed.size());
    }
    // Stands for the grammars that a cut file has lost.
    merged_grammars_.push_back(rest.slice(0, 0));
}

Buffer RawTables::content_of(const Section& section) const {
    return header_.has_blocks() ? Block::at(section).inflate() : section.read();
}

std::shared_ptr<const SignatureTable> RawTables::signatures(std::int64_t rank) const {
    if (merged_signatures_) {
        return merged_signatures_;
    }
    const Section table = sections_.open(SectionKind::rank_signatures, rank);
    return std::make_shared<SignatureTable>(content_of(table), header_, table.name());
}

std::int64_t RawTables::grammar_id(std::int64_t rank) const {
    return header_.is_merged ? grammar_ids_.at(static_cast<std::size_t>(rank)) : rank;
}

Grammar RawTables::grammar(std::int64_t rank, const SignatureTable& signatures) const {
    const std::int64_t id = grammar_id(rank);
    const Section section = merged_grammars_.empty()
                                ? sections_.open(SectionKind::rank_grammar, id)
                                : merged_grammars_[std::min(static_cast<std::size_t>(id), merged_grammars_.size() - 1)];
    return {content_of(section).view(), signatures.size(), section.name()};
}

RawTables::StoredTimes RawTables::times(std::int64_t rank) const {
    if (!header_.has_blocks()) {
        return {sections_.open(SectionKind::rank_timestamps, rank), std::nullopt};
    }
    const Piece& piece = times_.at(static_cast<std::size_t>(rank));
    if (!header_.has_compressed_timestamps || piece.stated_bytes == 0) {
        return {piece.content, piece.stated_bytes / Timestamps::pair_bytes};
    }
    const Block block = Block::at(piece.content);
    return {block.compressed, block.plain_bytes / Timestamps::pair_bytes};
}

} // namespace iosage::recorder
