#pragma once

#include <hdf5.h>

#include <string>

#include "helpers/content/digest.h"

namespace iosage::content {

/// Refuses the file with the cause of HDF5's last failure.
[[noreturn]] void refuse_hdf5();

/// HDF5 reports a failure by a negative result.
template <class Result> Result checked(Result result) {
    if (static_cast<std::int64_t>(result) < 0) {
        refuse_hdf5();
    }
    return result;
}

/// Owns an identifier of any kind.
class Handle {
public:
    explicit Handle(hid_t id) : id_(checked(id)) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() { H5Idec_ref(id_); }

    operator hid_t() const { return id_; }

private:
    hid_t id_;
};

/// Tells the objects of one file apart, by whichever link or reference they were opened.
std::string identity_of(hid_t object);

} // namespace iosage::content
