#pragma once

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

} // namespace iosage::python
