#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/jobfiles/cursor.h"

namespace iosage::jobfiles {

struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] std::string_view in(std::string_view text) const { return slice(text, begin, end); }
    [[nodiscard]] bool empty() const { return begin == end; }
};

/// A setting or a group of them, and the bytes that it takes.
struct Entry {
    enum class Shape { scalar, table, list };
    enum class Form {
        block,     ///< Its members have lines of their own.
        bracketed, ///< Commas separate its members, as in JSON.
        dotted,    ///< A TOML table that the keys of its members define.
        implied,   ///< A TOML table that only occurs in the headers of others.
    };

    std::string name;
    Shape shape = Shape::scalar;
    Form form = Form::block;
    /// Absent for groups, except XML elements that hold text.
    std::optional<std::string> value;
    /// From the key to the terminator, if there is one.
    Range whole;
    std::size_t key_end = 0;
    /// The value with its quotes, or what stands between a group's brackets.
    Range content;
    /// The values of a namelist's entry, without their repeat counts.
    std::vector<Range> items;
    /// Whether each item is one value: there is no repeat count, and no value is left out.
    bool has_plain_items = true;
    /// An edit here, or in a member, would change more than it is meant to.
    bool is_locked = false;

    std::size_t depth = 0;
    /// Counts the entries in the order in which the file opens them.
    std::size_t number = 0;
    Entry* parent = nullptr;
    std::vector<Entry*> members;
};

/// How the program that reads a file compares names.
enum class NameRule { exact, any_case, fortran, gromacs, xml };

/// What a scanner found in a file of settings.
class Outline {
public:
    explicit Outline(NameRule rule = NameRule::exact);
    Outline(Outline&&) noexcept = default;
    Outline(const Outline&) = delete;

    [[nodiscard]] Entry& root() { return entries_.front(); }
    [[nodiscard]] const Entry& root() const { return entries_.front(); }
    [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }
    [[nodiscard]] NameRule name_rule() const { return name_rule_; }

    /// Adds a member whose key takes the range; an item of a list is named by its place.
    /// Gives up if the name or the depth passes its limit.
    Entry& add(Entry& parent, std::string_view name, Range key, Entry::Shape shape = Entry::Shape::scalar);

    /// A fault after which the scanner goes on.
    void note_fault(std::size_t offset, std::string_view cause);
    /// A fault that leaves the rest unread. Without a cause, the syntax is valid but not supported.
    void give_up(std::size_t offset, std::string_view cause);
    [[nodiscard]] bool gave_up() const { return gave_up_; }
    [[nodiscard]] const std::optional<Fault>& fault() const { return fault_; }

private:
    std::deque<Entry> entries_;
    NameRule name_rule_;
    std::optional<Fault> fault_;
    bool gave_up_ = false;
};

/// Makes `group` the table or list that the `{` or `[` at the cursor opens, and moves into it. Returns what closes it.
std::string enter_brackets(Cursor& in, Entry& group);

} // namespace iosage::jobfiles
