#include "trace/sampler/sample_writer.h"

#include <array>

#include "trace/preload/kernel.h"

namespace iosage::sampler {
namespace {

using iotrace::SampleTag;

constexpr std::uint64_t tag(SampleTag kind) {
    return static_cast<std::uint64_t>(kind);
}

} // namespace

SampleWriter::SampleWriter(trace::TraceFile& trace) : trace_(trace), id_(static_cast<std::uint64_t>(trace::now())) {
    texts_.number_of("");
}

void SampleWriter::put(std::initializer_list<std::uint64_t> numbers) {
    // A frame ends between records, and must fit the spool of a shared file system.
    constexpr std::size_t full_frame = 32U << 10U;
    if (unsaved_.size() >= full_frame) {
        save();
    }
    for (const std::uint64_t number : numbers) {
        std::array<char, 10> bytes{};
        unsaved_.append(bytes.data(), iotrace::put_number(bytes.data(), number));
    }
}

std::uint32_t SampleWriter::number_of(std::string_view text) {
    text = text.substr(0, iotrace::longest_name);
    const std::size_t known = texts_.size();
    const std::uint32_t number = texts_.number_of(text);
    if (number == known) {
        put({tag(SampleTag::text), text.size()});
        unsaved_ += text;
    }
    return number;
}

std::uint32_t SampleWriter::step(std::uint32_t caller, const Step& step) {
    const std::uint32_t module = number_of(step.module);
    const std::uint32_t function = number_of(step.function);
    const auto [entry, is_new] =
        steps_.try_emplace({caller, module, function, step.address}, static_cast<std::uint32_t>(steps_.size() + 1));
    if (is_new) {
        put({tag(SampleTag::step), caller, module, function, step.address, number_of(step.text)});
    }
    return entry->second;
}

void SampleWriter::add(const Sample& sample) {
    put({tag(SampleTag::sample), static_cast<std::uint64_t>(sample.process), iotrace::zigzag(sample.time - last_time_),
         static_cast<std::uint64_t>(sample.weight), sample.bits, sample.machine_stack, sample.script_stack,
         number_of(sample.mapped_file)});
    last_time_ = sample.time;
}

void SampleWriter::note(std::string_view kind, std::string_view subject) {
    trace::Text<1200> fields;
    fields.field("kind", kind).field("subject", subject);
    if (const std::size_t known = notes_.size(); notes_.number_of(fields.view()) == known) {
        trace_.append_fields(iotrace::FrameKind::note, 0, fields.view());
    }
}

void SampleWriter::save() {
    if (!unsaved_.empty()) {
        trace_.append({{.kind = iotrace::FrameKind::stacks, .lane = id_, .position = position_}, {unsaved_, ""}});
        position_ += unsaved_.size();
        unsaved_.clear();
    }
}

} // namespace iosage::sampler
