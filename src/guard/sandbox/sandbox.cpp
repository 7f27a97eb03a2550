#include "guard/sandbox/sandbox.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <random>

#include "base/error.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/option_values.h"
#include "base/parts.h"
#include "base/text.h"
#include "guard/sandbox/new_files.h"

namespace iosage::sandbox {
namespace {

namespace fs = std::filesystem;
using guard::Field;
using guard::Mark;
using guard::Refusal;

std::string installed(const char* name) {
    std::string path = component_path(name);
    if (!path_exists(path)) {
        throw Error(ErrorKind::not_found, path, "the guard is not installed, and no job is run without it",
                    how_to_get(InstalledPart::tracer));
    }
    return path;
}

/// The folder itself stays, as other nodes may have it cached.
void remove_entries(const std::string& folder) {
    for (const FolderEntry& entry : list_folder(folder)) {
        remove_tree(entry.path);
    }
}

/// The guard sees paths without links. A link that is named is given up with what it leads to.
std::array<std::string, 2> real_forms(const std::string& typed) {
    fs::path path = fs::absolute(typed);
    path = path.has_filename() ? path : path.parent_path();
    std::error_code ignored;
    return {fs::weakly_canonical(path, ignored), fs::weakly_canonical(path.parent_path(), ignored) / path.filename()};
}

} // namespace

bool Refused::is_fatal() const {
    return kind == Refusal::change || kind == Refusal::program || kind == Refusal::unmarked ||
           kind == Refusal::hard_link;
}

Sandbox::Sandbox(const std::string& copy, const Exceptions& exceptions) : state_(copy + "-guard") {
    std::random_device random;
    node_folder_ = fmt::format("/dev/shm/iosage-guard-{:08x}{:08x}", random(), random());
    const std::string library = installed(guard::library_name);
    add(Field::own, copy);
    add(Field::own, state_);
    add(Field::state_folder, state_);
    add(Field::node_folder, node_folder_);
    add(Field::helper, installed(guard::helper_name));
    add(Field::library, library);
    // The loader splits LD_PRELOAD at these, and has no way to quote one.
    add(Field::preload,
        library.find_first_of(" :") == std::string::npos ? library : node_folder_ + '/' + guard::library_name);
    for (const std::string& typed : exceptions.disposable) {
        if (trim(typed).empty() || real_forms(typed)[0] == "/") {
            throw bad_value("--disposable", typed, "name the files that the job may change");
        }
        for (const std::string& path : real_forms(typed)) {
            add(Field::disposable, path);
        }
    }
    for (const std::string& program : exceptions.unguarded) {
        add(Field::unguarded, program);
    }
    // This waits for the cleaner of a killed run. Marks that it did not get to may name real results by now.
    lock_ = lock_folder(state_);
    remove_entries(state_);
    try {
        clear();
        start_cleaner();
    } catch (...) {
        remove_tree(state_);
        remove_tree(node_folder_);
        throw;
    }
}

Sandbox::~Sandbox() {
    const guard::Policy policy(policy_);
    clear_new_files({node_folder_, shared_marks_of(policy)}, policy);
    remove_tree(node_folder_);
    remove_tree(state_);
    static_cast<void>(cleaner_.send("."));
}

void Sandbox::add(Field field, std::string_view value) {
    if (value.find(guard::Policy::separator) != std::string_view::npos) {
        throw Error(ErrorKind::invalid, value, "the guard cannot take a name with a control character", "rename it");
    }
    policy_ += fmt::format("{}{}{}", static_cast<char>(field), value, guard::Policy::separator);
}

void Sandbox::start_cleaner() {
    const CapturedOutput unread;
    // Orphaned and in a session of its own, it outlives us and is not taken for part of a job.
    const auto detach = [&] {
        if (::setsid() < 0 || ::fork() != 0) {
            ::_exit(0);
        }
        cleaner_.attach_as(STDIN_FILENO);
        ::fcntl(lock_.get(), F_SETFD, 0);
    };
    ChildProcess({{component_path(guard::helper_name), "clear", policy_}, {}, unread.fd(), detach, "/"}).wait();
    cleaner_.drop_far_end();
}

std::string Sandbox::policy_of_run() const {
    return fmt::format("{}{}{}", policy_, static_cast<char>(Field::run), run_);
}

ProgramStart Sandbox::guarded(ProgramStart start, const std::string& scratch) const {
    std::string policy = policy_of_run();
    if (!scratch.empty()) {
        policy += fmt::format("{}{}{}", guard::Policy::separator, static_cast<char>(Field::own),
                              fs::canonical(scratch).native());
    }
    start.words.insert(start.words.begin(), {component_path(guard::helper_name), "job", policy});
    return start;
}

std::vector<Refused> Sandbox::refused() const {
    std::vector<Refused> all;
    for (const FolderEntry& link : list_folder(state_ + std::string(guard::refusals))) {
        std::error_code failure;
        if (const std::string text = fs::read_symlink(link.path, failure); contains(text, "/")) {
            const std::size_t slash = text.find('/');
            all.push_back({static_cast<Refusal>(text[0]), text.substr(1, slash - 1), text.substr(slash + 1)});
        }
    }
    std::ranges::sort(all, {}, &Refused::detail);
    return all;
}

std::vector<Refused> Sandbox::take_refused() const {
    std::vector<Refused> all = refused();
    remove_entries(state_ + std::string(guard::refusals));
    return all;
}

std::vector<std::string> Sandbox::written_files(Mark mark) const {
    const guard::Policy policy(policy_);
    const std::vector<std::string> folders{node_folder_, shared_marks_of(policy)};
    mark_moved_files(folders, policy);
    std::vector<std::string> paths;
    for (const std::string& folder : folders) {
        for (MarkedFile& file : marked_files(folder, policy)) {
            if (std::error_code gone; file.mark == mark && fs::is_regular_file(fs::symlink_status(file.path, gone))) {
                paths.push_back(std::move(file.path));
            }
        }
    }
    return paths;
}

std::map<std::string, std::string> Sandbox::files_on_other_nodes() const {
    std::map<std::string, std::string> files;
    for (const FolderEntry& link : list_folder(state_ + std::string(left_on_nodes))) {
        std::error_code ignored;
        files[std::string(link.name())] = fs::read_symlink(link.path, ignored);
    }
    return files;
}

void Sandbox::clear() {
    ++run_;
    const std::string text = policy_of_run();
    const guard::Policy policy(text);
    clear_new_files({node_folder_, shared_marks_of(policy)}, policy);
    for (const std::string_view name : {guard::refusals, left_on_nodes, guard::shared_marks}) {
        const std::string folder = state_ + std::string(name);
        if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
            throw system_error(folder, "make the folder", errno);
        }
        if (name != guard::shared_marks) {
            remove_entries(folder);
        }
    }
    const NodeVisit until_the_end(policy);
}

} // namespace iosage::sandbox
