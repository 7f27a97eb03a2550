#include "diagnose/call_sites.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "base/glob.h"
#include "base/input_file.h"
#include "base/limits.h"
#include "base/text.h"
#include "diagnose/source_lines.h"

namespace iosage::diagnose {
namespace {

/// A few lines to look at. A small share of the samples may be chance.
constexpr std::size_t most_sites = 3;
constexpr double least_share = 0.1;

bool matches_any(std::string_view patterns, std::string_view text) {
    return std::ranges::any_of(split_words(patterns),
                               [&](std::string_view pattern) { return matches_glob(pattern, text); });
}

/// Code that does I/O for others, whose lines would tell a user nothing.
bool is_middleware(std::string_view module) {
    return matches_any("ld-*.so* libc.so* libc-*.so libpthread* librt* libstdc++* libc++* libgcc* libgomp* libomp* "
                       "libiomp* libgfortran* libifcore* libifport* libflang* libnvf* libasan* libz.so* libmpi.so* "
                       "libmpi_* libmpich* libmpifort* libmpicxx* "
                       "libopen-* libmca_* mca_* libpmi* libuc?.so* libfabric* libhdf5* libnetcdf* libpnetcdf* "
                       "libadios* libsqlite* libdarshan* libdftracer*",
                       base_name(module));
}

/// From here outward, a stack holds the interpreter and not the script.
bool is_interpreter(std::string_view module) {
    return matches_any("python* libpython* *.cpython-* perl* libperl* libR.so libjulia* libjvm* libjava* bash dash",
                       base_name(module));
}

bool is_system_header(std::string_view file) {
    return file.starts_with("/usr/include/") || contains(file, "/include/c++/") || contains(file, "/include/bits/");
}

std::optional<detect::CallSite> caller_in(const CallStack& stack, SourceLines& lines) {
    for (const CodeAddress& frame : stack) {
        if (is_interpreter(frame.module)) {
            break;
        }
        if (is_middleware(frame.module)) {
            continue;
        }
        const std::vector<detect::CallSite> sites = lines.at(frame);
        if (sites.empty()) {
            break;
        }
        const auto own = std::ranges::find_if(sites, [](const detect::CallSite& site) {
            return !is_system_header(site.file) && !site.function.starts_with("std::");
        });
        if (own != sites.end()) {
            return *own;
        }
    }
    return std::nullopt;
}

std::vector<detect::CallSite> sites_of(const detect::JobView& job, const detect::Finding& finding, SourceLines& lines) {
    std::unordered_set<std::string_view> files;
    for (const std::uint32_t member : finding.members) {
        files.insert(job.activity().files[member].name);
    }
    std::map<std::tuple<std::string, int, std::string>, double> sums;
    double total = 0;
    for (const auto& [stack, by_file] : job.profile().stacks) {
        double seconds = 0;
        for (const auto& [file, part] : by_file) {
            seconds += files.contains(file) ? part : 0;
        }
        total += seconds;
        if (const auto site = seconds > 0 ? caller_in(stack, lines) : std::nullopt) {
            sums[{site->file, site->line, site->function}] += seconds;
        }
    }
    std::vector<detect::CallSite> sites;
    for (const auto& [place, seconds] : sums) {
        const auto& [file, line, function] = place;
        if (seconds >= least_share * total && (line > 0 || !function.empty())) {
            sites.push_back({file, line, function, seconds / total});
        }
    }
    std::stable_sort(sites.begin(), sites.end(),
                     [](const detect::CallSite& a, const detect::CallSite& b) { return a.share > b.share; });
    sites.resize(std::min(sites.size(), most_sites));
    return sites;
}

/// Debug information may name any file, and only source code may be sent.
bool is_source_code(const std::string& path) {
    std::error_code failure;
    const std::filesystem::path real = std::filesystem::canonical(path, failure);
    return matches_any(".c .cc .cpp .cxx .h .hh .hpp .hxx .cu .cuh .hip .f .f?? .for .inc .rs .go .zig",
                       lower_case(real.extension().native())) &&
           std::filesystem::is_regular_file(real, failure) &&
           std::filesystem::file_size(real, failure) <= limits::job_file_bytes;
}

} // namespace

void find_call_sites(const detect::JobView& job, detect::Diagnosis& diagnosis) {
    std::optional<SourceLines> lines;
    try {
        for (detect::Finding& finding : diagnosis.findings) {
            if (finding.worth_changing && !job.profile().stacks.empty()) {
                const double run_end = job.profile().job.end_time.value_or(0);
                finding.call_sites = sites_of(job, finding, lines ? *lines : lines.emplace(run_end));
            }
        }
    } catch (const Error& error) {
        diagnosis.warnings.push_back(fmt::format("source lines need libdw; {}", error.help()));
    }
}

std::vector<advise::SourceExcerpt> read_excerpts(const detect::Diagnosis& diagnosis) {
    // More lines show the loop around a call, and send more of the user's code.
    constexpr int lines_around = 25;
    std::vector<advise::SourceExcerpt> excerpts;
    for (const detect::Finding& finding : diagnosis.findings) {
        for (const detect::CallSite& site : finding.call_sites) {
            const bool is_covered = std::ranges::any_of(excerpts, [&](const advise::SourceExcerpt& excerpt) {
                return excerpt.file == site.file && excerpt.first_line <= site.line && site.line <= excerpt.last_line;
            });
            if (site.line <= 0 || is_covered || !is_source_code(site.file) || ::access(site.file.c_str(), R_OK) != 0) {
                continue;
            }
            const std::string text = read_file(site.file);
            const std::vector<std::string_view> lines = split(text, '\n');
            advise::SourceExcerpt excerpt{site.file, std::max(1, site.line - lines_around)};
            for (int line = excerpt.first_line; line - lines_around <= site.line && line <= std::ssize(lines); ++line) {
                excerpt.text.append(lines[static_cast<std::size_t>(line - 1)]).push_back('\n');
                excerpt.last_line = line;
            }
            if (excerpt.last_line >= site.line) {
                excerpts.push_back(std::move(excerpt));
            }
        }
    }
    return excerpts;
}

} // namespace iosage::diagnose
