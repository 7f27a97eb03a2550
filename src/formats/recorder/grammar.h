#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace iosage::recorder {

/// Recorder's CFG: rules that expand to a rank's calls. Making one costs time in proportion to its bytes,
/// however many calls they describe, and refuses cycles.
class Grammar {
public:
    Grammar(std::string_view bytes, std::size_t signature_count, const std::string& name);

    /// The number of calls.
    [[nodiscard]] std::uint64_t length() const { return rules_[root_].length; }
    /// The distinct ids of their signatures.
    [[nodiscard]] std::span<const std::uint32_t> signatures() const { return signatures_; }

    class Walk;

private:
    struct Symbol {
        /// An index into `rules_` or `signatures_`.
        std::uint32_t index = 0;
        std::uint32_t repeat = 0;
        bool is_rule = false;
    };
    struct Rule {
        std::size_t begin = 0;
        std::size_t end = 0;
        std::uint64_t length = 0;
    };

    void parse(std::string_view bytes, std::size_t signature_count, const std::string& name);
    void measure(const std::string& name);
    void simplify(Rule& rule, const std::string& name);

    std::vector<Symbol> symbols_;
    std::vector<Rule> rules_;
    std::vector<std::uint32_t> signatures_;
    std::uint32_t root_ = 0;
};

/// Expands a grammar, one call at a time.
class Grammar::Walk {
public:
    explicit Walk(const Grammar& grammar);

    /// An index into `signatures()`; empty at the end.
    std::optional<std::uint32_t> next();

private:
    struct Place {
        std::size_t symbol = 0;
        std::size_t end = 0;
        std::uint32_t repeats_done = 0;
    };

    const Grammar& grammar_;
    std::vector<Place> places_;
};

} // namespace iosage::recorder
