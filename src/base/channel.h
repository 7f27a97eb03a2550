#pragma once

#include <string_view>

#include "base/descriptor.h"

namespace iosage::inline base {

/// A two-way connection to a program that we start. Unlike a pipe, it can be written to without the risk of SIGPIPE.
class Channel {
public:
    /// `program` is for the error message.
    explicit Channel(std::string_view program);

    /// For `ProgramStart::prepare`: makes the far end that descriptor of the child.
    void attach_as(int descriptor) const;
    /// Call it once the child has started, or its end would go unnoticed.
    void drop_far_end() { far_end_ = Descriptor(); }
    /// The child then reads the end of its input.
    void close() { near_end_ = Descriptor(); }

    /// Each moves all the bytes, or returns false.
    [[nodiscard]] bool send(std::string_view bytes) const;
    [[nodiscard]] bool receive(void* bytes, std::size_t count) const;

private:
    Descriptor near_end_;
    Descriptor far_end_;
};

} // namespace iosage::inline base
