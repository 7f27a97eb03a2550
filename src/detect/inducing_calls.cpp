#include "detect/inducing_calls.h"

#include <fmt/format.h>

#include "base/text.h"

namespace iosage::detect {

std::string inducing_call_of(const Card& card) {
    if (!card.inducing_call.empty()) {
        return card.inducing_call;
    }
    const std::string mark = fmt::format("// Induces {}, ", card.name);
    for (const EmbeddedFile& file : workload_sources()) {
        if (const std::size_t at = file.content.find(mark); at != std::string_view::npos) {
            const std::vector<std::string_view> lines = split(file.content.substr(at + mark.size()), '\n');
            std::string_view statement = trim(lines.at(1));
            statement.remove_prefix(statement.starts_with("return ") ? statement.find(' ') + 1 : 0);
            return fmt::format("{}, {} (workloads/{})", statement.substr(0, statement.find(';')), lines[0], file.path);
        }
    }
    return "";
}

} // namespace iosage::detect
