#include "formats/recorder/grammar.h"

#include <fmt/format.h>

#include <unordered_map>

#include "base/limits.h"
#include "formats/darshan/byte_cursor.h"
#include "formats/recorder/damage.h"

namespace iosage::recorder {

Grammar::Grammar(std::string_view bytes, std::size_t signature_count, const std::string& name) {
    parse(bytes, signature_count, name);
    measure(name);
}

void Grammar::parse(std::string_view bytes, std::size_t signature_count, const std::string& name) {
    constexpr std::size_t pair_bytes = 8;
    darshan::ByteCursor cursor(bytes, false);
    const std::uint32_t rule_count = cursor.u32();
    std::unordered_map<std::uint32_t, std::uint32_t> rule_indexes;
    std::unordered_map<std::uint32_t, std::uint32_t> signature_indexes;
    for (std::uint32_t index = 0; index < rule_count; ++index) {
        const std::size_t left = cursor.left();
        const std::uint32_t id = cursor.u32();
        const std::size_t count = cursor.u32();
        if (left < (count + 1) * pair_bytes) {
            throw cut_short(name, "the grammar");
        }
        if (!rule_indexes.emplace(id, index).second) {
            throw damaged(name, fmt::format("the grammar has rule {} twice", static_cast<std::int32_t>(id)));
        }
        rules_.push_back({symbols_.size(), symbols_.size() + count});
        while (symbols_.size() < rules_.back().end) {
            const std::uint32_t symbol = cursor.u32();
            symbols_.push_back({symbol, cursor.u32(), static_cast<std::int32_t>(symbol) < 0});
        }
    }

    const auto rule_index = [&](std::uint32_t id) {
        const auto found = rule_indexes.find(id);
        if (found == rule_indexes.end()) {
            throw damaged(name, fmt::format("the grammar lacks rule {}", static_cast<std::int32_t>(id)));
        }
        return found->second;
    };
    const auto signature_index = [&](std::uint32_t id) {
        if (id >= signature_count) {
            throw damaged(name, fmt::format("the grammar uses call {} of a table of {}", id, signature_count));
        }
        const auto [entry, is_new] = signature_indexes.try_emplace(id, static_cast<std::uint32_t>(signatures_.size()));
        if (is_new) {
            signatures_.push_back(id);
        }
        return entry->second;
    };
    root_ = rule_index(static_cast<std::uint32_t>(-1));
    for (Symbol& symbol : symbols_) {
        symbol.index = symbol.is_rule ? rule_index(symbol.index) : signature_index(symbol.index);
    }
}

/// Depth first, on a stack of its own, since rules may nest as deeply as there are rules.
void Grammar::measure(const std::string& name) {
    enum class State : std::uint8_t { unseen, entered, measured };
    std::vector<State> states(rules_.size(), State::unseen);
    std::vector<std::pair<std::uint32_t, std::size_t>> path{{root_, rules_[root_].begin}};
    states[root_] = State::entered;
    while (!path.empty()) {
        auto& [rule, position] = path.back();
        if (position == rules_[rule].end) {
            simplify(rules_[rule], name);
            states[rule] = State::measured;
            path.pop_back();
            continue;
        }
        const Symbol symbol = symbols_[position++];
        if (!symbol.is_rule || states[symbol.index] == State::measured) {
            continue;
        }
        if (states[symbol.index] == State::entered) {
            throw damaged(name, "a rule of the grammar contains itself");
        }
        states[symbol.index] = State::entered;
        path.emplace_back(symbol.index, rules_[symbol.index].begin);
    }
}

/// Sets the length. Dropping what is empty and skipping mere aliases keeps a walk's steps in proportion to its calls.
void Grammar::simplify(Rule& rule, const std::string& name) {
    std::size_t kept = rule.begin;
    for (std::size_t position = rule.begin; position < rule.end; ++position) {
        Symbol symbol = symbols_[position];
        const std::uint64_t length = symbol.is_rule ? rules_[symbol.index].length : 1;
        if (length == 0 || symbol.repeat == 0) {
            continue;
        }
        if (symbol.repeat > (limits::calls_per_rank - rule.length) / length) {
            throw Error(ErrorKind::limit, name,
                        fmt::format("the grammar expands to more than {}, which no real trace does",
                                    format_count(limits::calls_per_rank, "call")),
                        "the file is damaged or is a decompression bomb; get it again from its source");
        }
        rule.length += length * symbol.repeat;
        if (symbol.is_rule) {
            const Rule& inner = rules_[symbol.index];
            if (const Symbol& only = symbols_[inner.begin]; inner.end - inner.begin == 1 && only.repeat == 1) {
                symbol = {only.index, symbol.repeat, only.is_rule};
            }
        }
        symbols_[kept++] = symbol;
    }
    rule.end = kept;
}

Grammar::Walk::Walk(const Grammar& grammar) : grammar_(grammar) {
    places_.push_back({grammar.rules_[grammar.root_].begin, grammar.rules_[grammar.root_].end});
}

std::optional<std::uint32_t> Grammar::Walk::next() {
    while (!places_.empty()) {
        Place& place = places_.back();
        if (place.symbol == place.end) {
            places_.pop_back();
            continue;
        }
        const Symbol& symbol = grammar_.symbols_[place.symbol];
        if (++place.repeats_done == symbol.repeat) {
            ++place.symbol;
            place.repeats_done = 0;
        }
        if (!symbol.is_rule) {
            return symbol.index;
        }
        places_.push_back({grammar_.rules_[symbol.index].begin, grammar_.rules_[symbol.index].end});
    }
    return std::nullopt;
}

} // namespace iosage::recorder
