#include <malloc.h>

#include "base/error.h"
#include "base/stop_signals.h"
#include "base/unfinished.h"
#include "base/units.h"
#include "cli/outline.h"
#include "cli/terminal.h"
#include "trace/launch/supervisor.h"

#ifdef __SANITIZE_ADDRESS__
/// GCC 12's sanitizers guess where a library that was opened on demand keeps its thread-local data. They
/// guess wrongly if that starts 16 bytes into a page, and the search for leaks then crashes.
extern "C" const char* __asan_default_options() {
    return "intercept_tls_get_addr=0";
}
#endif

int main(int argc, char** argv) {
    using namespace iosage;
    using namespace iosage::cli;
#ifdef __GLIBC__
    // Keep freed memory for the next log: getting it back from the kernel costs as much as inflating into it.
    mallopt(M_MMAP_THRESHOLD, 32 * MiB);
    mallopt(M_TRIM_THRESHOLD, 128 * MiB);
    mallopt(M_TOP_PAD, 4 * MiB);
#endif
    remove_unfinished_on_signals();
    try {
        return static_cast<int>(dispatch(all_commands(), with_evaluate_subcommand({argv + 1, argv + argc})));
    } catch (const Error& error) {
        print_error(error);
        return static_cast<int>(error.kind() == ErrorKind::usage ? ExitStatus::wrong_usage : ExitStatus::failed);
    } catch (const Interrupted& interruption) {
        return launch::pass_on({0, interruption.signal});
    } catch (const std::bad_alloc&) {
        print_error(
            {ErrorKind::limit, "", "out of memory", "use fewer --threads, or a machine or a limit with more memory"});
    } catch (const std::exception& error) {
        print_error({ErrorKind::invalid, "", error.what(),
                     "this is unexpected; please report it, with the command and its input"});
    }
    return static_cast<int>(ExitStatus::failed);
}
