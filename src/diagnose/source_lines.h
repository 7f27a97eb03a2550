#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/sampled_run.h"

namespace iosage::diagnose {

/// Looks addresses up in the debug information of programs and libraries, with libdw.
class SourceLines {
public:
    /// A module that was changed after `run_end`, in Unix time, would give wrong lines and is left alone.
    /// Throws if libdw is missing.
    explicit SourceLines(double run_end);
    SourceLines(const SourceLines&) = delete;
    SourceLines& operator=(const SourceLines&) = delete;
    ~SourceLines();

    /// The innermost first: an inlined function, and then those that it was inlined into. Without debug
    /// information there is one, with the module and perhaps a function. Empty if the module is gone or changed.
    std::vector<SourcePlace> at(const CodeAddress& place);

private:
    class Module;

    double run_end_;
    std::map<std::string, std::unique_ptr<Module>> modules_;
};

} // namespace iosage::diagnose
