#include "export/object_list.h"
#include "export/records.h"
#include "export/writer.h"

namespace iosage::exporting {
namespace {

class FileWriter final : public Writer {
public:
    FileWriter(OutputFile& out, Content content, bool is_array, bool names_runs)
        : list_(out, is_array), content_(content), is_array_(is_array), names_runs_(names_runs) {}

    Written write(const Trace& trace, const formats::RunLabel& label) override {
        RecordJson json(names_runs_ ? label.session() : "", !is_array_);
        const std::uint64_t before = list_.count;
        if (!content_) {
            std::vector<std::string> warnings =
                read_all_records(trace, [&](const CallRecord& record) { list_.add(json, record); });
            return {list_.count - before, 0, std::move(warnings)};
        }
        read_samples(trace, *content_, [&](const syscalls::Sample& sample) { list_.add(json, sample); });
        return {0, list_.count - before, trace.info().warnings};
    }
    void finish() override { list_.finish(); }

private:
    ObjectList list_;
    Content content_;
    bool is_array_;
    bool names_runs_;
};

} // namespace

std::unique_ptr<Writer> json_writer(OutputFile& out, Content content, bool names_runs) {
    return std::make_unique<FileWriter>(out, content, true, names_runs);
}

std::unique_ptr<Writer> json_lines_writer(OutputFile& out, Content content) {
    return std::make_unique<FileWriter>(out, content, false, true);
}

} // namespace iosage::exporting
