#pragma once

#include <functional>

#include "support/jobfiles/commands.h"

namespace iosage::jobfiles {

/// Bytes of a job file or of a script. Without a file, they cannot be edited.
struct FioPlace {
    const JobFile* file = nullptr;
    std::size_t begin = 0;
    std::size_t end = 0;

    auto operator<=>(const FioPlace&) const = default;
};

struct FioOption {
    /// The main name, whichever alias was written. An include that cannot be read is the option "include".
    std::string name;
    std::string value;
    /// The name and the value.
    FioPlace place;
    /// What stands before the value, such as "blocksize = " or "--bs=".
    std::string lead;
    /// It stands in an included file, which other job files may share.
    bool is_shared = false;
    /// Its value comes from the environment.
    bool is_parameter = false;
};

/// A section of a job file, or the words from one --name to the next.
struct FioJob {
    std::string name;
    /// The inherited ones first.
    std::vector<FioOption> options;
    /// Where an option outranks all the others.
    FioPlace end;
    /// False if --section leaves it out.
    bool runs = true;

    /// The last of that name, which is the one that counts.
    [[nodiscard]] const FioOption* find(std::string_view option) const;
};

struct FioCommand {
    /// The arguments, with the script's variables put in. A word without bytes cannot be edited.
    std::vector<Word> words;
    const JobFile* script = nullptr;
    /// Null for a file that was not supplied. `includer` is null for a name on the command line.
    std::function<const JobFile*(std::string_view name, const JobFile* includer)> find_file;
    /// The value of ${NAME}, if it is certain.
    std::function<std::optional<std::string>(std::string_view name)> find_variable;
};

struct FioRun {
    std::vector<FioJob> jobs;
    /// A job file was not supplied, or the script does not spell out an argument.
    bool is_incomplete = false;
};

/// The jobs as fio sees them. Options before the first --name are defaults, which a job file outranks.
FioRun read_fio_run(const FioCommand& command);

/// Gives a job one more option, which outranks its others. The job's end must have a file.
TextEdit append_fio_option(const FioJob& job, std::string_view name, std::string_view value);

} // namespace iosage::jobfiles
