#pragma once

#include <array>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "base/id_index.h"
#include "formats/dftracer/words.h"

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
                std::copy(key.begin(), key.end(), entries_.emplace_back().key.begin());
            }
            if (matches(entries_[last_], key)) {
                return entries_[last_].value = std::move(value);
            }
        }
    }

private:
    struct Entry {
        std::array<std::string, Parts> key;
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
        return a.size() < words::size ? pack(a.data(), a.size()) == pack(b.data(), a.size()) : a == b;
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

    IdIndex numbers_;
    std::vector<Entry> entries_;
    std::size_t last_ = 0;
};

} // namespace iosage::dftracer
