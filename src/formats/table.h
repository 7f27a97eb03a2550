#pragma once

#include "base/error.h"
#include "core/events.h"
#include "core/profile.h"
#include "formats/files.h"
#include "formats/workflow/workflow.h"

/// The table of all formats, and the look-ups in it. A new format is its folder and one entry in table.cpp.
namespace iosage::formats {

/// What a format holds, which decides the commands that take it.
enum class Content : std::uint8_t { log, log_text, trace, workflow, snapshots, store, job_table, archive, path_list };
using Contents = std::initializer_list<Content>;
/// What a Source opens.
inline constexpr Contents job_contents{Content::log, Content::log_text, Content::trace};

/// A file to recognise. Each view of its start is made once, and only if a format asks for it.
class Probe {
public:
    explicit Probe(const InputFile& own_file) : file(own_file) {}

    /// Inflated, if the file is compressed as a whole. Throws if that fails.
    std::string_view bytes();
    /// Decoded, but not inflated.
    std::string_view text();

    const InputFile& file;

private:
    std::optional<std::string> inflated_;
    std::optional<std::string> text_;
};

/// A format fills in only what applies to it. The feature that uses a store, a job table, snapshots, an archive or
/// a list opens it.
struct InputFormat {
    /// As a refusal says it: "a Darshan log".
    std::string_view name;
    Content content;

    bool (*has_name)(std::string_view path) = nullptr;
    /// A damaged file should still be recognised, so that its reader can say what is wrong.
    bool (*recognises)(Probe&) = nullptr;
    /// For a folder, and for a file if there is no `recognises`. An Error counts as no.
    bool (*recognises_path)(const std::string&) = nullptr;

    /// The files of a folder are one trace if they have the format's name or pass this.
    bool (*is_part)(const std::string& path) = nullptr;
    /// For parts whose names tell the runs in one folder apart.
    std::string_view (*run_of)(std::string_view path) = nullptr;

    Profile (*read_profile)(const InputFile&, ModuleSet wanted) = nullptr;
    /// One file, or all the parts.
    std::unique_ptr<Trace> (*open_files)(const std::vector<LazyFile>&, std::string name) = nullptr;
    /// What `recognises_path` has accepted.
    std::unique_ptr<Trace> (*open_path)(const std::string&) = nullptr;
    workflow::Workflow (*read_workflow)(const InputFile&) = nullptr;
    /// Instead, if all the files that were given are one run.
    workflow::Workflow (*read_workflow_parts)(const std::vector<std::string>&) = nullptr;

    /// The reader inflates a compressed file itself. For others it is unpacked first.
    bool inflates = false;
    /// Secrets are removed from these.
    bool has_command_lines = true;
};

/// These return the first format in the table that fits, or null.
const InputFormat* recognise(const InputFile& file, Contents among);
const InputFormat* recognise_folder(const std::string& folder);
const InputFormat* format_by_name(std::string_view path, Contents among);
/// The trace that some of the files are parts of. Names count before content.
const InputFormat* format_of_parts(const std::vector<std::string>& paths);

bool is_part_of(const InputFormat& format, const std::string& path);
bool is_trace_part(const std::string& path);
bool has_log_name(std::string_view path);

/// "A, B or C". The forms of one format share a name.
std::string names_of(Contents contents);

/// Says what a file that no reader accepts seems to be, from its name and first bytes, and what to do.
Error explain_unreadable(const InputFile& file);

} // namespace iosage::formats
