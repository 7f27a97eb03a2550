#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace iosage::inline base {

/// A C library that is opened when a command first needs it. Linking to a heavy library would
/// cost every diagnosis milliseconds of start-up. It stays loaded until the process ends.
class SharedLibrary {
public:
    /// Opens the first of `candidates` that loads. `help` says how to install the library.
    SharedLibrary(std::string_view title, std::initializer_list<const char*> candidates, std::string_view help);

    template <class Function> Function* function(const char* name) const {
        return reinterpret_cast<Function*>(address_of(name));
    }

private:
    [[nodiscard]] void* address_of(const char* name) const;

    std::string title_;
    std::string help_;
    void* handle_ = nullptr;
};

} // namespace iosage::inline base

/// A library's function, with the type that its header declares.
#define IOSAGE_FUNCTION(library, name) (library).function<decltype(name)>(#name)
