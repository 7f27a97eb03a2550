#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/input_file.h"

namespace iosage::recorder {

/// In the order of their numbers in recorder.dat.
enum class SectionKind : std::uint32_t {
    header,
    timestamps,
    signatures,
    grammars,
    grammar_ids,
    rank_signatures,
    rank_grammar,
    rank_timestamps, ///< Only ever a file of its own.
};

/// A range of a file. It never reaches past the file's end.
class Section {
public:
    explicit Section(const std::string& path);

    [[nodiscard]] const std::string& name() const { return file_->name(); }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    /// As much of the range as there is.
    [[nodiscard]] Section slice(std::uint64_t offset, std::uint64_t size = UINT64_MAX) const;
    [[nodiscard]] RangeStream stream() const { return {*file_, offset_, size_}; }
    [[nodiscard]] Buffer read() const;

private:
    std::shared_ptr<const InputFile> file_;
    std::uint64_t offset_ = 0;
    std::uint64_t size_;
};

/// Two sizes and a zlib stream.
struct Block {
    static constexpr std::uint64_t header_bytes = 16;

    /// The block that starts the section.
    static Block at(const Section& section);
    [[nodiscard]] Buffer inflate() const;

    Section compressed;
    std::uint64_t plain_bytes = 0;
};

/// The parts of a raw trace: the files of a folder, or the sections of recorder.dat.
class Sections {
public:
    static constexpr std::string_view single_file_mark = "RECORDER";

    explicit Sections(const std::string& path);

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] bool is_single_file() const { return !entries_.empty(); }
    [[nodiscard]] bool has(SectionKind kind, std::int64_t rank = -1) const;
    /// Throws if it is missing.
    [[nodiscard]] Section open(SectionKind kind, std::int64_t rank = -1) const;
    [[nodiscard]] std::vector<std::string> files() const;

private:
    void read_entries(const Section& file);

    std::string path_;
    std::map<std::pair<SectionKind, std::int64_t>, Section> entries_;
};

} // namespace iosage::recorder
