#include <malloc.h>

#include "base/error.h"
#include "base/unfinished.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "process/stop_signals.h"
#include "record/supervisor.h"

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
        const std::vector<CommandEntry> commands{
            {"diagnose", "Say what is wrong with a job's I/O, what it costs and what to change", declare_diagnose},
            {"explore", "Show which files, processes and moments cost the time", declare_explore},
            {"run", "Run a command under the tracer, and diagnose it", declare_run},
            {"compare", "Show two runs side by side", declare_compare},
            {"validate", "Measure by paired runs whether a change makes a job faster", declare_validate},
            {"tune", "Find, measure and keep the changes that make a job faster", declare_tune},
            {"fleet scan", "Diagnose a facility's logs into a store", declare_fleet_scan},
            {"fleet merge", "Join stores", declare_fleet_merge},
            {"fleet stats", "Say where a whole machine loses I/O time, and whom to talk to", declare_fleet_stats},
            {"fleet cluster", "Group the jobs by behaviour, and explain their speed", declare_fleet_cluster},
            {"fleet serve", "Explore the jobs and their clusters in a browser", declare_fleet_serve},
            {"workflow", "Say which stage holds a workflow back, and why", declare_workflow},
            {"export", "Write a trace for other tools, or load it into a search server", declare_export},
            {"forecast train", "Learn from traces which calls and bursts come next", declare_forecast_train},
            {"forecast predict", "Predict a run's next calls and its next burst", declare_forecast_predict},
            {"forecast evaluate", "Score forecasts on held-out runs, beside baselines", declare_forecast_evaluate},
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
    } catch (const process::Interrupted& interruption) {
        return record::pass_on({0, interruption.signal});
    } catch (const std::bad_alloc&) {
        print_error(
            {ErrorKind::limit, "", "out of memory", "use fewer --threads, or a machine or a limit with more memory"});
    } catch (const std::exception& error) {
        print_error({ErrorKind::invalid, "", error.what(),
                     "this is unexpected; please report it, with the command and its input"});
    }
    return static_cast<int>(ExitStatus::failed);
}
