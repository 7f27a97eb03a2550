#include "formats/dftracer/processes.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "formats/dftracer/numbers.h"

namespace iosage::dftracer {

bool is_tracer_category(std::string_view category) {
    return lower_case(category) == "dftracer";
}

std::string command_of(const Record& start, FileHashes& hashes) {
    std::string command = hashes.text(HashKind::text, start, Field::command_hash, Field::command);
    std::ranges::replace(command, ';', ' ');
    return std::string(trim(command));
}

void Processes::note_host(const Record& record) {
    if (const auto id = read_number(record[Field::process])) {
        latest_nodes_[*id] = record[Field::label];
    }
    // In a merged file, the same hash and ids may now stand for another host.
    threads_ = {};
}

void Processes::note_property(const Record& record) {
    const auto id = read_number(record[Field::process]);
    const auto rank = read_number(record[Field::value]);
    if (record[Field::label] != "rank" || !id || !rank || *rank < 0 || *rank >= limits::processes) {
        return;
    }
    if (const auto node = node_of(record, *id)) {
        catalogue_.set_rank(catalogue_.add_process(*node, *id), *rank);
    } else {
        early_ranks_[*id] = *rank;
    }
}

void Processes::note_start(const Record& record, std::uint32_t thread) {
    const std::uint32_t process = catalogue_.thread(thread).process;
    unfinished_.insert(process);
    std::string program = hashes_.text(HashKind::text, record, Field::program_hash, Field::program);
    // The tracer's word for a program whose name it did not find.
    if (program.empty() || program == "DEFAULT") {
        const std::string command = command_of(record, hashes_);
        program = command.substr(0, command.find(' '));
    }
    if (!program.empty()) {
        catalogue_.set_application(process, base_name(program));
    }
}

void Processes::note_end(std::uint32_t thread) {
    unfinished_.erase(catalogue_.thread(thread).process);
}

std::optional<std::uint32_t> Processes::add_thread(const Record& record) {
    const auto process_id = read_number(record[Field::process]);
    const auto thread_id = record.has(Field::thread) ? read_number(record[Field::thread]) : 0;
    if (!process_id || !thread_id) {
        return std::nullopt;
    }
    const std::string& node = latest_nodes_[*process_id] = node_of(record, *process_id).value_or("");
    const std::uint32_t process = catalogue_.add_process(node, *process_id);
    if (const auto early = early_ranks_.extract(*process_id)) {
        catalogue_.set_rank(process, early.mapped());
    }
    return threads_.add(key_of(record), catalogue_.add_thread(process, *thread_id));
}

std::optional<std::string> Processes::node_of(const Record& record, std::int64_t process_id) {
    if (record.has(Field::host_hash) || record.has(Field::host_name)) {
        return hashes_.text(HashKind::host, record, Field::host_hash, Field::host_name);
    }
    const auto latest = latest_nodes_.find(process_id);
    return latest == latest_nodes_.end() ? std::nullopt : std::optional(latest->second);
}

} // namespace iosage::dftracer
