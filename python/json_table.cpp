#include "python/json_table.h"

#include <nlohmann/json.hpp>
#include <span>

#include "base/text.h"

namespace iosage::python {
namespace {

using Json = nlohmann::ordered_json;
using Path = std::vector<std::string_view>;

struct Place {
    const Json* value;
    std::string key;
};

Path steps_of(std::string_view path) {
    return path.empty() ? Path() : split(path, '/');
}

/// Null if there is none.
const Json* member(const Json* parent, std::string_view step) {
    if (parent == nullptr) {
        return nullptr;
    }
    if (parent->is_array()) {
        const std::uint64_t index = parse_unsigned(step).value_or(UINT64_MAX);
        return index < parent->size() ? &(*parent)[index] : nullptr;
    }
    const auto found = parent->find(std::string(step));
    return found == parent->end() ? nullptr : &*found;
}

void add_json(Column& column, const Json* value) {
    if (value == nullptr || value->is_null()) {
        column.add_unknown();
    } else if (value->is_boolean()) {
        column.add_integer(value->get<bool>() ? 1 : 0);
    } else if (value->is_number_integer()) {
        column.add_integer(value->get<std::int64_t>());
    } else if (value->is_number()) {
        column.add_real(value->get<double>());
    } else {
        column.add_text(value->is_string() ? value->get<std::string>() : value->dump());
    }
}

class Tabulator {
public:
    explicit Tabulator(const std::vector<ColumnSource>& columns) {
        for (const auto& [name, kind, path] : columns) {
            frame_.emplace_back(name, static_cast<Column::Kind>(kind));
            paths_.push_back(steps_of(path));
        }
    }

    void add(const Place& place, std::span<const std::string_view> rows) {
        places_.push_back(place);
        const Json* value = place.value;
        for (; !rows.empty() && rows[0] != "*"; rows = rows.subspan(1)) {
            value = member(value, rows[0]);
        }
        if (rows.empty()) {
            for (std::size_t column = 0; column < frame_.size(); ++column) {
                add_cell(frame_[column], paths_[column]);
            }
        } else if (value != nullptr) {
            for (const auto& item : value->items()) {
                add({&item.value(), item.key()}, rows.subspan(1));
            }
        }
        places_.pop_back();
    }

    Frame take() && { return std::move(frame_); }

private:
    void add_cell(Column& column, const Path& path) const {
        std::size_t level = places_.size() - 1;
        const Json* value = places_[level].value;
        for (const std::string_view step : path) {
            if (step == "#") {
                column.add_text(places_[level].key);
                return;
            }
            value = step == ".." ? places_.at(--level).value : member(value, step);
        }
        add_json(column, value);
    }

    Frame frame_;
    std::vector<Path> paths_;
    std::vector<Place> places_;
};

} // namespace

Frame json_table(const std::vector<std::shared_ptr<Result>>& results, const std::string& rows,
                 const std::vector<ColumnSource>& columns) {
    Tabulator table(columns);
    const Path path = steps_of(rows);
    for (const auto& result : results) {
        const Json document = Json::parse(result->outline());
        table.add({&document, ""}, path);
    }
    return std::move(table).take();
}

} // namespace iosage::python
