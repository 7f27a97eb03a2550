#pragma once

#include "base/descriptor.h"
#include "core/events.h"

namespace iosage::exporting {

/// Puts any number of events in the order of their ends, and keeps that of equal ones.
class EventSorter {
public:
    /// Beyond `batch_events`, sorted batches wait in a temporary file.
    explicit EventSorter(std::size_t batch_events = 500'000) : batch_events_(batch_events) {}

    void add(const Event& event);
    void drain(const std::function<void(const Event&)>& sink);

private:
    void sort_batch();
    void spill();

    std::size_t batch_events_;
    std::vector<Event> batch_;
    std::size_t spilled_events_ = 0;
    Descriptor file_;
};

} // namespace iosage::exporting
