#include "app/diagnose/comparing.h"
#include "python/commands.h"
#include "report/validate/comparison_report.h"

namespace iosage::python {

Result compare(const Arguments& arguments) {
    const Settings settings = arguments.settings();
    const Comparison comparison =
        compare_inputs(arguments.text("before").value_or(""), arguments.text("after").value_or(""),
                       Diagnoser(settings, arguments.detector()), settings.threads.value_or(0));
    return {[comparison](Format format) { return render_comparison(comparison, format, {}); }};
}

} // namespace iosage::python
