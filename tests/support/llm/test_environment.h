#pragma once

#include <unistd.h>

#include <cstdlib>
#include <map>
#include <string>
#include <string_view>

#include "base/text.h"

namespace iosage::testing {

/// Hides the developer's keys, URLs and proxies from a test, and restores all variables after it.
class TestEnvironment {
public:
    TestEnvironment() : saved_(variables()) {
        for (const auto& [name, value] : saved_) {
            const std::string lower = lower_case(name);
            for (const char* part : {"key", "token", "secret", "pass", "credential", "base_url", "proxy"}) {
                if (contains(lower, part)) {
                    ::unsetenv(name.c_str());
                }
            }
        }
    }
    TestEnvironment(const TestEnvironment&) = delete;
    TestEnvironment& operator=(const TestEnvironment&) = delete;
    ~TestEnvironment() {
        for (const auto& [name, value] : variables()) {
            ::unsetenv(name.c_str());
        }
        for (const auto& [name, value] : saved_) {
            set(name, value);
        }
    }

    void set(const std::string& name, const std::string& value) const { ::setenv(name.c_str(), value.c_str(), 1); }

private:
    static std::map<std::string, std::string> variables() {
        std::map<std::string, std::string> all;
        for (char** entry = environ; *entry != nullptr; ++entry) {
            const std::string_view variable = *entry;
            all.emplace(variable.substr(0, variable.find('=')), variable.substr(variable.find('=') + 1));
        }
        return all;
    }

    std::map<std::string, std::string> saved_;
};

} // namespace iosage::testing
