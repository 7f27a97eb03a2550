#include "tune/job_changes.h"

#include <fmt/format.h>

#include <list>

#include "advise/job_files.h"
#include "advise/source/sources.h"
#include "base/files.h"
#include "base/input_file.h"
#include "base/line_reader.h"
#include "base/output_file.h"
#include "base/paths.h"
#include "support/jobfiles/diff.h"

namespace iosage::tune {
namespace {

namespace fs = std::filesystem;

process::TimedRun run_patch(const std::string& file, const char* strip, const JobRunner& runner) {
    if (find_program("patch").empty()) {
        throw Error(ErrorKind::not_found, "patch", "there is no such program",
                    "install GNU patch, which --patch needs");
    }
    return runner.run_tool({"patch", "--batch", "--forward", "--fuzz=0", "--no-backup-if-mismatch", "--reject-file=-",
                            "--input", file, "--binary", strip});
}

std::string unused_backup_name(const std::string& path) {
    std::string name = path + ".orig";
    std::error_code ignored;
    for (int number = 2; fs::exists(fs::symlink_status(name, ignored)); ++number) {
        name = fmt::format("{}.{}.orig", path, number);
    }
    return name;
}

} // namespace

process::Overlay overlay_of(const advise::JobFolder& original, const advise::JobFolder& now,
                            const process::FolderCopy& copy) {
    process::Overlay overlay;
    for (std::size_t index = 0; index < now.files.size(); ++index) {
        const jobfiles::JobFile& file = now.files[index];
        if (file.text != original.files[index].text || copy.relocate(file.text) != file.text) {
            overlay[file.path] = {file.text, is_executable(fs::path(copy.original()) / file.path)};
        }
    }
    return overlay;
}

std::vector<std::string> add_traced_sources(advise::JobFolder& folder, const detect::Diagnosis& diagnosis,
                                            const std::string& root) {
    std::vector<SourcePlace> missing;
    for (const detect::Finding& finding : diagnosis.findings) {
        std::ranges::copy_if(finding.call_sites, std::back_inserter(missing),
                             [&](const SourcePlace& site) { return advise::file_of_site(folder, site) == nullptr; });
    }
    std::vector<std::string> warnings;
    advise::JobFolder found = advise::load_sources_around(missing);
    for (jobfiles::JobFile& file : found.files) {
        const fs::path path = fs::absolute(fs::path(found.root) / file.path).lexically_normal();
        file.path = path.lexically_relative(root);
        if (lies_in(path.native(), root) && folder.find(file.path) == nullptr) {
            folder.files.push_back(std::move(file));
        } else if (!lies_in(path.native(), root) &&
                   std::ranges::count(missing, path.native(), &SourcePlace::file) > 0) {
            warnings.push_back(
                fmt::format("{} takes time, and lies outside the job's folder; to have it changed, start "
                            "from a folder that holds it",
                            path.native()));
        }
    }
    return warnings;
}

process::Overlay overlay_of_patch(const std::string& patch_path, process::FolderCopy& copy, const JobRunner& runner) {
    const std::string saved = read_file(patch_path);
    const ScratchFolder scratch;
    const std::string file = scratch.path() + "/patch";
    std::string complaint;
    // First as it is, as it may change files with CRLF; then as an editor or a mail may have left it.
    for (const std::string& text : {saved, normalise_text(saved, patch_path)}) {
        write_file(file, text);
        for (const char* strip : {"-p1", "-p0"}) {
            copy.reset({});
            const process::TimedRun run = run_patch(file, strip, runner);
            if (process::Overlay changes = copy.changes(); run.is_success() && !changes.empty()) {
                return changes;
            }
            complaint = complaint.empty() ? last_lines(run.output) : complaint;
        }
    }
    if (complaint.empty()) {
        throw Error(ErrorKind::invalid, patch_path, "the patch changes nothing", "give one that has a change in it");
    }
    throw Error(
        ErrorKind::invalid, patch_path, "it does not apply to the files in " + copy.original(),
        "start in the folder that it was made for, with the files as they were and not under --link. patch says:\n" +
            complaint);
}

std::string patch_between(const advise::JobFolder& original, const advise::JobFolder& now) {
    std::string patch;
    for (std::size_t index = 0; index < now.files.size(); ++index) {
        const jobfiles::JobFile& file = original.files[index];
        patch +=
            jobfiles::unified_diff(file.path, file.text, jobfiles::edits_between(file.text, now.files[index].text));
    }
    return patch;
}

std::vector<std::string> replace_job_files(const advise::JobFolder& original, const advise::JobFolder& now) {
    std::list<OutputFile> drafts;
    std::vector<std::string> backups;
    for (std::size_t index = 0; index < now.files.size(); ++index) {
        const jobfiles::JobFile& file = original.files[index];
        const std::string path = (fs::path(original.root) / file.path).lexically_normal();
        if (file.text == now.files[index].text) {
            continue;
        }
        if (read_file(path) != file.text) {
            throw Error(ErrorKind::invalid, path, "it was changed while the job was tuned, so nothing is applied",
                        "apply the patch yourself");
        }
        backups.push_back(unused_backup_name(path));
        // All backups stand before the first file is replaced.
        drafts.emplace_front(backups.back(), static_cast<unsigned>(fs::status(path).permissions())).write(file.text);
        drafts.emplace_back(path).write(now.files[index].text);
    }
    for (OutputFile& draft : drafts) {
        draft.sync();
    }
    for (OutputFile& draft : drafts) {
        draft.commit();
    }
    return backups;
}

} // namespace iosage::tune
