#pragma once

#include <string>
#include <vector>

#include "base/buffer.h"
#include "formats/recorder/header.h"
#include "formats/recorder/signature.h"

namespace iosage::recorder {

/// Recorder's CST: the distinct calls with their arguments, each parsed once.
class SignatureTable {
public:
    SignatureTable(Buffer bytes, const Header& header, const std::string& name);
    SignatureTable(const SignatureTable&) = delete;
    SignatureTable& operator=(const SignatureTable&) = delete;

    [[nodiscard]] std::size_t size() const { return signatures_.size(); }
    [[nodiscard]] const Signature& operator[](std::size_t id) const { return signatures_[id]; }

private:
    Signature parse_key(std::string_view key, const Header& header, const std::string& name);

    /// The signatures point into these two.
    Buffer bytes_;
    FunctionTable functions_;
    std::vector<Signature> signatures_;
};

} // namespace iosage::recorder
