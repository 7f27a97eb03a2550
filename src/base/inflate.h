#pragma once

#include <functional>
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
    class Decoder;
    using DecoderFactory = std::function<std::unique_ptr<Decoder>()>;

    InflatingStream(Stream& source, Codec codec, std::string name);
    /// For data that is no log: it may expand by any ratio, as an array of zeros does.
    InflatingStream(Stream& source, DecoderFactory new_decoder, std::string name);
    ~InflatingStream() override;

    std::size_t read(std::span<char> out) override;

    /// How many of the bytes read so far belong to streams whose checksum has been confirmed.
    [[nodiscard]] std::uint64_t verified_bytes() const { return verified_; }

private:
    Stream& source_;
    DecoderFactory new_decoder_;
    bool refuses_bombs_ = true;
    std::string name_;
    std::unique_ptr<Decoder> decoder_;
    Buffer input_;
    std::span<char> unread_;
    std::uint64_t consumed_ = 0;
    std::uint64_t produced_ = 0;
    std::uint64_t verified_ = 0;
};

/// Decodes a single stream.
class InflatingStream::Decoder {
public:
    enum class State { running, finished, failed };

    Decoder() = default;
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    virtual ~Decoder() = default;

    /// Advances both spans past what it used.
    virtual State step(std::span<char>& in, std::span<char>& out) = 0;
};

std::unique_ptr<InflatingStream::Decoder> make_decoder(Codec codec);

/// Appends the content of back-to-back streams to `out`. If it throws, `out` holds the streams
/// that were intact.
void inflate_all(std::string_view compressed, Codec codec, const std::string& name, Buffer& out);

} // namespace iosage::inline base
