#include "helpers/content/decoders.h"

#include <lzma.h>
#include <zstd.h>

#include <array>
#include <new>

#include "base/units.h"

namespace iosage::content {
namespace {

using Decoder = InflatingStream::Decoder;

class ZstdDecoder final : public Decoder {
public:
    ZstdDecoder() {
        if (!context_) {
            throw std::bad_alloc();
        }
    }

    State step(std::span<char>& in, std::span<char>& out) override {
        ZSTD_inBuffer source{in.data(), in.size(), 0};
        ZSTD_outBuffer target{out.data(), out.size(), 0};
        const std::size_t code = ZSTD_decompressStream(context_.get(), &target, &source);
        if (ZSTD_isError(code) != 0) {
            return State::failed;
        }
        in = in.subspan(source.pos);
        out = out.subspan(target.pos);
        return code == 0 ? State::finished : State::running;
    }

private:
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class XzDecoder final : public Decoder {
public:
    XzDecoder() {
        // The highest preset needs 65 MiB.
        if (lzma_stream_decoder(&stream_, GiB, 0) != LZMA_OK) {
            throw std::bad_alloc();
        }
    }
    ~XzDecoder() override { lzma_end(&stream_); }

    State step(std::span<char>& in, std::span<char>& out) override {
        stream_.next_in = reinterpret_cast<const std::uint8_t*>(in.data());
        stream_.avail_in = in.size();
        stream_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
        stream_.avail_out = out.size();
        const lzma_ret code = lzma_code(&stream_, LZMA_RUN);
        in = in.last(stream_.avail_in);
        out = out.last(stream_.avail_out);
        if (code == LZMA_STREAM_END) {
            return State::finished;
        }
        return code == LZMA_OK || code == LZMA_BUF_ERROR ? State::running : State::failed;
    }

private:
    lzma_stream stream_ = LZMA_STREAM_INIT;
};

struct Compression {
    std::string_view name;
    /// Empty where too many other files start alike.
    std::string_view signature;
    std::unique_ptr<Decoder> (*make)();
};

template <class Own> std::unique_ptr<Decoder> own_decoder() {
    return std::make_unique<Own>();
}

constexpr std::array<Compression, 5> compressions{{
    {"gzip", "\x1F\x8B\x08", [] { return make_decoder(Codec::gzip); }},
    {"zlib", "", [] { return make_decoder(Codec::zlib); }},
    {"bz2", "BZh", [] { return make_decoder(Codec::bzip2); }},
    {"xz", "\xFD\x37zXZ", own_decoder<XzDecoder>},
    {"zstd", "\x28\xB5\x2F\xFD", own_decoder<ZstdDecoder>},
}};

} // namespace

InflatingStream::DecoderFactory decoder_named(std::string_view name) {
    for (const Compression& compression : compressions) {
        if (compression.name == name) {
            return compression.make;
        }
    }
    return nullptr;
}

InflatingStream::DecoderFactory decoder_for(std::string_view head) {
    for (const Compression& compression : compressions) {
        if (!compression.signature.empty() && head.starts_with(compression.signature)) {
            return compression.make;
        }
    }
    return nullptr;
}

} // namespace iosage::content
