#include "formats/iotrace/node_index.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <unordered_map>

#include "base/error.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/iotrace/trace.h"
#include "trace/preload/iotrace.h"

namespace iosage::iotrace {
namespace {

constexpr std::size_t trailer_bytes = sizeof(std::uint32_t);
/// Times and their sums stay far from overflow.
constexpr Nanoseconds latest_time = INT64_MAX / 2;

Fields parse_fields(std::string_view content) {
    Fields fields;
    for (const std::string_view field : split(content, '\0')) {
        if (const std::size_t joint = field.find('='); joint != std::string_view::npos) {
            fields.emplace(field.substr(0, joint), field.substr(joint + 1));
        }
    }
    return fields;
}

class Indexer {
public:
    explicit Indexer(const InputFile& file) : file_(file) { index_.path = file.name(); }

    NodeIndex run() && {
        for (std::uint64_t offset = 0; offset < file_.size();) {
            if (const auto header = whole_frame_at(offset)) {
                take(*header, offset + sizeof(FrameHeader));
                offset += sizeof(FrameHeader) + header->length + trailer_bytes;
            } else {
                const std::uint64_t next = next_magic(offset + 1);
                index_.damaged_bytes += next - offset;
                offset = next;
            }
        }
        return std::move(index_);
    }

private:
    template <class T> bool read(std::uint64_t offset, T& value) const {
        return RangeStream(file_, offset, sizeof value).read_fully({reinterpret_cast<char*>(&value), sizeof value}) ==
               sizeof value;
    }

    [[nodiscard]] std::optional<FrameHeader> whole_frame_at(std::uint64_t offset) const {
        FrameHeader header;
        if (!read(offset, header) || header.magic != frame_magic) {
            return std::nullopt;
        }
        if (header.version > format_version && offset == 0) {
            throw Error(ErrorKind::unsupported, file_.name(),
                        fmt::format("the trace has format version {}, and this IOSage reads up to {}", header.version,
                                    format_version),
                        "use a newer IOSage");
        }
        std::uint32_t trailer = 0;
        const bool is_whole = header.version <= format_version && header.length <= longest_frame &&
                              read(offset + sizeof header + header.length, trailer) &&
                              trailer == frame_trailer(header.length);
        return is_whole ? std::optional(header) : std::nullopt;
    }

    std::uint64_t next_magic(std::uint64_t offset) {
        constexpr std::size_t step = 4096;
        const std::string_view magic(reinterpret_cast<const char*>(&frame_magic), sizeof frame_magic);
        for (; offset < file_.size(); offset += step) {
            const std::size_t length = std::min<std::uint64_t>(step + magic.size(), file_.size() - offset);
            if (const std::size_t at = file_.range(offset, length, buffer_).find(magic); at != std::string::npos) {
                return offset + at;
            }
        }
        return file_.size();
    }

    ProcessIndex& process(std::int32_t id) {
        const auto [place, is_new] = places_.try_emplace(id, index_.processes.size());
        if (is_new) {
            index_.processes.push_back({.id = id, .start = index_.last_time});
        }
        return index_.processes[place->second];
    }

    void take(const FrameHeader& header, std::uint64_t offset) {
        if (header.kind == FrameKind::records) {
            ProcessIndex& owner = process(header.process);
            const auto program = static_cast<std::uint32_t>(std::max<std::size_t>(owner.programs.size(), 1) - 1);
            owner.pieces.push_back({offset, header.length, program, header.lane, header.position});
            owner.record_bytes += header.length;
        } else if (header.kind == FrameKind::stacks) {
            index_.stacks.push_back({offset, header.length, 0, header.lane, header.position});
        } else if (header.kind <= FrameKind::sample) {
            // A writer that is killed may leave the next one to write the same frames again.
            const std::string_view content = file_.range(offset, header.length, buffer_);
            if (seen_.emplace(header.process, hash_text(content)).second) {
                take_fields(header, parse_fields(content));
            }
        }
    }

    void take_fields(const FrameHeader& header, Fields fields) {
        const Nanoseconds time = number_in(fields, "time").value_or(-1);
        if (time < 0 || time > latest_time) {
            index_.damaged_bytes += header.length;
            return;
        }
        if (header.kind == FrameKind::sample) {
            fields.erase("time");
            for (const auto& [key, value] : fields) {
                index_.samples[key].emplace_back(time, static_cast<double>(parse_integer(value).value_or(0)));
            }
            return;
        }
        if (const std::string kind = text_in(fields, "kind");
            header.kind == FrameKind::note && is_among(kind, "layout data_set place command layout_line gzip")) {
            // Most of these are written after the run.
            (kind == "layout" ? index_.layouts : index_.details).push_back(std::move(fields));
            return;
        }
        index_.last_time = std::max(index_.last_time, time);
        if (const auto clock = number_in(fields, "clock"); clock && index_.first_time == INT64_MAX) {
            index_.first_time = time;
            index_.clock = std::clamp(*clock, -latest_time, latest_time);
            index_.node = text_in(fields, "node");
        }
        if (header.kind == FrameKind::process) {
            start_program(process(header.process), fields, time);
        } else if (header.kind == FrameKind::exit) {
            end_program(process(header.process), fields, time);
        } else {
            (header.kind == FrameKind::run ? index_.runs : index_.notes).push_back(std::move(fields));
        }
    }

    static void start_program(ProcessIndex& process, const Fields& fields, Nanoseconds time) {
        process.start = process.programs.empty() ? time : process.start;
        process.parent = process.programs.empty() ? number_in(fields, "parent").value_or(0) : process.parent;
        process.folder = process.programs.empty() ? text_in(fields, "folder") : process.folder;
        process.has_ended = false;
        process.programs.push_back(text_in(fields, "program"));
        process.earlier_command = process.programs.size() == 2 ? process.command : process.earlier_command;
        process.last_exec = time;
        process.command = text_in(fields, "command");
        if (const auto rank = number_in(fields, "rank"); rank >= 0 && rank < limits::processes) {
            process.rank = rank;
            process.ranks = std::clamp<std::int64_t>(number_in(fields, "ranks").value_or(0), 0, limits::processes);
        }
    }

    static void end_program(ProcessIndex& process, const Fields& fields, Nanoseconds time) {
        process.has_ended = true;
        process.end = time;
        if (const auto cpu = number_in(fields, "cpu"); cpu >= 0) {
            process.cpu_time = cpu;
            process.waited_for_core = std::max<Nanoseconds>(0, number_in(fields, "ready").value_or(0));
            process.exit_status = number_in(fields, "status");
        }
    }

    const InputFile& file_;
    Buffer buffer_;
    std::unordered_map<std::int32_t, std::size_t> places_;
    std::set<std::pair<std::int32_t, std::uint64_t>> seen_;
    NodeIndex index_;
};

} // namespace

std::optional<std::int64_t> number_in(const Fields& fields, std::string_view key) {
    return parse_integer(text_in(fields, key));
}

std::string text_in(const Fields& fields, std::string_view key) {
    const auto found = fields.find(key);
    return found == fields.end() ? "" : found->second;
}

bool looks_like_trace(std::string_view head) {
    return head.size() >= sizeof frame_magic && std::memcmp(head.data(), &frame_magic, sizeof frame_magic) == 0;
}

NodeIndex index_node(const InputFile& file) {
    return Indexer(file).run();
}

} // namespace iosage::iotrace
