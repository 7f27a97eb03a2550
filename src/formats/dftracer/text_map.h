#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <memory_resource>
#include <string_view>
#include <vector>

#include "base/id_index.h"
#include "formats/words.h"

namespace iosage::dftracer {

/// A map from a few short texts to a value. Every event takes three look-ups, which allocate nothing, and mostly
/// ask for the same key as the one before.
template <class Value, std::size_t Parts = 1> class TextMap {
public:
    using Key = std::array<std::string_view, Parts>;

    /// Null if absent. The value stays in place until the next insertion.
    Value* find(const Key& key) {
        if (last_ < entries_.size() && matches(entries_[last_], key)) {
            return &entries_[last_].value;
        }
        // Keys with the same digest take the next free ones.
        for (std::uint64_t digest = digest_of(key); const auto number = numbers_.find(digest); ++digest) {
            if (matches(entries_[*number], key)) {
                last_ = *number;
                return &entries_[last_].value;
            }
        }
        return nullptr;
    }

    Value& assign(const Key& key, Value value) {
        for (std::uint64_t digest = digest_of(key);; ++digest) {
            last_ = numbers_.insert(digest);
            if (last_ == entries_.size()) {
                std::transform(key.begin(), key.end(), entries_.emplace_back().key.begin(),
                               [&](std::string_view text) { return keep(text); });
            }
            if (matches(entries_[last_], key)) {
                return entries_[last_].value = std::move(value);
            }
        }
    }

    void clear() {
        numbers_ = IdIndex();
        entries_.clear();
        texts_.release();
    }

    /// A copy that lasts as long as the map, for a value to refer to.
    std::string_view keep(std::string_view text) {
        auto* copy = static_cast<char*>(texts_.allocate(text.size() + 1, 1));
        return {copy, text.copy(copy, text.size())};
    }

private:
    struct Entry {
        Key key;
        Value value;
    };

    /// Up to seven characters as one number, which is the same only for the same text of that length.
    static words::Word pack(const char* text, std::size_t size) {
        if (size >= 4) {
            std::uint32_t first = 0;
            std::uint32_t last = 0;
            std::memcpy(&first, text, 4);
            std::memcpy(&last, text + size - 4, 4);
            return words::Word{first} << 32U | last;
        }
        const auto at = [&](std::size_t index) { return words::Word{static_cast<unsigned char>(text[index])}; };
        return size == 0 ? 0 : at(0) << 16U | at(size / 2) << 8U | at(size - 1);
    }

    static bool equal(std::string_view a, std::string_view b) {
        if (a.size() != b.size()) {
            return false;
        }
        if (a.size() < words::size) {
            return pack(a.data(), a.size()) == pack(b.data(), a.size());
        }
        const std::size_t last = a.size() - words::size;
        for (std::size_t at = 0; at < last; at += words::size) {
            if (words::load(a.data() + at) != words::load(b.data() + at)) {
                return false;
            }
        }
        return words::load(a.data() + last) == words::load(b.data() + last);
    }

    static bool matches(const Entry& entry, const Key& key) {
        for (std::size_t part = 0; part < Parts; ++part) {
            if (!equal(entry.key[part], key[part])) {
                return false;
            }
        }
        return true;
    }

    static std::uint64_t digest_of(const Key& key) {
        std::uint64_t digest = 0;
        const auto mix = [&](words::Word word) { digest = std::rotl((digest ^ word) * 0x9E3779B97F4A7C15U, 29); };
        for (std::string_view text : key) {
            for (; text.size() >= words::size; text.remove_prefix(words::size)) {
                mix(words::load(text.data()));
            }
            mix(pack(text.data(), text.size()) + text.size());
        }
        return digest;
    }

    std::pmr::monotonic_buffer_resource texts_;
    IdIndex numbers_;
    std::vector<Entry> entries_;
    std::size_t last_ = 0;
};

} // namespace iosage::dftracer
