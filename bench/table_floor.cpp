// Reads every cell of a fleet store's jobs, and does nothing with them: table_floor STORE
#include <fmt/format.h>

#include <cmath>

#include "fleet/schema.h"
#include "fleet/store.h"

int main(int argc, char** argv) try {
    using namespace iosage::fleet;
    const Store store(argc > 1 ? argv[1] : "", Store::Access::read);
    const std::span<const Column> columns = job_columns();
    std::size_t filled = 0;
    for (auto rows = store.database().query("SELECT * FROM jobs"); rows.next();) {
        for (int place = 0; place < std::ssize(columns); ++place) {
            const bool is_text = columns[static_cast<std::size_t>(place)].type == ColumnType::text;
            filled += (is_text ? rows.text(place).empty() : std::isnan(rows.number(place))) ? 0U : 1U;
        }
    }
    fmt::print("{} cells\n", filled);
} catch (const std::exception& error) {
    static_cast<void>(std::fputs(error.what(), stderr));
    return 1;
}
