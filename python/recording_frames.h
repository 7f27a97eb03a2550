#pragma once

#include "core/profile.h"
#include "core/summarise/scan.h"
#include "python/frame.h"

namespace iosage::python {

/// Keeps a trace's events, to give them the columns of `dump --events`.
class KeptEvents {
public:
    /// Reads the trace once, for `others` too.
    ScanResult keep(const Trace& trace, std::vector<ObserverSource> others, unsigned threads,
                    const std::function<void()>& check_interrupt);
    [[nodiscard]] Frame frame() const;

private:
    class Part;

    std::vector<std::deque<Event>> parts_;
    Catalogue::Entries names_;
    bool has_durations_ = true;
};

/// A row for each record, with the counters that `dump` prints. Lustre has a row for each stripe, and the heat map
/// one for each bin.
Frame counter_frame(const Profile& profile, Module module);

} // namespace iosage::python
