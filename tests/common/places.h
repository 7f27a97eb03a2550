#pragma once

/// The build defines these.
namespace iosage::testing {

extern const char* const source_folder;
extern const char* const built_program;
extern const char* const built_mpiexec;

} // namespace iosage::testing
