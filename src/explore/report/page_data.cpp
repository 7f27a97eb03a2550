#include "explore/report/page_data.h"

#include "explore/report/chart_data.h"
#include "explore/report/table_data.h"
#include "render/html/encoding.h"

namespace iosage::explore {

std::string page_data(const Exploration& exploration, std::size_t most_bytes) {
    std::string data;
    for (const double share_kept : {1.0, 0.8, 0.6, 0.45, 0.3, 0.2, 0.12, 0.06, 0.03, 0.01, 0.0}) {
        std::string text;
        JsonWriter json(text, JsonWriter::Layout::one_line);
        json.begin_object();
        write_chart_data(json, exploration);
        write_table_data(json, exploration, share_kept);
        json.end_object();
        data = html::for_script_element(text);
        if (data.size() <= most_bytes) {
            break;
        }
    }
    return data;
}

} // namespace iosage::explore
