#include "advise/facts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "advise/number_facts.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/unicode.h"

namespace iosage::advise {
namespace {

constexpr std::array<std::string_view, 6> text_facts{"file_system", "mpi", "folder", "file", "local_scratch", "target"};
constexpr std::string_view unknown_word = "unknown";

struct Placeholder {
    std::size_t begin;
    std::size_t end;
    double factor;
    std::string_view name;
};

/// A brace after a dollar sign is the shell's.
std::vector<Placeholder> placeholders_in(std::string_view text) {
    std::vector<Placeholder> found;
    for (std::size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{', open + 1)) {
        const std::size_t close = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_*", open + 1);
        if (close == std::string_view::npos || close == open + 1 || text[close] != '}' ||
            (open > 0 && text[open - 1] == '$')) {
            continue;
        }
        const std::string_view inside = text.substr(open + 1, close - open - 1);
        const std::size_t star = inside.find('*');
        const auto factor = star == std::string_view::npos ? std::nullopt : parse_real(inside.substr(0, star));
        found.push_back({open, close + 1, factor.value_or(1), factor ? inside.substr(star + 1) : inside});
    }
    return found;
}

bool is_usable_path(std::string_view path) {
    return path.starts_with('/') && !is_anonymised(path) && printable(path) == path;
}

} // namespace

Facts::Facts(detect::JobView& job, const JobSetup& setup, const detect::Finding& finding, detect::FileList files)
    : job_(job), setup_(setup), finding_(finding), files_(std::move(files)),
      behaviour_(files_.size() == finding.members.size() ? finding.behaviour : job.measure(files_)) {
    for (const std::uint32_t index : files_) {
        const detect::FileUse& file = job.activity().files[index];
        if (largest_ == nullptr || file.amounts[detect::Amount::bytes] > largest_->amounts[detect::Amount::bytes]) {
            largest_ = &file;
        }
    }
}

std::optional<double> Facts::number(std::string_view name) const {
    const NumberFact* fact = find_number_fact(name);
    return fact == nullptr ? std::nullopt : fact->measure(*this);
}

const SiteFileSystem* Facts::site_file_system() const {
    return largest_ == nullptr ? nullptr : setup_.site.file_system_of(largest_->name);
}

std::optional<std::string> Facts::folder() const {
    if (largest_ == nullptr || !is_usable_path(largest_->name)) {
        return std::nullopt;
    }
    std::string_view folder = largest_->name.substr(0, largest_->name.rfind('/'));
    for (const std::uint32_t index : files_) {
        while (!folder.empty() && !lies_in(job_.activity().files[index].name, folder)) {
            folder = folder.substr(0, folder.rfind('/'));
        }
    }
    const auto mount = job_.profile().job.mounts.find(largest_->name);
    return folder.size() > (mount ? mount->point.size() : 0) ? std::optional(std::string(folder)) : std::nullopt;
}

std::string Facts::text(std::string_view name) const {
    if (name == "mpi") {
        return setup_.mpi == "open-mpi" && setup_.uses_romio_on_lustre && text("file_system") == "lustre" ? "mpich"
                                                                                                          : setup_.mpi;
    }
    if (name == "folder") {
        return folder().value_or("FOLDER");
    }
    if (name == "file") {
        return std::string(largest_ != nullptr && is_usable_path(largest_->name) ? largest_->name : "FILE");
    }
    if (name == "local_scratch") {
        return setup_.site.local_scratch.empty() ? "/tmp" : setup_.site.local_scratch;
    }
    if (name == "target") {
        return finding_.storage_targets.empty() ? std::string(unknown_word)
                                                : std::to_string(finding_.storage_targets[0]);
    }
    if (name != "file_system" || largest_ == nullptr) {
        return std::string(unknown_word);
    }
    if (const SiteFileSystem* system = site_file_system(); system != nullptr && !system->type.empty()) {
        return system->type;
    }
    const auto mount = job_.profile().job.mounts.find(largest_->name);
    return largest_->layout != nullptr ? "lustre" : lower_case(mount ? mount->type : unknown_word);
}

std::string Facts::fill(std::string_view text, bool for_shell) const {
    std::string result;
    std::size_t done = 0;
    for (const Placeholder& place : placeholders_in(text)) {
        result += text.substr(done, place.begin - done);
        done = place.end;
        if (is_text_fact(place.name)) {
            // The site's scratch folder is written for a shell, and may hold variables.
            const bool quoted = for_shell && place.name != "local_scratch";
            result += quoted ? jobfiles::shell_quote(this->text(place.name)) : this->text(place.name);
        } else {
            const auto value = number(place.name);
            // A setting must suffice, so it is rounded up. The passes are only told.
            const double scaled = value.value_or(0) * place.factor;
            result += value ? fmt::format("{:.0f}", place.name == "passes" ? scaled : std::ceil(scaled)) : "N";
        }
    }
    return result.append(text.substr(done));
}

std::vector<std::string> Facts::guesses(std::string_view text) const {
    std::vector<std::string> notes;
    for (const Placeholder& place : placeholders_in(text)) {
        if ((place.name == "nodes" || place.name == "stripes" || place.name == "writers" ||
             place.name == "rank_groups") &&
            setup_.nodes_are_guessed) {
            notes.push_back(
                fmt::format("The log does not count nodes, so this assumes {} ranks on each.", guessed_ranks_per_node));
        } else if (place.name == "local_scratch" && setup_.site.local_scratch.empty()) {
            notes.emplace_back("This assumes that /tmp is a disk on each node; ask your site for the right folder.");
        } else if (place.name == "workers" && !setup_.cores_per_rank) {
            notes.emplace_back("No job script gives the cores per process, so the number is a guess.");
        }
    }
    return notes;
}

bool is_number_fact(std::string_view name) {
    return find_number_fact(name) != nullptr;
}

bool is_text_fact(std::string_view name) {
    return std::find(text_facts.begin(), text_facts.end(), name) != text_facts.end();
}

std::vector<std::string> fact_names() {
    std::vector<std::string> names(text_facts.begin(), text_facts.end());
    for (const NumberFact& fact : number_facts()) {
        names.emplace_back(fact.name);
    }
    return names;
}

std::optional<std::string> unknown_placeholder(std::string_view text) {
    for (const Placeholder& place : placeholders_in(text)) {
        if (!is_number_fact(place.name) && !is_text_fact(place.name)) {
            return std::string(place.name);
        }
    }
    return std::nullopt;
}

} // namespace iosage::advise
