#include "train/sweep/sweep_folder.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/hash.h"
#include "base/output_file.h"
#include "base/text.h"
#include "base/unfinished.h"
#include "trace/launch/kernel_files.h"

namespace iosage::train {
namespace {

namespace fs = std::filesystem;

/// Its content is the version of the folder's layout.
constexpr const char* mark_name = ".iosage-sweep";
constexpr std::string_view layout_version = "1\n";

void make_folder(const fs::path& path) {
    if (std::error_code failure; !fs::create_directories(path, failure) && failure) {
        throw system_error(path.native(), "make the folder", failure.value());
    }
}

} // namespace

SweepFolder::SweepFolder(const std::string& path, const std::string& scratch) {
    make_folder(path);
    path_ = fs::canonical(path);
    const fs::path mark = path_ / mark_name;
    if (!fs::exists(mark)) {
        if (fs::exists(path_ / "labels.csv") || fs::exists(path_ / "measures.csv") || fs::exists(path_ / "runs")) {
            throw usage_error(fmt::format("{} holds runs or labels that no sweep made", path), "name a new folder");
        }
        write_file(mark, layout_version);
    }
    if (const std::string found = launch::read_kernel_file(mark); trim(found) != trim(layout_version)) {
        throw Error(ErrorKind::unsupported, path,
                    fmt::format("the sweep has version {}, and this IOSage knows {}", found.empty() ? "?" : trim(found),
                                trim(layout_version)),
                    "use a newer IOSage, or name a new folder");
    }
    check_writable(path_ / "labels.csv");
    lock_ = Descriptor(::open(mark.c_str(), O_RDWR | O_CLOEXEC));
    if (!try_to_lock(lock_)) {
        throw Error(ErrorKind::io, path, "another sweep is using this folder", "wait for it, or name a new folder");
    }
    // The same name each time, so that what a killed sweep has left is cleared.
    scratch_ = (scratch.empty() ? path_ : fs::absolute(scratch)) /
               fmt::format("iosage-scratch-{:08x}", hash_text(path_.native()) >> 32U);
    draft_ = path_ / "runs/.unfinished";
    clear();
    note_unfinished(scratch_);
    note_unfinished(draft_);
}

SweepFolder::~SweepFolder() {
    clear();
    forget_unfinished(scratch_);
    forget_unfinished(draft_);
}

void SweepFolder::clear() const {
    std::error_code ignored;
    fs::remove_all(scratch_, ignored);
    fs::remove_all(draft_, ignored);
}

bool SweepFolder::has(const PlannedRun& run) const {
    return launch::read_kernel_file(path_ / place_of(run) / "steps.txt") == run.describe() + '\n';
}

void SweepFolder::start_run() const {
    clear();
    make_folder(scratch_);
    // It gets the run's trace.
    make_private_folders(draft_);
    make_folder(draft_);
}

void SweepFolder::keep(const PlannedRun& run) const {
    write_file(draft_ / "steps.txt", run.describe() + '\n');
    const Uninterrupted step;
    fs::remove_all(path_ / place_of(run));
    fs::rename(draft_, path_ / place_of(run));
}

double SweepFolder::bytes_in(const std::string& place) const {
    double bytes = 0;
    for (const std::string& file : files_in_tree(path_ / place)) {
        std::error_code failure;
        const std::uintmax_t size = fs::file_size(file, failure);
        bytes += failure ? 0 : static_cast<double>(size);
    }
    return bytes;
}

} // namespace iosage::train
