#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/id_index.h"
#include "core/record.h"

namespace iosage::inline core {

/// The names of record ids: arbitrary bytes, possibly empty.
class NameTable {
public:
    /// The first name of an id stays, unless it was empty.
    void add(RecordId id, std::string_view name);
    /// Makes room in an empty table.
    void reserve(std::size_t names, std::size_t bytes);

    /// The view is valid until the next `add`.
    [[nodiscard]] std::optional<std::string_view> find(RecordId id) const;
    [[nodiscard]] std::size_t size() const { return entries_.size(); }
    template <class Visit> void for_each(Visit visit) const {
        for (const Entry& entry : entries_) {
            visit(entry.id, text_.view().substr(entry.offset, entry.length));
        }
    }

private:
    struct Entry {
        RecordId id;
        std::size_t offset;
        std::size_t length;
    };

    IdIndex index_;
    std::vector<Entry> entries_;
    Buffer text_;
};

/// Standard input, output and error. Their ids are fixed, which identifies them in anonymised logs too.
std::optional<std::string_view> console_name(RecordId id);

} // namespace iosage::inline core
