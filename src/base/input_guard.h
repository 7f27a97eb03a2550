#pragma once

#include <string>

#include "base/error.h"

struct stat;

/// Keeps a command's outputs from replacing its inputs, however either is named. The command says early which files it
/// will write; every file that is then opened for reading is compared with them, by device and inode; and OutputFile
/// and OutputFolder replace none that was read.
namespace iosage::inline base {

/// A file that the command will write, or a folder that it will write files to.
void guard_output(const std::string& path);

/// InputFile calls this. So must whatever reads or runs a file in another way. "-" is standard input.
void note_input(const std::string& path);
void note_input(const struct stat& status);

/// Whether this is a guarded output that was noted as an input.
bool is_input(const std::string& path);

Error replaces_input(const std::string& path);
/// Throws if it is such an output.
void refuse_to_replace_input(const std::string& path);

/// While one exists, its thread notes no inputs. A search looks into every file of a folder, even an earlier report.
class SearchScope {
public:
    SearchScope();
    SearchScope(const SearchScope&) = delete;
    SearchScope& operator=(const SearchScope&) = delete;
    ~SearchScope();
};

/// Whether two paths lead to one file, or would once it is made.
bool is_same_place(const std::string& one, const std::string& other);

/// For what cannot go to `path`: "report.2.html" for "report.html", or the next number that is free.
std::string unused_name_beside(const std::string& path);

} // namespace iosage::inline base
