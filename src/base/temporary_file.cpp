#include "base/temporary_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/environment.h"
#include "base/error.h"

namespace iosage::inline base {

std::string temporary_folder() {
    return environment_variable("TMPDIR").value_or("/tmp");
}

Descriptor temporary_file() {
    const std::string folder = temporary_folder();
    std::string path = folder + "/iosage-XXXXXX";
    Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
    if (!file.is_open()) {
        throw system_error(folder, "create a temporary file (set TMPDIR to choose the folder)", errno);
    }
    ::unlink(path.c_str());
    return file;
}

} // namespace iosage::inline base
