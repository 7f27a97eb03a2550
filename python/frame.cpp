#include "python/frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/unicode.h"

namespace iosage::python {
namespace {

bool is_utf8(std::string_view text) {
    while (!text.empty()) {
        const std::size_t length = decode_utf8(text).length;
        if (length == 0) {
            return false;
        }
        text.remove_prefix(length);
    }
    return true;
}

} // namespace

void Column::reserve(std::size_t rows) {
    if (holds_text()) {
        codes.reserve(rows);
    } else if (kind == Kind::real) {
        reals.reserve(rows);
    } else {
        integers.reserve(rows);
        is_unknown.reserve(rows);
    }
}

void Column::add_unknown() {
    if (holds_text()) {
        codes.push_back(-1);
    } else if (kind == Kind::real) {
        reals.push_back(NAN);
    } else {
        integers.push_back(0);
        is_unknown.push_back(1);
    }
}

void Column::add_integer(std::int64_t value) {
    if (holds_text()) {
        codes.push_back(code_of(std::to_string(value)));
    } else if (kind == Kind::real) {
        reals.push_back(static_cast<double>(value));
    } else {
        integers.push_back(value);
        is_unknown.push_back(0);
    }
}

void Column::add_real(double value) {
    if (holds_text()) {
        codes.push_back(code_of(fmt::to_string(value)));
    } else {
        widen(Kind::real);
        reals.push_back(value);
    }
}

void Column::add_text(std::string_view value) {
    if (!holds_text()) {
        widen(Kind::text);
    }
    codes.push_back(static_cast<std::int32_t>(texts_.number_of(value)));
}

void Column::add_value(const sqlite::Value& value) {
    if (const auto* whole = std::get_if<std::int64_t>(&value)) {
        add_integer(*whole);
    } else if (const auto* real = std::get_if<double>(&value)) {
        add_real(*real);
    } else if (const auto* text = std::get_if<std::string>(&value)) {
        add_text(*text);
    } else if (const auto* blob = std::get_if<sqlite::Blob>(&value)) {
        std::string digits;
        for (const char byte : blob->bytes) {
            fmt::format_to(std::back_inserter(digits), "{:02X}", static_cast<unsigned char>(byte));
        }
        add_text(digits);
    } else {
        add_unknown();
    }
}

std::int32_t Column::code_of(std::string_view value) {
    return value.empty() ? -1 : static_cast<std::int32_t>(texts_.number_of(value));
}

void Column::widen(Kind wider) {
    if (kind == wider) {
        return;
    }
    const Column old = std::exchange(*this, Column(name, wider));
    for (std::size_t row = 0; row < old.integers.size(); ++row) {
        old.is_unknown[row] != 0 ? add_unknown() : add_integer(old.integers[row]);
    }
    for (const double value : old.reals) {
        std::isnan(value) ? add_unknown() : add_real(value);
    }
}

void Column::finish() {
    std::vector<std::string> texts = std::exchange(texts_, {}).names();
    for (std::string& text : texts) {
        if (!is_utf8(text)) {
            text = printable(text);
        }
    }
    std::vector<std::size_t> order(texts.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::size_t a, std::size_t b) { return texts[a] < texts[b]; });
    std::vector<std::int32_t> places(texts.size());
    for (const std::size_t code : order) {
        if (categories.empty() || categories.back() != texts[code]) {
            categories.push_back(std::move(texts[code]));
        }
        places[code] = static_cast<std::int32_t>(categories.size() - 1);
    }
    for (std::int32_t& code : codes) {
        code = code < 0 ? code : places[static_cast<std::size_t>(code)];
    }
}

void add_row(Frame& frame, const sqlite::Row& row) {
    auto value = row.begin();
    for (Column& column : frame) {
        column.add_value(*value++);
    }
}

} // namespace iosage::python
