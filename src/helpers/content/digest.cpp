#include "helpers/content/digest.h"

#include <algorithm>

#include "base/buffer.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/units.h"

namespace iosage::content {

void refuse(std::string_view reason) {
    throw Error(ErrorKind::unsupported, "", reason, "");
}

void Digest::absorb(Lanes& lanes, const char* block) {
    for (std::uint64_t& lane : lanes) {
        lane = mix(lane, load<std::uint64_t>(block));
        block += sizeof lane;
    }
}

void Digest::append(std::string_view bytes) {
    const std::size_t held = length_ % pending_.size();
    length_ += bytes.size();
    if (held > 0) {
        const std::size_t count = bytes.copy(pending_.data() + held, pending_.size() - held);
        if (held + count < pending_.size()) {
            return;
        }
        bytes.remove_prefix(count);
        absorb(lanes_, pending_.data());
    }
    // A local copy stays in registers.
    Lanes lanes = lanes_;
    for (; bytes.size() >= pending_.size(); bytes.remove_prefix(pending_.size())) {
        absorb(lanes, bytes.data());
    }
    lanes_ = lanes;
    bytes.copy(pending_.data(), bytes.size());
}

void Digest::field(std::string_view bytes) {
    number(bytes.size());
    append(bytes);
}

void Digest::part(const Summary& summary) {
    number(summary.bytes);
    number(summary.digest);
}

std::uint64_t Digest::value() const {
    decltype(pending_) last{};
    std::copy_n(pending_.begin(), length_ % last.size(), last.begin());
    Lanes lanes = lanes_;
    absorb(lanes, last.data());
    std::uint64_t hash = mix(0, length_);
    for (const std::uint64_t lane : lanes) {
        hash = mix(hash, lane);
    }
    return hash;
}

Summary digest_bytes(Stream& stream) {
    Digest digest;
    Buffer buffer;
    const std::span<char> room = buffer.spare(256 * KiB);
    while (const std::size_t count = stream.read(room)) {
        digest.append({room.data(), count});
    }
    return digest.summary();
}

} // namespace iosage::content
