#include "base/private_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/output_file.h"

namespace iosage::inline base {

void write_private_file(const std::string& path, std::string_view content) {
    OutputFile file(path, private_mode);
    file.write(content);
    file.commit();
}

void create_private_file(const std::string& path) {
    // Closing a file that exists would drop the locks that this process has on it.
    if (::access(path.c_str(), F_OK) != 0) {
        const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, private_mode));
    }
}

} // namespace iosage::inline base
