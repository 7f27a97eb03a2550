#pragma once

#include "base/node.h"
#include "support/llm/figures.h"
#include "workflow/snapshot.h"

namespace iosage::workflow {

/// In lower case, with underscores for blanks, hyphens and dots: "Data skew" is "data_skew".
std::string as_identifier(std::string_view name);

/// Each "name: value", from a list of such texts or from a table. Null or absent means none.
std::vector<std::string> signals_in(const Node* cited);

/// The field that a signal cites, without its table: "type" for "storage.type: s3".
std::string field_of(std::string_view signal);

struct CheckedSignal {
    enum class Verdict : std::uint8_t { holds, unknown_field, wrong_value };

    Verdict verdict = Verdict::holds;
    /// If it holds, the signal with the snapshot's own value and without remarks; else what is wrong with it.
    std::string words;
};

/// A signal also holds if it rightly says that a metric is absent.
CheckedSignal check_signal(std::string_view signal, const Snapshot& snapshot);

/// Looks for each number of a text among the snapshot's metrics.
llm::CheckedFigures check_numbers(std::string_view text, const Snapshot& snapshot);

} // namespace iosage::workflow
