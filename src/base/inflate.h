#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/stream.h"

namespace iosage::inline base {

enum class Codec { zlib, gzip, bzip2 };

/// Decompresses one or more streams that stand back to back. Throws an Error of kind `truncated`,
/// `invalid` or `limit`, under `name`.
class InflatingStream final : public Stream {
public:
    InflatingStream(Stream& source, Codec codec, std::string name);
    ~InflatingStream() override;

    std::size_t read(std::span<char> out) override;

    /// How many of the bytes read so far belong to streams whose checksum has been confirmed.
    [[nodiscard]] std::uint64_t verified_bytes() const { return verified_; }

    class Decoder;

private:
    Stream& source_;
    Codec codec_;
    std::string name_;
    std::unique_ptr<Decoder> decoder_;
    Buffer input_;
    std::span<char> unread_;
    std::uint64_t consumed_ = 0;
    std::uint64_t produced_ = 0;
    std::uint64_t verified_ = 0;
};

/// Appends the content of back-to-back streams to `out`. If it throws, `out` holds the streams
/// that were intact.
void inflate_all(std::string_view compressed, Codec codec, const std::string& name, Buffer& out);

} // namespace iosage::inline base
