#include "formats/recorder/raw_tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "formats/darshan/byte_cursor.h"
#include "formats/recorder/damage.h"

namespace iosage::recorder {
namespace {

using darshan::ByteCursor;

/// The array of one number per rank that starts a section.
Buffer rank_array(const Section& section, std::int64_t ranks, std::size_t number_bytes) {
    const std::uint64_t bytes = static_cast<std::uint64_t>(ranks) * number_bytes;
    if (section.size() < bytes) {
        throw cut_short(section.name(), "the list of ranks");
    }
    return section.slice(0, bytes).read();
}

/// Where the arguments start, after a function id of one byte or of four.
constexpr std::size_t narrow_key_bytes = 15;
constexpr std::size_t wide_key_bytes = 18;
constexpr std::uint32_t program_function_id = 255;

bool has_arguments_at(std::string_view key, std::size_t start) {
    return key.size() >= start && ByteCursor(key.substr(start - 4), false).u32() == key.size() - start;
}

/// From 3.0 on, the id is also an HDF5 function's, whose first argument is no program's name.
bool is_program_function(std::uint32_t id, bool is_wide, std::string_view arguments) {
    const std::string_view first = argument_at(arguments, 0);
    return id == program_function_id &&
           (!is_wide || (!parse_integer(first) && first != "%p" && !argument_at(arguments, 1).empty() &&
                         argument_at(arguments, 2).empty()));
}

} // namespace

SignatureTable::SignatureTable(Buffer bytes, const Header& header, const std::string& name) : bytes_(std::move(bytes)) {
    const bool has_counts = header.layout != Layout::a;
    const std::size_t entry_bytes = has_counts ? 16 : 8;
    ByteCursor cursor(bytes_.view(), false);
    const std::uint32_t count = cursor.u32();
    if (bytes_.size() < sizeof count || count > cursor.left() / (entry_bytes + narrow_key_bytes)) {
        throw cut_short(name, "the table of calls");
    }
    signatures_.resize(count);
    for (std::uint32_t entry = 0; entry < count; ++entry) {
        ByteCursor fields(cursor.bytes(entry_bytes), false);
        const std::uint32_t id = fields.u32();
        fields.bytes(has_counts ? 4 : 0);
        const std::uint32_t key_bytes = fields.u32();
        if (cursor.left() == 0 || key_bytes > cursor.left()) {
            throw cut_short(name, "the table of calls");
        }
        if (id >= count || signatures_[id].function != nullptr) {
            throw damaged(name, fmt::format("call {} is out of place in a table of {}", id, count));
        }
        signatures_[id] = parse_key(cursor.bytes(key_bytes), header, name);
    }
}

Signature SignatureTable::parse_key(std::string_view key, const Header& header, const std::string& name) {
    // Releases between 2.5 and 3.0 may pair either header with either key.
    const bool fits_wide = has_arguments_at(key, wide_key_bytes);
    const bool fits_narrow = has_arguments_at(key, narrow_key_bytes);
    if (!fits_wide && !fits_narrow) {
        throw Error(ErrorKind::invalid, name, "a call's arguments do not have their stated length",
                    "copy the trace again; if it is from a release after 3.0, convert it with that release's "
                    "recorder2text and give the _text folder");
    }
    const bool is_wide = fits_wide && (!fits_narrow || header.layout >= Layout::d);
    ByteCursor cursor(key, false);
    const std::int64_t thread = cursor.i64();
    const std::uint32_t id = is_wide ? cursor.u32() : static_cast<std::uint8_t>(cursor.bytes(1).front());
    const auto depth = static_cast<std::uint8_t>(cursor.bytes(1).front());
    const std::string_view arguments = key.substr(is_wide ? wide_key_bytes : narrow_key_bytes);

    Signature signature;
    if (is_program_function(id, is_wide, arguments)) {
        signature.function = &functions_.program_function(argument_at(arguments, 1));
    } else if (id < header.functions.size()) {
        signature = parse_signature(functions_.library_function(header.functions[id]), arguments);
    } else {
        throw damaged(
            name, fmt::format("a call is to function {}, but the header names only {}", id, header.functions.size()));
    }
    signature.thread = thread;
    signature.depth = depth;
    return signature;
}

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
    for (ByteCursor cursor(sizes.view(), false); cursor.left() > 0;) {
        const std::uint64_t bytes = cursor.u64();
        times_.push_back({rest.slice(0, bytes), bytes});
        rest = rest.slice(bytes);
    }
}

void RawTables::find_grammars() {
    const Buffer ids = rank_array(sections_.open(SectionKind::grammar_ids), header_.ranks, sizeof(std::uint32_t));
    for (ByteCursor cursor(ids.view(), false); cursor.left() > 0;) {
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
        return {piece.content, piece.stated_bytes / time_pair_bytes};
    }
    const Block block = Block::at(piece.content);
    return {block.compressed, block.plain_bytes / time_pair_bytes};
}

} // namespace iosage::recorder
