#include "tune/job_outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/glob.h"
#include "base/paths.h"
#include "base/text.h"
#include "detect/file_use.h"
#include "support/sqlite/database.h"
#include "tune/output_content.h"

namespace iosage::tune {
namespace {

namespace fs = std::filesystem;

process::Content content_even_if_unreadable(const std::string& path) {
    if (::access(path.c_str(), R_OK) == 0) {
        return process::content_of(path);
    }
    std::error_code ignored;
    const fs::perms mode = fs::status(path, ignored).permissions();
    fs::permissions(path, mode | fs::perms::owner_read, ignored);
    const process::Content content = process::content_of(path);
    fs::permissions(path, mode, ignored);
    return content;
}

std::vector<std::string> with(std::vector<std::string> paths, const std::vector<std::string>& more) {
    paths.insert(paths.end(), more.begin(), more.end());
    return paths;
}

} // namespace

JobOutputs::JobOutputs(const process::FolderCopy& copy, const sandbox::Sandbox& sandbox, const std::string& folder,
                       const std::vector<std::string>& ignored)
    : copy_(copy), sandbox_(sandbox), folder_(folder), ignored_(ignored),
      before_(with(sandbox.written_files(guard::Mark::made), {copy.path()}), folder) {}

std::string JobOutputs::name_of(const std::string& path) const {
    return lies_in(path, copy_.path()) ? fs::path(path).lexically_relative(folder_).native() : path;
}

bool JobOutputs::counts(const std::string& name) const {
    // Some jobs keep their results below .cache, so what they write there is compared.
    const std::string path = '/' + name;
    return (!guard::is_incidental(path) || contains(path, "/.cache/")) &&
           std::ranges::none_of(ignored_, [&](const std::string& pattern) {
               return path_matches(pattern, name) || lies_in(name, pattern);
           });
}

double JobOutputs::traced_bytes(const Profile& profile) const {
    double bytes = 0;
    for (const detect::FileUse& file : detect::join_files(profile).files) {
        // The profile names the copy's files after their originals.
        if (const double written = file.amounts[detect::Amount::bytes_written];
            written > 0 && file.role == FileRole::data &&
            counts(name_of(move_paths(file.name, copy_.original(), copy_.path())))) {
            bytes += std::min(file.size, written);
        }
    }
    return bytes;
}

void JobOutputs::compare_by_content(JobRun& run, const std::vector<std::string>& paths) const {
    for (const auto& [path, data] : digest_data(paths, run.warnings)) {
        const std::string name = name_of(path);
        Output output = run.written[name];
        for (auto part = run.written.lower_bound(name + '/');
             part != run.written.end() && lies_in(part->first, name);) {
            output.existed = output.existed || part->second.existed;
            part = run.written.erase(part);
        }
        // An index makes a database another file, and leaves its data alone.
        const std::string old = move_paths(path, copy_.path(), copy_.original());
        std::vector<std::string> ignored;
        const bool is_the_same =
            output.existed && old != path && sqlite::is_database(old) && digest_data({old}, ignored)[old] == data;
        run.written[name] = {data.size, data.checksum, output.is_text, output.existed, false, true, is_the_same};
    }
}

void JobOutputs::collect(JobRun& run) const {
    const std::vector<std::string> made = sandbox_.written_files(guard::Mark::made);
    if (std::ranges::any_of(
            made, [&](auto& path) { return lies_in(path, copy_.original()) && !guard::is_incidental(path); })) {
        run.warnings.push_back(
            fmt::format("the job reaches its real folder, {}, by a path that cannot be redirected to the copy; "
                        "a change to a file that it reads there has no effect",
                        copy_.original()));
    }
    for (const auto& [node, path] : sandbox_.files_on_other_nodes()) {
        run.warnings.push_back(fmt::format("the job leaves files on {}'s own disk; they are cleared between runs but "
                                           "not compared, and those of the last run stay",
                                           node));
    }
    double kept_bytes = 0;
    std::map<std::string, std::string> stores;
    std::set<std::string> with_layouts;
    for (const auto& change : before_.changes(with(made, sandbox_.written_files(guard::Mark::written)))) {
        const std::string name = name_of(change.path);
        if (!counts(name)) {
            continue;
        }
        const process::Content content =
            change.is_removed ? process::Content() : content_even_if_unreadable(change.path);
        kept_bytes += static_cast<double>(content.size);
        // A job that builds its program makes another one from a changed source.
        if (!content.is_compiled) {
            run.written[name] = {content.size, content.crc, content.is_text, change.existed, change.is_removed};
        }
        // The job's own folder is no store, even if it lies in one.
        if (const std::string store = zarr_store_of(change.path, stores); !store.empty() && !lies_in(folder_, store)) {
            with_layouts.insert(store);
        } else if (!change.is_removed && has_layouts(change.path, content.head)) {
            with_layouts.insert(change.path);
        }
    }
    compare_by_content(run, {with_layouts.begin(), with_layouts.end()});
    if (run.profile && !run.profile->is_cut_short) {
        run.removed_bytes = std::max(0.0, traced_bytes(*run.profile) - kept_bytes);
    }
    if (run.timed.printed_bytes > 0 && !run.timed.is_batch_job && counts(standard_output_name)) {
        run.written[standard_output_name] = {run.timed.printed_bytes, run.timed.printed_hash, true};
    }
}

} // namespace iosage::tune
