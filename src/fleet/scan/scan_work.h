#pragma once

#include "diagnose/diagnoser.h"
#include "fleet/scan/log_walker.h"

namespace iosage::fleet {

/// What became of a ScanTask.
struct ScanOutcome {
    enum class Kind : std::int64_t { no_log, unchanged, diagnosed, damaged, bad };

    Kind kind = Kind::no_log;
    LogEntry log{};
    JobEntry job{};
    /// For a bad or damaged log.
    std::string help{};
};

ScanOutcome bad_log(const std::string& path, const Error& error);
ScanOutcome scan_log(const ScanTask& task, const diagnose::Diagnoser& diagnoser, const std::string& model);

/// For messages between ranks. Unpacking takes one off the front.
void pack(ScanTask task, std::string& bytes);
void pack(const ScanOutcome& outcome, std::string& bytes);
ScanTask unpack_task(std::string_view& bytes);
ScanOutcome unpack_outcome(std::string_view& bytes);

} // namespace iosage::fleet
