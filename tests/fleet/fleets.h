#pragma once

#include <filesystem>

#include "base/input_file.h"
#include "common/checks.h"
#include "common/fleet_builder.h"
#include "common/program.h"
#include "support/sqlite/database.h"

namespace iosage::testing {

using Words = std::vector<std::string>;

class Fleets : public ::testing::Test {
protected:
    void generate(std::size_t jobs, std::uint64_t seed = 5) const { write_fleet(top.path(), jobs, seed); }

    [[nodiscard]] Outcome fleet(Words words, const std::string& input = "") const {
        words.insert(words.begin(), "fleet");
        return run_iosage(words, {input, {}, top.path()});
    }
    [[nodiscard]] Node json_of(Words words) const {
        words.insert(words.end(), {"--format", "json"});
        const Outcome outcome = fleet(words);
        EXPECT_THAT(outcome.out, Not(IsEmpty())) << outcome.err;
        return outcome.json();
    }
    Node scan(Words words, const std::string& store = "fleet.db") const { // NOLINT(modernize-use-nodiscard)
        words.insert(words.begin(), {"scan", "--store", store});
        return json_of(words);
    }
    void shell(const std::string& script) const {
        const Outcome outcome = run_command({"sh", "-ec", script, program_path()}, {"", {}, top.path()});
        ASSERT_EQ(outcome.status, 0) << outcome.err;
    }

    [[nodiscard]] std::vector<sqlite::Row> rows(const std::string& statement,
                                                const std::string& name = "fleet.db") const {
        const sqlite::Database database(top / name, sqlite::Database::Access::existing);
        std::vector<sqlite::Row> found;
        for (auto result = database.query(statement); result.next();) {
            found.push_back(result.row());
        }
        return found;
    }
    [[nodiscard]] double number(const std::string& statement, const std::string& name = "fleet.db") const {
        return std::get<double>(rows("SELECT 1.0 * (" + statement + ")", name).at(0).at(0));
    }
    void expect_same_stores(const std::string& first, const std::string& second) const {
        for (const std::string table : {"jobs", "details", "logs"}) {
            const auto expected = rows("SELECT * FROM " + table, first);
            EXPECT_FALSE(expected.empty());
            EXPECT_TRUE(expected == rows("SELECT * FROM " + table, second)) << table;
        }
    }

    TempFolder top;
};

} // namespace iosage::testing
