#include "advise/facts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "advise/chunks.h"
#include "base/paths.h"
#include "base/rule_text.h"
#include "base/text.h"
#include "base/unicode.h"

namespace iosage::advise {
namespace {

constexpr std::string_view unknown_word = "unknown";

bool is_usable_path(std::string_view path) {
    return path.starts_with('/') && !is_anonymised(path) && printable(path) == path;
}

std::string mpi_of(const Facts& facts) {
    const JobSetup& setup = facts.setup();
    return setup.mpi == "open-mpi" && setup.uses_romio_on_lustre && facts.text("storage") == "lustre" ? "mpich"
                                                                                                      : setup.mpi;
}

std::string chunk_shape(const Facts& facts) {
    const detect::Finding& finding = facts.finding();
    const ChunkAims aims{.fits_calls = finding.library_cause == detect::LibraryCause::chunks_again};
    const auto chunks = finding.data_set ? better_chunks(*finding.data_set, facts, aims) : std::vector<std::int64_t>();
    return chunks.empty() ? "..." : fmt::format("{}{}", fmt::join(chunks, ", "), chunks.size() == 1 ? "," : "");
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
    return folder.size() > (mount && lies_in(largest_->name, mount->point) ? mount->point.size() : 0)
               ? std::optional(std::string(folder))
               : std::nullopt;
}

std::string Facts::text(std::string_view name) const {
    if (name == "mpi") {
        return mpi_of(*this);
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
    if (name == "library" || name == "cause") {
        const std::string_view known = name == "library" ? finding_.library : name_of(finding_.library_cause);
        return lower_case(known.empty() ? unknown_word : known);
    }
    if (name == "chunk_shape") {
        return chunk_shape(*this);
    }
    if (name == "target") {
        return finding_.storage_targets.empty() ? std::string(unknown_word)
                                                : std::to_string(finding_.storage_targets[0]);
    }
    const FileSystem system = largest_ == nullptr ? FileSystem() : job_.file_system_of(*largest_);
    if (name == "storage") {
        return std::string(name_of(system.kind));
    }
    return lower_case(name == "file_system" && !system.type.empty() ? system.type : unknown_word);
}

bool Facts::all_hold(const std::vector<Expression>& conditions) const {
    const Variables variables = fact_variables();
    std::vector<Expression::Value> values(variables.size());
    std::array<std::string, text_facts.size()> texts;
    return std::ranges::all_of(conditions, [&](const Expression& condition) {
        // Some facts go through all files, so none is measured before it is needed.
        for (const std::size_t fact : condition.variables()) {
            if (fact < texts.size()) {
                texts[fact] = text(variables[fact].name);
                values[fact].text = texts[fact];
            } else {
                values[fact].number = number(variables[fact].name).value_or(NAN);
            }
        }
        return condition.holds(values);
    });
}

std::string Facts::fill(std::string_view text, bool for_shell) const {
    return expand_template(text, Braces::shared_with_scripts, [&](std::string_view name, double factor) {
        if (std::ranges::count(text_facts, name) > 0) {
            // The site's scratch folder is written for a shell, and may hold variables.
            return for_shell && name != "local_scratch" ? jobfiles::shell_quote(this->text(name)) : this->text(name);
        }
        const auto value = number(name);
        // A setting must suffice, so it is rounded up. The number of passes is only shown, so it is not.
        const double scaled = value.value_or(0) * factor;
        return value ? fmt::format("{:.0f}", name == "passes" ? scaled : std::ceil(scaled)) : "N";
    });
}

std::vector<std::string> Facts::guesses(std::string_view text) const {
    std::vector<std::string> notes;
    expand_template(text, Braces::shared_with_scripts, [&](std::string_view name, double /*factor*/) {
        if ((name == "nodes" || name == "stripes" || name == "writers" || name == "rank_groups") &&
            setup_.nodes_are_guessed) {
            notes.push_back(
                fmt::format("The log does not count nodes, so this assumes {} ranks on each.", guessed_ranks_per_node));
        } else if (name == "local_scratch" && setup_.site.local_scratch.empty()) {
            notes.emplace_back("This assumes that /tmp is a disk on each node; ask your site for the right folder.");
        } else if (name == "workers" && !setup_.cores_per_rank) {
            notes.emplace_back("No job script gives the cores per process, so the number is a guess.");
        }
        return std::string();
    });
    return notes;
}

} // namespace iosage::advise
