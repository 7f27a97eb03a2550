#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace iosage::inline base {

/// Bytes that are read once, from start to end.
class Stream {
public:
    Stream() = default;
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    virtual ~Stream() = default;

    /// Reads some bytes and returns their number, which is 0 only at the end.
    virtual std::size_t read(std::span<char> out) = 0;

    /// Fills `out`, unless the stream ends first.
    std::size_t read_fully(std::span<char> out);
};

class MemoryStream final : public Stream {
public:
    explicit MemoryStream(std::string_view bytes) : rest_(bytes) {}
    std::size_t read(std::span<char> out) override;

private:
    std::string_view rest_;
};

/// Shows the start of a stream without consuming it, so that a format can be recognised.
class PeekedStream final : public Stream {
public:
    PeekedStream(Stream& source, std::size_t head_bytes);

    [[nodiscard]] std::string_view head() const { return head_; }
    std::size_t read(std::span<char> out) override;

private:
    Stream& source_;
    std::string head_;
    std::size_t consumed_ = 0;
};

} // namespace iosage::inline base
