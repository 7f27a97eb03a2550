#include "base/output_folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <vector>

#include "base/drafts.h"
#include "base/error.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/input_guard.h"
#include "base/unfinished.h"

namespace iosage::inline base {
namespace {

namespace fs = std::filesystem;

struct Place {
    fs::path existing;
    fs::path missing;
};

Place place_of(const fs::path& folder) {
    Place place;
    for (const fs::path& part : folder) {
        if (part.empty() || part == ".") {
            continue;
        }
        if (!place.missing.empty()) {
            place.missing = part == ".." ? place.missing.parent_path() : place.missing / part;
        } else if (is_folder(place.existing / part)) {
            place.existing /= part;
        } else if (struct stat status{}; ::lstat((place.existing / part).c_str(), &status) == 0 || errno != ENOENT) {
            throw system_error(folder.native(), "create the folder", status.st_mode == 0 ? errno : ENOTDIR);
        } else {
            place.missing = part;
        }
    }
    return place;
}

/// Moves of files and folders that can be taken back.
class Moves {
public:
    /// Old files are put aside in `draft`.
    void merge(const fs::path& from, const fs::path& to, const fs::path& draft) {
        for (const FolderEntry& entry : list_folder(from, {.on_error = throw_error})) {
            const fs::path target = to / entry.name();
            // What `replace` has put aside stays there.
            if (without_draft_folders(std::string(entry.name())).empty()) {
                continue;
            }
            if (!entry.is_folder()) {
                replace(entry.path, target, draft);
            } else if (const int code = move(entry.path, target); code == ENOTEMPTY || code == EEXIST) {
                // Another command has made it in the meantime.
                merge(entry.path, target, draft);
            } else {
                check(code, target);
            }
        }
    }

    /// False if some old file could not be put back.
    bool undo() {
        bool is_whole = true;
        for (; !done_.empty(); done_.pop_back()) {
            is_whole = std::rename(done_.back().second.c_str(), done_.back().first.c_str()) == 0 && is_whole;
        }
        return is_whole;
    }

private:
    void replace(const fs::path& file, const fs::path& target, const fs::path& draft) {
        if (struct stat old{}; ::stat(target.c_str(), &old) == 0) {
            check(S_ISDIR(old.st_mode) ? EISDIR : 0, target);
            refuse_to_replace_input(target);
            ::chmod(file.c_str(), old.st_mode & 07777U);
            const int code = move(target, new_draft_path(draft));
            check(code == ENOENT ? 0 : code, target);
        }
        check(move(file, target), target);
    }

    int move(const fs::path& from, const fs::path& to) {
        if (std::rename(from.c_str(), to.c_str()) != 0) {
            return errno;
        }
        done_.emplace_back(from, to);
        return 0;
    }

    static void check(int code, const fs::path& target) {
        if (code != 0) {
            throw system_error(target.native(), "write", code);
        }
    }

    std::vector<std::pair<fs::path, fs::path>> done_;
};

} // namespace

OutputFolder::OutputFolder(const fs::path& path) {
    draft_in(place_of(path).existing, path);
}

OutputFolder::~OutputFolder() {
    discard();
}

const fs::path& OutputFolder::draft_in(const fs::path& existing, const fs::path& name) {
    if (!drafts_.contains(existing)) {
        remove_abandoned_drafts(existing);
        const Uninterrupted step;
        const std::string draft = new_draft_path(existing);
        if (::mkdir(draft.c_str(), S_IRWXU) != 0) {
            throw system_error(name.native(), "write", errno);
        }
        drafts_[existing] = draft;
        note_unfinished(draft);
    }
    return drafts_[existing];
}

fs::path OutputFolder::draft_of(const fs::path& folder) {
    const Place place = place_of(folder);
    fs::path draft = draft_in(place.existing, folder) / place.missing;
    const Uninterrupted step;
    if (std::error_code failure; !fs::create_directories(draft, failure) && failure) {
        throw system_error(folder.native(), "create the folder", failure.value());
    }
    return draft;
}

void OutputFolder::commit() {
    const Uninterrupted step;
    Moves moves;
    try {
        for (const auto& [folder, draft] : drafts_) {
            moves.merge(draft, folder, draft);
        }
    } catch (...) {
        if (!moves.undo()) {
            // They hold the only copy of an old file, so no later command may take them for abandoned.
            for (const auto& [folder, draft] : std::exchange(drafts_, {})) {
                static_cast<void>(std::rename(draft.c_str(), (draft.native() + ".kept").c_str()));
                forget_unfinished(draft);
            }
        }
        throw;
    }
    discard();
}

void OutputFolder::discard() {
    const Uninterrupted step;
    for (const auto& [folder, draft] : std::exchange(drafts_, {})) {
        remove_tree(draft);
        forget_unfinished(draft);
    }
}

} // namespace iosage::inline base
