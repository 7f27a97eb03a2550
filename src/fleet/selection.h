#pragma once

#include <map>
#include <optional>

#include "fleet/store.h"

namespace iosage::fleet {

/// Which jobs of a store to look at.
struct Filter {
    /// Days, both included.
    std::optional<std::int64_t> since;
    std::optional<std::int64_t> until;
    /// Any of each list, with * and ? as in a shell.
    std::vector<std::string> users;
    std::vector<std::string> applications;
    std::vector<std::string> patterns;
    std::int64_t least_processes = 0;
    std::int64_t least_bytes = 0;

    [[nodiscard]] bool is_set() const;
    /// These columns of the jobs that pass, in the order of their keys.
    [[nodiscard]] sqlite::Statement select(const Store& store, std::string_view columns) const;
};

/// Replaces names with user_1, app_1 and so on, the commonest first. Without a store, it leaves them as they are.
class Aliases {
public:
    Aliases() = default;
    explicit Aliases(const Store& store);

    [[nodiscard]] bool hides() const { return hides_; }
    [[nodiscard]] std::string user(std::string_view name) const { return alias(users_, name); }
    [[nodiscard]] std::string application(std::string_view name) const { return alias(applications_, name); }
    /// A row of `jobs` without its names, path and user id.
    void hide(sqlite::Row& job) const;

private:
    using Names = std::map<std::string, std::string, std::less<>>;

    [[nodiscard]] std::string alias(const Names& names, std::string_view name) const;

    bool hides_ = false;
    Names users_;
    Names applications_;
};

} // namespace iosage::fleet
