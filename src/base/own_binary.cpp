#include "base/own_binary.h"

#include <dlfcn.h>
#include <link.h>

#include "base/folders.h"

namespace iosage::inline base {

namespace fs = std::filesystem;

fs::path own_binary() {
    static const char anchor = 0;
    Dl_info info{};
    link_map* object = nullptr;
    // The loader has no name for the program itself.
    const bool is_library =
        ::dladdr1(&anchor, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) != 0 && object->l_name[0] != '\0';
    std::error_code ignored;
    return is_library ? fs::absolute(object->l_name, ignored) : fs::read_symlink("/proc/self/exe", ignored);
}

fs::path components_folder(const fs::path& binary) {
    // PREFIX/bin/iosage, or PREFIX/iosage/MODULE after "pip install --target".
    const fs::path above = binary.parent_path().parent_path();
    // PREFIX/lib/python3.N/site-packages/iosage/MODULE.
    const bool is_in_environment = (above.filename() == "site-packages" || above.filename() == "dist-packages") &&
                                   !path_exists(above / "libexec/iosage");
    return (is_in_environment ? above.parent_path().parent_path().parent_path() : above) / "libexec/iosage";
}

} // namespace iosage::inline base
