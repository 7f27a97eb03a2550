#include "helpers/content/hdf5_handle.h"

namespace iosage::content {

void refuse_hdf5() {
    std::string cause;
    const auto note = [](unsigned /*depth*/, const H5E_error2_t* error, void* found) {
        std::string& text = *static_cast<std::string*>(found);
        // The innermost cause says most, unless it is about the search for a missing filter's plug-in.
        if (error->desc != nullptr && error->maj_num != H5E_PLUGIN && text.empty()) {
            text = error->desc;
        }
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, &cause);
    refuse("HDF5 cannot read it: " + (cause.empty() ? "it is damaged" : cause));
}

std::string identity_of(hid_t object) {
#if H5_VERSION_GE(1, 12, 0)
    H5O_info2_t info{};
    checked(H5Oget_info3(object, &info, H5O_INFO_BASIC));
    return std::string(bytes_of(info.token));
#else
    H5O_info_t info{};
    checked(H5Oget_info2(object, &info, H5O_INFO_BASIC));
    return std::string(bytes_of(info.addr));
#endif
}

} // namespace iosage::content
