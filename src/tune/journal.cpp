#include "tune/journal.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "base/files.h"
#include "base/input_file.h"
#include "base/json_writer.h"
#include "base/line_reader.h"
#include "base/node.h"
#include "base/output_file.h"
#include "base/text.h"
#include "base/unicode.h"

namespace iosage::tune {
namespace {

constexpr std::string_view format_name = "iosage-journal";
constexpr int journal_format_version = 1;
constexpr const char* start_anew = "name another --journal, or discard its measurements with --restart";

std::optional<BytesMoved> read_bytes(const Node* node) {
    if (node == nullptr) {
        return std::nullopt;
    }
    return BytesMoved{node->at("read").number(), node->at("written").number()};
}

void write_bytes(JsonWriter& json, std::string_view key, const std::optional<BytesMoved>& bytes) {
    if (bytes) {
        json.key(key).begin_object().field("read", bytes->read).field("written", bytes->written).end_object();
    }
}

void add_entry(const Node& entry, Measurements& measured) {
    constexpr double shortest = 1e-9;
    constexpr double longest = 1e9;
    for (const Node& pair : entry.at("pairs").items()) {
        measured.pairs.push_back({pair.at("first").text() == "baseline" ? Side::baseline : Side::candidate,
                                  pair.at("baseline_seconds").number(shortest, longest),
                                  pair.at("candidate_seconds").number(shortest, longest)});
    }
    measured.baseline_bytes = read_bytes(entry.find("baseline_bytes"));
    measured.candidate_bytes = read_bytes(entry.find("candidate_bytes"));
    measured.fault = entry.text_or("fault", "");
    measured.fault_output = entry.text_or("fault_output", "");
    measured.is_timed_by_slurm = entry.flag_or("timed_by_slurm", false);
    measured.warnings = entry.texts_or_none("warnings");
    if (const Node* compared = entry.find("compared")) {
        measured.compared = compared->texts();
    }
}

/// Empty for what is no regular file.
std::string state_of(const std::string& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)
               ? fmt::format("{} {}.{:09}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec)
               : "";
}

std::string entry_line(const std::string& trial, const Measurements& measured, std::size_t first_pair,
                       const std::map<std::string, std::string>& inputs) {
    std::string line;
    JsonWriter json(line, JsonWriter::Layout::one_line);
    json.begin_object().field("trial", trial).key("pairs").begin_array();
    for (const Pair& pair : std::span(measured.pairs).subspan(first_pair)) {
        json.begin_object().field("first", name_of(pair.first)).field("baseline_seconds", pair.baseline_seconds);
        json.field("candidate_seconds", pair.candidate_seconds).end_object();
    }
    json.end_array();
    write_bytes(json, "baseline_bytes", measured.baseline_bytes);
    write_bytes(json, "candidate_bytes", measured.candidate_bytes);
    if (!measured.fault.empty()) {
        json.field("fault", measured.fault).field("fault_output", measured.fault_output);
    }
    json.field("timed_by_slurm", measured.is_timed_by_slurm).field("warnings", measured.warnings);
    if (measured.compared) {
        json.field("compared", *measured.compared);
    }
    json.key("inputs").begin_object();
    for (const auto& [path, state] : inputs) {
        json.field(path, state);
    }
    json.end_object().end_object();
    return line + '\n';
}

std::optional<Node> parse_line(std::string_view line, const std::string& source) {
    try {
        Node node = parse_json(line, source);
        return node.type() == Node::Type::table ? std::optional(std::move(node)) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

} // namespace

Journal::Journal(const Start& start)
    : path_(start.path), file_(::open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, private_mode)) {
    struct stat status{};
    if (!file_.is_open() || ::fstat(file_.get(), &status) != 0) {
        throw system_error(path_, "write", errno);
    }
    if (!S_ISREG(status.st_mode)) {
        throw Error(ErrorKind::io, path_, "a journal must be a regular file", "name one with --journal");
    }
    if (!try_to_lock(file_)) {
        throw Error(ErrorKind::io, path_, "another iosage is making these measurements", "wait for it to end");
    }
    seed_ = start.seed.value_or(std::random_device()());
    const std::string text = normalise_text(read_file(path_), path_);
    read(start, trim(text));
    for (const auto& [path, state] : inputs_) {
        if (state_of(path) != state) {
            if (!start.is_disposable) {
                throw Error(ErrorKind::invalid, path_, path + " has changed since these measurements", start_anew);
            }
            trials_.clear();
        }
    }
    if (trials_.empty()) {
        inputs_.clear();
        for (const std::string& path : start.inputs) {
            if (const std::string state = state_of(path); !state.empty() && path == printable(path)) {
                inputs_[path] = state;
            }
        }
    }
    // Written afresh, it has no torn last line to append to.
    std::string header;
    JsonWriter json(header, JsonWriter::Layout::one_line);
    json.begin_object().field("format", format_name).field("format_version", journal_format_version);
    json.field("experiment", start.experiment).field("seed", seed_).end_object();
    std::string content = header + '\n';
    for (const auto& [trial, measured] : trials_) {
        content += entry_line(trial, measured, 0, inputs_);
    }
    if (content != read_file(path_)) {
        try {
            write_file(path_, content);
        } catch (const Error&) {
            if (status.st_size == 0) {
                ::unlink(path_.c_str());
            }
            throw;
        }
        file_ = Descriptor(::open(path_.c_str(), O_RDWR | O_APPEND | O_CLOEXEC));
        try_to_lock(file_);
    }
}

void Journal::read(const Start& start, std::string_view text) {
    if (text.empty()) {
        return;
    }
    const std::vector<std::string_view> lines = split(text, '\n');
    const auto header = parse_line(lines[0], path_);
    if (!header || header->text_or("format", "") != format_name) {
        throw Error(ErrorKind::foreign, path_, "it is not a journal of IOSage", "name another --journal");
    }
    if (const double version = header->at("format_version").number(); version > journal_format_version) {
        throw Error(ErrorKind::unsupported, path_,
                    fmt::format("its format is version {}, and this IOSage reads {}", version, journal_format_version),
                    "use a newer IOSage, or name another --journal");
    }
    if (start.restart) {
        return;
    }
    seed_ = static_cast<std::uint64_t>(header->at("seed").integer(0, UINT32_MAX));
    if (header->at("experiment").text() != start.experiment || seed_ != start.seed.value_or(seed_)) {
        throw Error(ErrorKind::invalid, path_, "it was made with other commands, files or checks, or another seed",
                    start_anew);
    }
    for (std::size_t index = 1; index < lines.size(); ++index) {
        const std::string place = fmt::format("{}:{}", path_, index + 1);
        if (const auto entry = parse_line(lines[index], place)) {
            add_entry(*entry, trials_[entry->at("trial").text()]);
            inputs_.clear();
            for (const Node& input : entry->at("inputs").members()) {
                inputs_[input.key()] = input.text();
            }
        } else if (index + 1 < lines.size() && !trim(lines[index]).empty()) {
            throw Error(ErrorKind::invalid, place, "this line is damaged", start_anew);
        }
    }
}

std::size_t Journal::pair_count() const {
    std::size_t count = 0;
    for (const auto& [trial, measured] : trials_) {
        count += measured.pairs.size();
    }
    return count;
}

Measurements Journal::find(const std::string& trial) const {
    const auto found = trials_.find(trial);
    return found == trials_.end() ? Measurements() : found->second;
}

void Journal::record(const std::string& trial, const Measurements& measured) {
    std::erase_if(inputs_, [](const auto& input) { return state_of(input.first) != input.second; });
    const off_t whole_lines = ::lseek(file_.get(), 0, SEEK_END);
    try {
        file_.write_all(entry_line(trial, measured, trials_[trial].pairs.size(), inputs_), path_);
    } catch (const Error&) {
        // If even this fails, the torn line is dropped when the journal is next opened.
        std::ignore = ::ftruncate(file_.get(), whole_lines);
        throw;
    }
    if (::fdatasync(file_.get()) != 0) {
        throw system_error(path_, "write", errno);
    }
    trials_[trial] = measured;
}

} // namespace iosage::tune
