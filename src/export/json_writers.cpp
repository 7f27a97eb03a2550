#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/folders.h"
#include "base/output_file.h"
#include "base/output_folder.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/unfinished.h"
#include "base/units.h"
#include "export/record_json.h"
#include "export/records.h"
#include "export/writer.h"

namespace iosage::exporting {
namespace {

namespace fs = std::filesystem;

/// An array with an object on each line, or those lines alone.
class ObjectList {
public:
    ObjectList(OutputFile& out, bool is_array) : out_(out), is_array_(is_array) { text_ << (is_array ? "[" : ""); }

    template <class Item> void add(RecordJson& json, const Item& item) {
        if (is_array_) {
            text_ << (count == 0 ? "\n" : ",\n");
        }
        json.write(text_, item);
        if (!is_array_) {
            text_ << "\n";
        }
        ++count;
        if (text_.view().size() > 256 * KiB) {
            out_.write(text_.view());
            text_.clear();
        }
    }
    void finish() { out_.write((text_ << (is_array_ ? "\n]\n" : "")).view()); }

    std::uint64_t count = 0;

private:
    OutputFile& out_;
    bool is_array_;
    JsonText text_;
};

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

/// A name from a trace must not lead out of the folder.
std::string safe_name(std::string name) {
    std::ranges::replace_if(name, [](char c) { return c == '/' || (c >= 0 && c < ' '); }, '_');
    return (name.starts_with('.') ? "_" : "") + name.substr(0, 200);
}

fs::path real_path(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(path, ignored);
}

struct ArrayFile {
    explicit ArrayFile(const std::string& path) : out(path), list(out, true) {}

    OutputFile out;
    ObjectList list;
};

class FolderWriter final : public Writer {
public:
    FolderWriter(std::string folder, unsigned threads) : folder_(std::move(folder)), out_(folder_), threads_(threads) {}

    Written write(const Trace& trace, const formats::RunLabel& label) override {
        const std::string number =
            label.number ? fmt::format("{}{}", label.case_name.empty() ? "run" : "", *label.number) : "";
        const fs::path run = folder_ / safe_name(label.application) / safe_name(label.case_name) / number;
        if (!runs_.insert(run).second) {
            throw Error(ErrorKind::invalid, trace.info().source, fmt::format("another input is {} too", label.text()),
                        "export it to another folder");
        }
        for (const std::string& path : trace.files()) {
            input_folders_.insert(real_path(path).parent_path());
        }
        refuse_input_folder(run);
        Written written =
            trace.part_count() > 0 ? write_calls(trace, run / "tracer") : Written{.warnings = warnings_of(trace, {})};
        for (const syscalls::TraceFile& file : sample_files_of(trace)) {
            written.samples += write_samples(file, run);
        }
        // A sampler's file by itself adds to a run.
        if (trace.part_count() > 0) {
            for (const char* name : {"tracer", "dstat", "nvidia"}) {
                refuse_other_runs_files(run / name);
            }
        }
        return written;
    }

    void finish() override {
        // One run's place may be the input of a later one.
        std::ranges::for_each(runs_, [this](const fs::path& run) { refuse_input_folder(run); });
        out_.commit();
    }

private:
    void refuse_input_folder(const fs::path& run) const {
        if (input_folders_.contains(real_path(run / "tracer"))) {
            throw Error(ErrorKind::invalid, run.native(), "the output would go among its own input",
                        "name another folder with -o");
        }
    }

    /// They would be read as part of the new run, and may be all that is left of a run of the same name.
    void refuse_other_runs_files(const fs::path& folder) {
        const std::set<std::string>& names = new_names_[folder];
        for (const FolderEntry& entry : list_folder(folder)) {
            if (const fs::path name = entry.name(); name.extension() == ".json" && !names.contains(name.stem())) {
                throw Error(ErrorKind::invalid, folder.native(),
                            fmt::format("it holds files of another export, such as {}, which would mix with this run",
                                        entry.name()),
                            "name another folder with -o, or remove them");
            }
        }
    }

    Written write_calls(const Trace& trace, const fs::path& place) {
        Written written;
        Catalogue catalogue;
        std::vector<PartReport> reports;
        std::set<std::string>& names = new_names_[place];
        const fs::path folder = out_.draft_of(place);
        run_in_order(trace.part_count(), threads_, [&](std::size_t part) -> Completion {
            // Two nodes may have the same process id, so the names are given in the parts' order.
            const fs::path draft = folder / fmt::format(".part{}", part);
            const auto file = std::make_shared<ArrayFile>(draft);
            RecordJson json;
            std::string name;
            std::string node;
            PartReport report = read_records(trace, part, catalogue, [&](const CallRecord& record) {
                if (name.empty()) {
                    std::tie(name, node) = std::pair(std::to_string(record.process.value_or(0) & INT64_MAX),
                                                     safe_name(std::string(record.node)));
                }
                file->list.add(json, record);
            });
            file->list.finish();
            return [&, file, draft, part, name, node, report = std::move(report)] {
                reports.push_back(report);
                written.calls += file->list.count;
                for (const std::string& unique :
                     {name, fmt::format("{}_{}", name, node), fmt::format("{}_{}_{}", name, node, part)}) {
                    if (!name.empty() && names.insert(unique).second) {
                        file->out.flush();
                        const Uninterrupted step;
                        file->out.commit();
                        fs::rename(draft, folder / (unique + ".json"));
                        return;
                    }
                }
            };
        });
        written.warnings = warnings_of(trace, std::move(reports));
        return written;
    }

    std::uint64_t write_samples(const syscalls::TraceFile& file, const fs::path& run) {
        const bool is_dstat = syscalls::sample_kind_of(file.kind) == syscalls::SampleKind::dstat;
        std::string_view name = base_name(file.path);
        for (const std::string_view extension : {".gz", ".json", is_dstat ? "" : ".log"}) {
            name.remove_suffix(name.ends_with(extension) ? extension.size() : 0);
        }
        const fs::path folder = run / (is_dstat ? "dstat" : "nvidia");
        const std::string& stem = *new_names_[folder].insert(safe_name(std::string(name))).first;
        ArrayFile target(out_.draft_of(folder) / (stem + ".json"));
        RecordJson json;
        syscalls::read_samples(file, [&](const syscalls::Sample& sample) { target.list.add(json, sample); });
        target.list.finish();
        target.out.commit();
        return target.list.count;
    }

    fs::path folder_;
    OutputFolder out_;
    unsigned threads_;
    std::set<fs::path> runs_;
    std::set<fs::path> input_folders_;
    /// By folder, without their extension.
    std::map<fs::path, std::set<std::string>> new_names_;
};

} // namespace

std::unique_ptr<Writer> json_writer(OutputFile& out, Content content, bool names_runs) {
    return std::make_unique<FileWriter>(out, content, true, names_runs);
}

std::unique_ptr<Writer> json_lines_writer(OutputFile& out, Content content) {
    return std::make_unique<FileWriter>(out, content, false, true);
}

std::unique_ptr<Writer> json_folder_writer(std::string folder, unsigned threads) {
    return std::make_unique<FolderWriter>(std::move(folder), threads);
}

} // namespace iosage::exporting
