#pragma once

#include <cstdint>
#include <string_view>

namespace iosage::guard {

inline constexpr char policy_variable[] = "IOSAGE_GUARD";
inline constexpr char helper_name[] = "iosage-guard";
inline constexpr char library_name[] = "libiosage_guard.so";

enum class Field : char {
    state_folder = 's', ///< Beside the copy, so that every node reaches it.
    node_folder = 'n',  ///< In each node's /dev/shm.
    helper = 'h',
    library = 'l',
    preload = 'p', ///< The library by a path that LD_PRELOAD can hold.
    run = 'r',
    own = 'o',        ///< A folder whose content the job may change.
    disposable = 'd', ///< A path or a shell's pattern that the user has given up.
    unguarded = 'u',  ///< A program that may run where the guard cannot follow.
    log = 'f',        ///< A Slurm file name pattern, which Slurm's own daemons open.
};

/// What a guarded job may do. It is one text, so that a variable or an argument takes it to any process on any node.
class Policy {
public:
    static constexpr char separator = '\x1f';

    constexpr Policy() = default;
    explicit Policy(std::string_view text);

    [[nodiscard]] std::string_view text() const { return text_; }
    /// Tells this guard's filter from that of any other.
    [[nodiscard]] std::uint32_t key() const { return key_; }

    /// Whether `test` holds for a value of the field.
    template <class Test> bool any(Field field, const Test& test) const {
        for (std::string_view rest = text_; !rest.empty();) {
            const std::size_t end = rest.find(separator);
            const std::string_view item(rest.data(), end == std::string_view::npos ? rest.size() : end);
            if (item.starts_with(static_cast<char>(field)) &&
                test(std::string_view(item.data() + 1, item.size() - 1))) {
                return true;
            }
            rest.remove_prefix(end == std::string_view::npos ? rest.size() : end + 1);
        }
        return false;
    }
    /// The first value, or nothing.
    [[nodiscard]] std::string_view operator[](Field field) const;

    /// The own folder that is or holds the path, or nothing.
    [[nodiscard]] std::string_view own_folder_of(std::string_view path) const;
    [[nodiscard]] bool is_disposable(const char* path) const;
    [[nodiscard]] bool may_run_unguarded(std::string_view program) const;

private:
    std::string_view text_;
    std::uint32_t key_ = 0;
};

} // namespace iosage::guard
