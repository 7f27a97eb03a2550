#include "render/svg.h"

#include <fmt/format.h>

#include <cmath>

#include "render/html/encoding.h"

namespace iosage::svg {

std::string document(double width, double height, std::string_view title, std::string_view body) {
    return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                       R"(font-family="sans-serif" font-size="12" fill="#111827" role="img"><title>{2}</title>)"
                       R"(<rect width="100%" height="100%" fill="#fff"/>)"
                       "\n{3}{4}</svg>\n",
                       width, height, html::escaped(title),
                       label(16, 26, R"(font-size="14" font-weight="bold")", title), body);
}

std::string label(double x, double y, std::string_view attributes, std::string_view text) {
    return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes, html::escaped(text));
}

double round_step(double rough) {
    const double power = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power >= rough * (1 - 1e-9)) {
            return factor * power;
        }
    }
    return 10 * power;
}

} // namespace iosage::svg
