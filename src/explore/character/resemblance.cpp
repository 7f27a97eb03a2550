#include "explore/character/resemblance.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/numbering.h"
#include "base/statistics.h"
#include "base/text.h"
#include "core/file_family.h"
#include "formats/inputs/inputs.h"
#include "formats/inputs/study_runs.h"

namespace iosage::explore {
namespace {

using Visibility = Signature::Visibility;
using Traits = Signature::Traits;

/// More traits tell programs apart better, and make each signature larger.
constexpr std::size_t most_traits = 512;
/// Programs that share an interpreter or an MPI share their surroundings, so those alone must not make them alike.
constexpr double operations_weight = 0.4;
constexpr double files_weight = 0.4;
constexpr double surroundings_weight = 0.2;

/// Neither input nor output, but what a program and its libraries use to start.
bool is_of_surroundings(std::string_view path) {
    constexpr std::array<std::string_view, 4> starts{"/run/", "/dev/shm/vader", "/dev/shm/sm_segment",
                                                     "/dev/shm/mpich"};
    constexpr std::array<std::string_view, 4> parts{"/usr/share/", "/ompi.", "/.openmpi/", "/.pmix/"};
    return role_of(path) != FileRole::data || is_on_search_path(path) ||
           std::ranges::any_of(starts, [&](std::string_view start) { return path.starts_with(start); }) ||
           std::ranges::any_of(parts, [&](std::string_view part) { return contains(path, part); });
}

/// Users choose a file's stem, and programs its extension: "md.cpt" gives ".cpt", "a.db-journal" "-journal", and
/// "out.0.1" ".#". A name without an extension is the program's choice as a whole.
std::string extension_of(std::string_view path) {
    const std::string name = with_any_numbers(base_name(path), '#');
    const std::size_t dot = name.rfind('.');
    return dot == std::string::npos ? name : name.substr(name.find_last_of(".-"));
}

/// Empty for the calls that say more of a language's runtime than of the program, such as close, stat and seek.
std::optional<Visibility> visibility_for(const Call& call) {
    switch (is_storage(call.layer) ? call.operation : Operation::none) {
    case Operation::read:
    case Operation::write:
        return call.layer == EventLayer::posix ? Visibility::transfers : Visibility::all_calls;
    case Operation::open:
    case Operation::rename:
    case Operation::remove:
        return Visibility::common_calls;
    case Operation::sync:
        return Visibility::all_calls;
    default:
        return call.name.starts_with("mkdir") ? std::optional(Visibility::common_calls) : std::nullopt;
    }
}

/// The same for all spellings of a function.
std::string operation_of(const Call& call) {
    return fmt::format("{} {}", name_of(call.layer), name_of(call.operation));
}

void add_operation(Traits& traits, const Call& call, Visibility visibility, CallKind kind, double calls) {
    const std::string operation = operation_of(call);
    traits[{operation, visibility}] += calls;
    if (is_transfer(call.operation)) {
        traits[{fmt::format("{} of size {}", operation, kind.size_bin()), visibility}] += calls;
    }
    // DXT does not tell which function made a transfer.
    if (is_transfer(call.operation) && call.layer == EventLayer::posix) {
        const bool is_positional = contains(call.name, "pread") || contains(call.name, "pwrite");
        traits[{operation + (is_positional ? " at an offset" : " in turn"), Visibility::common_calls}] += calls;
    }
}

void keep_most_frequent(Traits& traits) {
    if (traits.size() <= most_traits) {
        return;
    }
    std::vector<std::pair<Traits::key_type, double>> all(traits.begin(), traits.end());
    std::ranges::stable_sort(all, std::greater<>(), [](const auto& entry) { return entry.second; });
    traits = {all.begin(), all.begin() + most_traits};
}

/// The cosine between the logarithms of the counts, which a longer run changes little. Empty if neither has any.
std::optional<double> likeness(const Traits& first, const Traits& second, Visibility visibility) {
    const auto product = [&](const Traits& one, const Traits& other) {
        double sum = 0;
        for (const auto& [trait, count] : one) {
            const auto found = trait.second <= visibility ? other.find(trait) : other.end();
            sum += found == other.end() ? 0 : std::log1p(count) * std::log1p(found->second);
        }
        return sum;
    };
    const double own = product(first, first);
    const double others = product(second, second);
    return own + others > 0 ? std::optional(share_of(product(first, second), std::sqrt(own * others))) : std::nullopt;
}

/// Unrelated programs that merely read and write alike come as near as a half, however few of them are labelled.
constexpr double greatest_limit = 0.45;

/// Two thirds of the way from the mean distance between the application's runs to the least distance to another's:
/// repeated runs understate how much its cases differ.
double limit_for(const std::string& application, const std::vector<KnownRun>& known) {
    std::vector<double> within;
    double separation = 1;
    for (const KnownRun& own : known) {
        for (const KnownRun& other : known) {
            if (own.application == application && other.application != application) {
                separation = std::min(separation, distance_between(*own.signature, *other.signature));
            } else if (own.application == application && &own < &other) {
                within.push_back(distance_between(*own.signature, *other.signature));
            }
        }
    }
    return std::min(greatest_limit, (mean(within).value_or(0) + 2 * separation) / 3);
}

constexpr const char* layout_help = "give --like a folder that holds traces as APPLICATION/CASE/NUMBER";

/// A run may be named by its folder, or by the folder of its trace within that.
bool is_same_run(const std::string& first, const std::string& second) {
    const auto place_of = [](const std::string& path) {
        std::error_code failure;
        const std::string real = std::filesystem::canonical(path, failure);
        return (failure ? path : real) + '/';
    };
    const std::string one = place_of(first);
    const std::string other = place_of(second);
    return one.starts_with(other) || other.starts_with(one);
}

} // namespace

Signature signature_of(const Aggregate& aggregate) {
    const Catalogue::Entries& names = aggregate.names;
    const Visibility with_metadata = aggregate.knows_durations ? Visibility::all_calls : Visibility::common_calls;
    Signature signature{aggregate.format, aggregate.knows_metadata ? with_metadata : Visibility::transfers, {}, {}, {}};
    // A file's label starts with a slash if it is of the surroundings.
    Numbering labels;
    std::vector<std::uint32_t> label_of;
    label_of.reserve(names.files.size());
    for (const std::string& path : names.files) {
        label_of.push_back(labels.number_of(is_of_surroundings(path) ? '/' + with_any_numbers(base_name(path), '#')
                                                                     : extension_of(path)));
    }
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<CallKind, double>> sums;
    for (const Cell& cell : aggregate.cells) {
        auto& [kind, calls] = sums[{label_of[cell.file], cell.kind.word()}];
        kind = cell.kind;
        calls += static_cast<double>(cell.calls);
    }
    Traits unnamed;
    for (const auto& [key, sum] : sums) {
        const auto& [kind, calls] = sum;
        const std::string label(labels[key.first]);
        const Call& call = names.calls[kind.call()];
        const std::optional<Visibility> visibility = visibility_for(call);
        if (!visibility) {
            continue;
        }
        if (label.empty()) {
            add_operation(unnamed, call, *visibility, kind, calls);
        } else if (!label.starts_with('/')) {
            add_operation(signature.operations, call, *visibility, kind, calls);
            signature.files[{fmt::format("{} {}", label, name_of(call.operation)), *visibility}] += calls;
        } else if (call.operation == Operation::open) {
            signature.surroundings[{label, Visibility::common_calls}] = 1;
        }
    }
    // Calls without a file are mostly on pipes and terminals, which not all tracers record.
    if (signature.operations.empty()) {
        signature.operations = std::move(unnamed);
    }
    keep_most_frequent(signature.files);
    keep_most_frequent(signature.surroundings);
    return signature;
}

double distance_between(const Signature& first, const Signature& second) {
    const bool is_one_tracer = first.format == second.format;
    const Visibility visibility = std::min(
        {first.visibility, second.visibility, is_one_tracer ? Visibility::all_calls : Visibility::common_calls});
    double sum = 0;
    double weights = 0;
    // Tracers leave out different parts of the surroundings.
    for (const auto& [traits, weight] :
         {std::pair(&Signature::operations, operations_weight), std::pair(&Signature::files, files_weight),
          std::pair(&Signature::surroundings, is_one_tracer ? surroundings_weight : 0)}) {
        if (const auto value = likeness(first.*traits, second.*traits, visibility)) {
            sum += weight * *value;
            weights += weight;
        }
    }
    return std::clamp(1 - share_of(sum, std::max(weights, operations_weight)), 0.0, 1.0);
}

Resemblance find_resemblance(const Signature& trace, const std::vector<KnownRun>& known) {
    Resemblance resemblance;
    std::vector<Resemblance::Candidate>& candidates = resemblance.candidates;
    Numbering applications;
    for (const KnownRun& run : known) {
        const double distance = distance_between(trace, *run.signature);
        const std::uint32_t number = applications.number_of(run.application);
        if (number == candidates.size()) {
            candidates.push_back({run.application, run.name, distance});
        }
        Resemblance::Candidate& candidate = candidates[number];
        ++candidate.runs;
        if (distance < candidate.distance) {
            candidate.run = run.name;
            candidate.distance = distance;
        }
    }
    std::ranges::stable_sort(candidates, {}, &Resemblance::Candidate::distance);
    resemblance.limit = candidates.empty() ? 0 : limit_for(candidates[0].application, known);
    return resemblance;
}

KnownRuns::KnownRuns(std::string folder, const std::function<Aggregate(const Trace&)>& sum_up,
                     std::vector<Error>& errors)
    : folder_(std::move(folder)) {
    formats::StudyRuns found = formats::find_runs({folder_});
    for (const formats::StudyRun& run : found.runs) {
        try {
            runs_.push_back({run.path, run.label, signature_of(sum_up(*run.open()))});
        } catch (...) {
            found.errors.push_back(formats::current_input_error(run.path));
        }
    }
    if (runs_.empty()) {
        throw found.errors.empty() ? Error(ErrorKind::not_found, folder_, "it holds no traces", layout_help)
                                   : Error(found.errors[0]);
    }
    errors.insert(errors.end(), found.errors.begin(), found.errors.end());
}

Resemblance KnownRuns::judge(const Aggregate& aggregate, const std::string& path) const {
    if (!aggregate.events) {
        throw Error(ErrorKind::usage, aggregate.source, "it has counters but no events, which --like needs",
                    "give a trace; DXT_ENABLE_IO_TRACE=1 makes Darshan record events");
    }
    std::vector<KnownRun> others;
    for (const Run& run : runs_) {
        if (!is_same_run(run.path, path)) {
            others.push_back({run.label.application, run.label.text(), &run.signature});
        }
    }
    if (others.empty()) {
        throw Error(ErrorKind::not_found, folder_, "it holds no run but the one that is to be named", layout_help);
    }
    return find_resemblance(signature_of(aggregate), others);
}

} // namespace iosage::explore
