#pragma once

#include <string>
#include <vector>

#include "base/descriptor.h"
#include "guard/check/marks.h"

namespace iosage::sandbox {

struct MarkedFile {
    guard::Mark mark;
    std::string path;
    /// The link that marks it.
    std::string link;
};

/// The marks in a folder whose files this node sees, each folder before its content.
std::vector<MarkedFile> marked_files(const std::string& folder, const guard::Policy& policy);

/// Gives marks of their own to the files that came with a moved folder.
void mark_moved_files(const std::vector<std::string>& folders, const guard::Policy& policy);

/// Removes what the job has made, and the marks. A new folder stays, with its mark, while it holds someone else's file.
void clear_new_files(const std::vector<std::string>& folders, const guard::Policy& policy);

std::string shared_marks_of(const guard::Policy& policy);

/// Lets other nodes see this node's marks, on the one local file system that they can mount.
void share_marks(const guard::Policy& policy);

/// Opens a private folder, which is made if need be, and waits for its lock. Throws if it is not ours.
Descriptor lock_folder(const std::string& path);

/// A process's part in its node's marks. The first of a run clears what the run before left on the node.
class NodeVisit {
public:
    explicit NodeVisit(const guard::Policy& policy);

    /// The last to leave removes the folder, or tells of the new files that keep it.
    void leave() const;

private:
    const guard::Policy& policy_;
    std::string folder_;
    std::string sign_;
};

/// In the state folder: for each other node, a link to one of the new files that lie there.
inline constexpr std::string_view left_on_nodes = "/left";

} // namespace iosage::sandbox
