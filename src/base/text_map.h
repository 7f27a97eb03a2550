#pragma once

#include <array>
#include <memory>
#include <memory_resource>
#include <optional>

#include "base/hash_map.h"

namespace iosage::inline base {

/// A map from a text, or from a few, to a value. A trace asks several times for each event, so look-ups allocate
/// nothing, and first try the key of the one before.
template <class Value, std::size_t Parts = 1> class TextMap {
public:
    using Key = std::array<std::string_view, Parts>;

    /// The key's value, which `make` gives the first time. It stays in place until the next new key.
    template <class Make> Value& entry(const Key& key, const Make& make) {
        Value* known = find(key);
        return known != nullptr ? *known : add(key, make());
    }

    /// Null if absent.
    Value* find(const Key& key) {
        if (!last_ || !Equal()(last_->key(), key)) {
            const auto found = values_.find(key);
            if (found == values_.end()) {
                return nullptr;
            }
            last_ = found;
        }
        return &last_->value();
    }

    /// For a key that is absent.
    Value& add(Key key, Value&& value) {
        for (std::string_view& text : key) {
            text = keep(text);
        }
        last_ = values_.try_emplace(key, std::move(value)).first;
        return last_->value();
    }

    /// The map's copy of the key that was last found or added.
    [[nodiscard]] Key last_key() const { return last_ ? last_->key() : Key(); }

    /// A copy that lasts as long as the map, for a value to refer to.
    std::string_view keep(std::string_view text) {
        auto* copy = static_cast<char*>(texts_->allocate(text.size() + 1, 1));
        return {copy, text.copy(copy, text.size())};
    }

private:
    struct Hash {
        std::size_t operator()(const Key& key) const {
            std::uint64_t hash = hash_salt;
            for (const std::string_view text : key) {
                hash = hash_bytes(hash, text);
            }
            return hash_word(hash, 0);
        }
    };

    /// Most keys are so short that a call of memcmp would take longer than the comparison.
    struct Equal {
        bool operator()(const Key& a, const Key& b) const {
            for (std::size_t part = 0; part < Parts; ++part) {
                const std::string_view x = a[part];
                const std::string_view y = b[part];
                if (x.size() != y.size() || (x.size() <= 8 ? last_word(x) != last_word(y) : x != y)) {
                    return false;
                }
            }
            return true;
        }
    };

    std::unique_ptr<std::pmr::memory_resource> texts_ = std::make_unique<std::pmr::monotonic_buffer_resource>();
    HashMap<Key, Value, Hash, Equal> values_;
    std::optional<typename HashMap<Key, Value, Hash, Equal>::iterator> last_;
};

} // namespace iosage::inline base
