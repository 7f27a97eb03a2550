#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "base/input_file.h"
#include "core/events.h"

namespace iosage::dftracer {

/// What the start of a file tells about the rest.
struct Preview {
    /// The length of the file's unit of time.
    Nanoseconds unit = 1000;
    /// Of the first event; empty if there is none.
    std::optional<Nanoseconds> first_time;
    bool counts_from_epoch = false;
    std::string command;
    /// Empty if the file has no events but the tracer's own.
    std::optional<bool> has_arguments;
    std::optional<Error> damage;
};

/// Reads a few lines. Only a file whose times do not count from the epoch is read to its end, where the unit stands.
Preview preview_file(const InputFile& file);

} // namespace iosage::dftracer
