#include "diagnose/compare/comparing.h"
#include "diagnose/compare/report.h"
#include "python/commands.h"

namespace iosage::python {

Result compare(const Arguments& arguments) {
    const Settings settings = arguments.settings();
    const diagnose::Comparison comparison =
        diagnose::compare_inputs(arguments.text("before").value_or(""), arguments.text("after").value_or(""),
                                 diagnose::Diagnoser(settings, arguments.detector()), settings.threads.value_or(0));
    return {[comparison](render::Format format) { return diagnose::render_comparison(comparison, format, {}); }};
}

} // namespace iosage::python
