#include "formats/recorder/mpi_types.h"

#include <array>
#include <unordered_map>

#include "base/text.h"

namespace iosage::recorder {
namespace {

constexpr auto names_by_size = std::to_array<std::pair<std::int64_t, std::string_view>>({
    {1, "BYTE CHAR SIGNED_CHAR UNSIGNED_CHAR CHARACTER PACKED C_BOOL CXX_BOOL INT8_T UINT8_T INTEGER1 LOGICAL1"},
    {2, "SHORT UNSIGNED_SHORT INT16_T UINT16_T INTEGER2 LOGICAL2"},
    {4, "INT UNSIGNED FLOAT WCHAR INT32_T UINT32_T INTEGER INTEGER4 REAL REAL4 LOGICAL LOGICAL4"},
    {6, "SHORT_INT"},
    {8, "LONG UNSIGNED_LONG LONG_LONG LONG_LONG_INT UNSIGNED_LONG_LONG DOUBLE INT64_T UINT64_T AINT OFFSET COUNT"},
    {8, "INTEGER8 REAL8 LOGICAL8 DOUBLE_PRECISION COMPLEX COMPLEX8 C_COMPLEX C_FLOAT_COMPLEX CXX_FLOAT_COMPLEX"},
    {8, "2INT 2INTEGER 2REAL FLOAT_INT"},
    {12, "DOUBLE_INT LONG_INT"},
    {16, "LONG_DOUBLE REAL16 INTEGER16 DOUBLE_COMPLEX COMPLEX16 C_DOUBLE_COMPLEX CXX_DOUBLE_COMPLEX 2DOUBLE_PRECISION"},
    {20, "LONG_DOUBLE_INT"},
    {32, "COMPLEX32 C_LONG_DOUBLE_COMPLEX CXX_LONG_DOUBLE_COMPLEX"},
});

} // namespace

std::int64_t mpi_type_bytes(std::string_view name) {
    static const auto sizes = [] {
        std::unordered_map<std::string_view, std::int64_t> table;
        for (const auto& [bytes, names] : names_by_size) {
            for (const std::string_view each : split_words(names)) {
                table.emplace(each, bytes);
            }
        }
        return table;
    }();
    constexpr std::string_view prefix = "MPI_";
    const auto found = name.starts_with(prefix) ? sizes.find(name.substr(prefix.size())) : sizes.end();
    return found == sizes.end() ? 0 : found->second;
}

} // namespace iosage::recorder
