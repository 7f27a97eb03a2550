#include "export/documents.h"

#include <fmt/format.h>

#include <map>

#include "base/hash.h"
#include "export/record_json.h"
#include "export/records.h"

namespace iosage::exporting {
namespace {

/// Numbers the documents of each process or sampler. So an id depends neither on the files' names and format nor on
/// which other files are loaded.
class Ids {
public:
    Document document(DocumentKind kind, std::string_view node, std::int64_t process, std::string_view json) {
        if (current_ == sources_.end() || current_->first != std::tuple(kind, node, process)) {
            const std::string_view name = document_kind_names[static_cast<std::size_t>(kind)];
            const auto [entry, is_new] = sources_.try_emplace({kind, std::string(node), process});
            current_ = entry;
            if (is_new) {
                entry->second.prefix = fmt::format("{}{:x}-{}-", name[0], hash_text(node), process);
                entry->second.words =
                    fmt::format("{}{}{}", kind == DocumentKind::call ? fmt::format("process {}", process) : name,
                                node.empty() ? "" : " on ", node);
            }
        }
        Source& source = current_->second;
        const fmt::format_int number(++source.count);
        id_.assign(source.prefix).append(number.data(), number.size());
        origin_.assign(source.words)
            .append(kind == DocumentKind::call ? ", call " : ", sample ")
            .append(number.data(), number.size());
        return {kind, id_, json, origin_};
    }

private:
    struct Source {
        std::string prefix;
        std::string words;
        std::uint64_t count = 0;
    };

    std::map<std::tuple<DocumentKind, std::string, std::int64_t>, Source> sources_;
    decltype(sources_)::iterator current_ = sources_.end();
    std::string id_;
    std::string origin_;
};

} // namespace

std::vector<std::string> stream_documents(const Trace& trace, std::string_view session,
                                          const std::function<void(const Document&)>& sink) {
    RecordJson writer(session);
    JsonText json;
    Ids ids;
    std::vector<std::string> warnings = read_all_records(trace, [&](const CallRecord& record) {
        json.clear();
        writer.write(json, record);
        sink(ids.document(DocumentKind::call, record.node, record.process.value_or(0), json.view()));
    });
    for (const auto& [kind, sampler] : {std::pair(DocumentKind::dstat, syscalls::SampleKind::dstat),
                                        {DocumentKind::nvidia, syscalls::SampleKind::nvidia}}) {
        read_samples(trace, sampler, [&](const syscalls::Sample& sample) {
            json.clear();
            writer.write(json, sample);
            sink(ids.document(kind, sample.node, 0, json.view()));
        });
    }
    return warnings;
}

} // namespace iosage::exporting
