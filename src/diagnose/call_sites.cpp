#include "diagnose/call_sites.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "advise/job_files.h"
#include "base/text.h"
#include "diagnose/places.h"

namespace iosage::diagnose {
namespace {

/// A few lines to look at. A small share of the samples may be chance.
constexpr std::size_t most_sites = 3;
constexpr double least_share = 0.1;

/// Adds up seconds by the user's line.
class SiteSums {
public:
    void add(const std::optional<SourcePlace>& place, double seconds) {
        total_ += seconds;
        if (place && (place->line > 0 || !place->function.empty())) {
            sites_.try_emplace({place->file, place->line, place->function}, detect::CallSite{*place})
                .first->second.share += seconds;
            placed_ += seconds;
        }
    }
    [[nodiscard]] bool has_most() const { return placed_ > total_ / 2; }

    [[nodiscard]] std::vector<detect::CallSite> costliest() const {
        std::vector<detect::CallSite> sites;
        for (const auto& [place, site] : sites_) {
            if (site.share >= least_share * total_ && total_ > 0) {
                sites.push_back(site);
                sites.back().share /= total_;
            }
        }
        std::ranges::stable_sort(sites, std::greater(), &detect::CallSite::share);
        sites.resize(std::min(sites.size(), most_sites));
        return sites;
    }

private:
    std::map<std::tuple<std::string, int, std::string>, detect::CallSite> sites_;
    double total_ = 0;
    double placed_ = 0;
};

/// The tracer's own stacks, which it takes in the calls and which end at an interpreter.
SiteSums sums_in_calls(const detect::JobView& job, const detect::Finding& finding, PlaceFinder& places) {
    std::unordered_set<std::string_view> files;
    for (const std::uint32_t member : finding.members) {
        files.insert(job.profile().names.find(job.activity().files[member].id).value_or(""));
    }
    SiteSums sums;
    for (const auto& [stack, by_file] : job.profile().stacks) {
        double seconds = 0;
        for (const auto& [file, part] : by_file) {
            seconds += files.contains(file) ? part : 0;
        }
        if (seconds > 0) {
            sums.add(places.in(stack), seconds);
        }
    }
    return sums;
}

std::vector<detect::CallSite> sites_of(const detect::JobView& job, const detect::Finding& finding,
                                       PlaceFinder& places) {
    const std::vector<StartedCommand>& commands = job.profile().sampled_run->commands;
    const auto command_of = [&](const RunSample& sample) {
        return sample.command < commands.size() ? std::optional(commands[sample.command].place) : std::nullopt;
    };
    // These faults lie in how a script starts its programs, and not within them.
    const bool is_of_script =
        finding.id == detect::intermediate_id || finding.library_cause == detect::LibraryCause::startup;
    const SiteSums in_calls = sums_in_calls(job, finding, places);
    const bool has_calls = in_calls.has_most() && !is_of_script;
    SiteSums sums = has_calls ? in_calls : SiteSums();
    for (const std::uint32_t member : finding.members) {
        for (const detect::Charge& charge : job.sampled().of(member)) {
            if (charge.is_timed() ? has_calls : finding.excess.*part_of(charge.work) == 0) {
                continue;
            }
            const RunSample& sample = *charge.sample;
            const auto own = is_of_script ? std::nullopt : places.of(sample);
            sums.add(own || (!is_of_script && sample.state.script_stack != 0) ? own : command_of(sample),
                     sample.seconds);
        }
    }
    return (sums.costliest().empty() ? in_calls : sums).costliest();
}

/// The last one before the costliest site, in its file.
void add_layout_line(const SampledRun& run, std::vector<detect::CallSite>& sites) {
    const SourcePlace* nearest = nullptr;
    for (const SourcePlace& place : sites.empty() ? std::span<const SourcePlace>() : run.layout_lines) {
        nearest = place.file == sites[0].file && place.line <= sites[0].line ? &place : nearest;
    }
    if (nearest != nullptr && std::ranges::count(sites, nearest->line, &SourcePlace::line) == 0) {
        sites.push_back({*nearest, 0, true});
    }
}

} // namespace

void find_call_sites(const detect::JobView& job, const detect::Libraries& libraries, detect::Diagnosis& diagnosis) {
    PlaceFinder places(*job.profile().sampled_run, libraries, job.profile().job.end_time.value_or(0));
    try {
        for (detect::Finding& finding : diagnosis.findings) {
            if (finding.worth_changing) {
                finding.call_sites = sites_of(job, finding, places);
            }
            if (finding.library_cause == detect::LibraryCause::syncs ||
                finding.library_cause == detect::LibraryCause::flushes) {
                std::ranges::stable_partition(finding.call_sites,
                                              [&](const SourcePlace& site) { return libraries.syncs(site.text); });
            }
            const bool is_written = finding.behaviour.amounts[detect::Amount::bytes_written] > 0;
            if (is_written && (finding.library_cause == detect::LibraryCause::small_chunks ||
                               finding.library_cause == detect::LibraryCause::many_files ||
                               finding.library_cause == detect::LibraryCause::chunks_again)) {
                add_layout_line(*job.profile().sampled_run, finding.call_sites);
            }
        }
    } catch (const Error& error) {
        diagnosis.warnings.push_back(fmt::format("source lines need libdw; {}", error.help()));
    }
}

advise::JobFolder read_sources(const detect::Diagnosis& diagnosis) {
    std::vector<SourcePlace> sites;
    for (const detect::Finding& finding : diagnosis.findings) {
        sites.insert(sites.end(), finding.call_sites.begin(), finding.call_sites.end());
    }
    return advise::load_sources_around(sites);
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
            if (site.line <= 0 || is_covered || !is_source_code(site.file)) {
                continue;
            }
            const std::string text = source_text(site.file, INFINITY);
            const std::vector<std::string_view> lines = split(text, '\n');
            advise::SourceExcerpt excerpt{site.file, std::max(1, site.line - lines_around)};
            for (int line = excerpt.first_line; line - lines_around <= site.line && line <= std::ssize(lines); ++line) {
                excerpt.text.append(lines[static_cast<std::size_t>(line - 1)]).push_back('\n');
                excerpt.last_line = line;
            }
            if (!text.empty() && excerpt.last_line >= site.line) {
                excerpts.push_back(std::move(excerpt));
            }
        }
    }
    return excerpts;
}

} // namespace iosage::diagnose
