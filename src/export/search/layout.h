#pragma once

#include <string>
#include <string_view>
#include <vector>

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

/// The member "_meta" of the mappings, which says whose the index is.
std::string owner_mark(std::string_view run);
/// The body that creates an index. Servers before OpenSearch 2.8 and Elasticsearch 7.10 lack unsigned numbers.
std::string index_definition(std::string_view run, bool has_unsigned_long);

} // namespace iosage::search
