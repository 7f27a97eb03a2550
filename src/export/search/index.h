#pragma once

#include "export/search/connection.h"

namespace iosage::search {

inline constexpr std::string_view index_prefix = "dio_trace_";
/// Added to each document, since a sample may lack any of the fields that would tell its kind.
inline constexpr std::string_view kind_field = "document_kind";

struct Field {
    std::string_view name;
    /// "text" has a sub-field "keyword".
    std::string_view type;
};

std::vector<Field> index_fields();

/// A session's name as it may stand in that of an index. One that had to change gets a digest of the original.
std::string session_key(std::string_view session);
std::string index_name(std::string_view session);
/// Throws a usage Error unless this names exactly one index.
void check_index_name(const std::string& name);

/// Where and when a session ran, as its documents say.
struct Extent {
    /// Sorted. Empty if no document has the session's name.
    std::vector<std::string> nodes;
    /// ISO 8601, or empty.
    std::string first_time{};
    std::string last_time{};
};

/// An index of a search server.
class Index {
public:
    /// To be searched, `name` may also be a list of patterns.
    Index(Connection& connection, std::string name);

    [[nodiscard]] bool exists();
    void remove();
    /// Creates it for this run, or takes over an empty one. Throws if it holds documents of another origin.
    void claim(const std::string& run);

    /// Makes all that was loaded countable.
    void refresh();
    /// Of one kind, or of all.
    [[nodiscard]] std::uint64_t count(std::string_view kind = {});
    [[nodiscard]] Extent extent_of(std::string_view session);

private:
    /// False if it is there already.
    bool create(const std::string& run);
    Node ask_all_shards(const Request& request, std::string_view verb);

    Connection& connection_;
    std::string name_;
    std::string path_;
};

/// Throws ServerUnusable unless Elasticsearch or OpenSearch answers.
void check_search_server(Connection& connection);

} // namespace iosage::search
