#include <malloc.h>

#include "base/error.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/terminal.h"

int main(int argc, char** argv) {
    using namespace iosage;
    using namespace iosage::cli;
#ifdef __GLIBC__
    // Keep freed memory for the next log: getting it back from the kernel costs as much as inflating into it.
    mallopt(M_MMAP_THRESHOLD, 32 * MiB);
    mallopt(M_TRIM_THRESHOLD, 128 * MiB);
    mallopt(M_TOP_PAD, 4 * MiB);
#endif
    try {
        const std::vector<CommandEntry> commands{
            {"diagnose", "Say what is wrong with a job's I/O, what it costs and what to change", declare_diagnose},
            {"explore", "Show which files, processes and moments cost the time", declare_explore},
            {"run", "Run a command under the tracer, and diagnose it", declare_run},
            {"dump", "Print the records of a log or a trace", declare_dump},
            {"cards", "Explain the bottleneck patterns", declare_cards},
            {"sweep", "Make labelled runs on this machine, from a plan", declare_sweep},
            {"train", "Fit a model to labelled runs", declare_train},
            {"evaluate", "Score a recipe, a model or the rules on labelled runs", declare_evaluate},
        };
        return static_cast<int>(dispatch(commands, {argv + 1, argv + argc}));
    } catch (const Error& error) {
        print_error(error);
        return static_cast<int>(error.kind() == ErrorKind::usage ? ExitStatus::wrong_usage : ExitStatus::failed);
    } catch (const std::bad_alloc&) {
        print_error(
            {ErrorKind::limit, "", "out of memory", "use fewer --threads, or a machine or a limit with more memory"});
    } catch (const std::exception& error) {
        print_error({ErrorKind::invalid, "", error.what(),
                     "this is unexpected; please report it, with the command and its input"});
    }
    return static_cast<int>(ExitStatus::failed);
}
