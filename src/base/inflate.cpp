#include "base/inflate.h"

#include <bzlib.h>
#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <new>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/shared_library.h"

namespace iosage::inline base {

namespace {

using State = InflatingStream::Decoder::State;
constexpr std::size_t chunk_bytes = 64 * KiB;

class ZlibDecoder final : public InflatingStream::Decoder {
public:
    explicit ZlibDecoder(bool gzip) {
        if (inflateInit2(&stream_, MAX_WBITS + (gzip ? 16 : 0)) != Z_OK) {
            throw std::bad_alloc();
        }
    }
    ~ZlibDecoder() override { inflateEnd(&stream_); }

    State step(std::span<char>& in, std::span<char>& out) override {
        stream_.next_in = reinterpret_cast<Bytef*>(in.data());
        stream_.avail_in = static_cast<uInt>(in.size());
        stream_.next_out = reinterpret_cast<Bytef*>(out.data());
        stream_.avail_out = static_cast<uInt>(out.size());
        const int code = inflate(&stream_, Z_NO_FLUSH);
        in = in.last(stream_.avail_in);
        out = out.last(stream_.avail_out);
        if (code == Z_STREAM_END) {
            return State::finished;
        }
        return code == Z_OK || code == Z_BUF_ERROR ? State::running : State::failed;
    }

private:
    z_stream stream_{};
};

/// ISA-L inflates three times as fast as zlib. It is opened on demand, since most runs meet no gzip file.
struct Isal {
    SharedLibrary library{"ISA-L", {IOSAGE_ISAL_LIBRARY, "libisal.so.2"}, "install libisal2 or isa-l"};
    decltype(&isal_inflate_init) init = IOSAGE_FUNCTION(library, isal_inflate_init);
    decltype(&isal_read_gzip_header) read_header = IOSAGE_FUNCTION(library, isal_read_gzip_header);
    decltype(&isal_inflate) inflate = IOSAGE_FUNCTION(library, isal_inflate);
};

/// Empty where the library is missing, as on a compute node with fewer packages; zlib then does the work.
const std::optional<Isal>& installed_isal() {
    static const std::optional<Isal> isal = []() -> std::optional<Isal> {
        try {
            return Isal();
        } catch (const Error&) {
            return std::nullopt;
        }
    }();
    return isal;
}

class IsalGzipDecoder final : public InflatingStream::Decoder {
public:
    explicit IsalGzipDecoder(const Isal& isal) : isal_(isal) {
        isal_.init(&state_);
        state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    }

    State step(std::span<char>& in, std::span<char>& out) override {
        if (!starts_as_gzip(in)) {
            return State::failed;
        }
        state_.next_in = reinterpret_cast<std::uint8_t*>(in.data());
        state_.avail_in = static_cast<std::uint32_t>(in.size());
        state_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
        state_.avail_out = static_cast<std::uint32_t>(out.size());
        // Left to isal_inflate, a header that spans two inputs would lose its flags.
        int code = has_header_ ? ISAL_DECOMP_OK : isal_.read_header(&state_, &header_);
        has_header_ = code == ISAL_DECOMP_OK;
        if (has_header_) {
            code = isal_.inflate(&state_);
        }
        // After a failure, the counts of bytes left can be wrong.
        if (code < 0) {
            return State::failed;
        }
        in = in.last(state_.avail_in);
        out = out.last(state_.avail_out);
        return state_.block_state == ISAL_BLOCK_FINISH ? State::finished : State::running;
    }

private:
    /// ISA-L waits for ten bytes before it judges a header, and so takes a short tail of rubbish for a cut.
    bool starts_as_gzip(std::span<const char> in) { return std::exchange(has_started_, true) || in.front() == '\x1F'; }

    const Isal& isal_;
    inflate_state state_;
    isal_gzip_header header_{};
    bool has_started_ = false;
    bool has_header_ = false;
};

class Bzip2Decoder final : public InflatingStream::Decoder {
public:
    Bzip2Decoder() {
        if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) {
            throw std::bad_alloc();
        }
    }
    ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

    State step(std::span<char>& in, std::span<char>& out) override {
        stream_.next_in = in.data();
        stream_.avail_in = static_cast<unsigned>(in.size());
        stream_.next_out = out.data();
        stream_.avail_out = static_cast<unsigned>(out.size());
        const int code = BZ2_bzDecompress(&stream_);
        in = in.last(stream_.avail_in);
        out = out.last(stream_.avail_out);
        if (code == BZ_STREAM_END) {
            return State::finished;
        }
        return code == BZ_OK ? State::running : State::failed;
    }

private:
    bz_stream stream_{};
};

bool is_bomb(std::uint64_t consumed, std::uint64_t produced) {
    return produced > limits::inflation_grace_bytes && produced / limits::inflation_ratio > consumed;
}

Error bomb_error(std::string_view name) {
    return {ErrorKind::limit, name,
            fmt::format("compressed data expands more than {}-fold, which no real log does", limits::inflation_ratio),
            "the file is damaged or is a decompression bomb; get it again from its source"};
}

/// libdeflate is several times faster than zlib but must be given room for a whole stream. It takes
/// the streams that are whole and of ordinary size, and returns the rest.
std::string_view inflate_ordinary_streams(std::string_view compressed, Buffer& out) {
    thread_local const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decoder(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    const std::size_t total = compressed.size();
    const std::size_t start = out.size();
    out.spare(std::min<std::size_t>(total * 8, limits::inflation_grace_bytes));
    std::size_t room = 4 * KiB;
    while (decoder && !compressed.empty() && room <= limits::inflation_grace_bytes &&
           out.size() <= limits::inflated_region_bytes && !is_bomb(total - compressed.size(), out.size() - start)) {
        const std::span<char> spare = out.spare(room);
        std::size_t used = 0;
        std::size_t produced = 0;
        const libdeflate_result result = libdeflate_zlib_decompress_ex(
            decoder.get(), compressed.data(), compressed.size(), spare.data(), spare.size(), &used, &produced);
        if (result == LIBDEFLATE_SUCCESS) {
            out.commit(produced);
            compressed.remove_prefix(used);
            room = std::max<std::size_t>(produced, 4 * KiB);
        } else if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
            room = spare.size() * 4;
        } else {
            break;
        }
    }
    return compressed;
}

} // namespace

std::unique_ptr<InflatingStream::Decoder> make_decoder(Codec codec) {
    if (codec == Codec::bzip2) {
        return std::make_unique<Bzip2Decoder>();
    }
    if (codec == Codec::gzip) {
        if (const std::optional<Isal>& isal = installed_isal()) {
            return std::make_unique<IsalGzipDecoder>(*isal);
        }
    }
    return std::make_unique<ZlibDecoder>(codec == Codec::gzip);
}

InflatingStream::InflatingStream(Stream& source, Codec codec, std::string name)
    : source_(source), new_decoder_([codec] { return make_decoder(codec); }), name_(std::move(name)) {}

InflatingStream::InflatingStream(Stream& source, DecoderFactory new_decoder, std::string name)
    : source_(source), new_decoder_(std::move(new_decoder)), refuses_bombs_(false), name_(std::move(name)) {}

InflatingStream::~InflatingStream() = default;

std::size_t InflatingStream::read(std::span<char> out) {
    out = out.first(std::min<std::size_t>(out.size(), MiB));
    std::span<char> room = out;
    while (room.size() == out.size() && !out.empty()) {
        if (unread_.empty()) {
            const std::span<char> spare = input_.spare(chunk_bytes);
            unread_ = spare.first(source_.read(spare));
        }
        const std::size_t available = unread_.size();
        if (!decoder_) {
            if (available == 0) {
                return 0;
            }
            decoder_ = new_decoder_();
        }
        const State state = decoder_->step(unread_, room);
        consumed_ += available - unread_.size();
        produced_ += out.size() - room.size();
        if (state == State::failed) {
            throw Error(ErrorKind::invalid, name_, "the compressed data is damaged", "copy the file again");
        }
        if (state == State::finished) {
            decoder_.reset();
            verified_ = produced_;
        } else if (available == 0 && room.size() == out.size()) {
            throw Error(ErrorKind::truncated, name_, "the compressed data ends early",
                        "the file is truncated; copy it again");
        }
    }
    if (refuses_bombs_ && is_bomb(consumed_, produced_)) {
        throw bomb_error(name_);
    }
    return out.size() - room.size();
}

void inflate_all(std::string_view compressed, Codec codec, const std::string& name, Buffer& out) {
    const std::size_t total = compressed.size();
    const std::size_t first = out.size();
    if (codec == Codec::zlib) {
        compressed = inflate_ordinary_streams(compressed, out);
    }
    if (compressed.empty()) {
        return;
    }
    const std::size_t start = out.size();
    if (is_bomb(total - compressed.size(), start - first)) {
        out.truncate(first);
        throw bomb_error(name);
    }
    MemoryStream source(compressed);
    InflatingStream stream(source, codec, name);
    try {
        while (const std::size_t count = stream.read(out.spare(chunk_bytes))) {
            out.commit(count);
            if (out.size() > limits::inflated_region_bytes) {
                throw Error(ErrorKind::limit, name,
                            fmt::format("the data expands beyond the limit of {}",
                                        format_bytes(static_cast<double>(limits::inflated_region_bytes))),
                            "record fewer files, with Darshan's NAME_EXCLUDE setting");
            }
        }
    } catch (const Error&) {
        out.truncate(start + stream.verified_bytes());
        throw;
    }
}

} // namespace iosage::inline base
