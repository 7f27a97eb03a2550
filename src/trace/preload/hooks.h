#pragma once

#include <atomic>

/// A wrapper that we export is found by whoever asks the loader, whether or not the real function exists. So we
/// export only what every glibc has, in one version. The others are hooked: once a library that defines one is
/// loaded, its own symbol is pointed at our wrapper, and so are the references that are bound to it already.
namespace iosage::trace {

/// Hooks what has been loaded since the last time. It may wait for the loader's lock.
void hook_new_libraries();

/// A wrapper cannot run on after dlopen, which searches by its caller's address. So the libraries are hooked when
/// the program comes to use them: before its next dlsym or dlopen, or before an fopen, which MPI_Init makes.
void expect_new_libraries();
void hook_before_lookup();
void hook_if_alone();

/// PMPI_Type_size_x of the MPI library that is hooked.
extern constinit std::atomic<void*> mpi_type_size; // NOLINT(bugprone-dynamic-static-initializers)

} // namespace iosage::trace
