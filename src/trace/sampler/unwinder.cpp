#include "trace/sampler/unwinder.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <array>
#include <cstring>

namespace iosage::sampler {
namespace {

constexpr std::size_t deepest = 64;
constexpr std::uint64_t deepest_bytes = 1U << 20U;

#ifdef __aarch64__
constexpr int frame_register = 29;
constexpr int stack_register = 31;
#else
constexpr int frame_register = 6;
constexpr int stack_register = 7;
#endif

/// Where a frame has saved its caller's register; empty if it has not.
std::optional<std::int64_t> saved_at(Dwarf_Frame* frame, int number) {
    static const auto locate = IOSAGE_DW(dwarf_frame_register);
    std::array<Dwarf_Op, 3> room{};
    Dwarf_Op* steps = nullptr;
    std::size_t count = 0;
    if (locate(frame, number, room.data(), &steps, &count) != 0 || count == 0 || count > 2 ||
        steps[0].atom != DW_OP_call_frame_cfa || (count == 2 && steps[1].atom != DW_OP_plus_uconst)) {
        return std::nullopt;
    }
    return count == 2 ? static_cast<std::int64_t>(steps[1].number) : 0;
}

} // namespace

const Unwinder::Rule& Unwinder::rule_at(const MachineFrame& place) {
    static const auto frame_at = IOSAGE_DW(dwarf_cfi_addrframe);
    static const auto base_of = IOSAGE_DW(dwarf_frame_cfa);
    static const auto return_register_of = IOSAGE_DW(dwarf_frame_info);
    const auto [entry, is_new] = rules_.try_emplace({place.module, place.address});
    Rule& rule = entry->second;
    if (!is_new || place.module->file == nullptr) {
        return rule;
    }
    Dwarf_CFI* tables = place.module->file->frame_tables();
    Dwarf_Frame* frame = nullptr;
    if (tables == nullptr || frame_at(tables, place.address, &frame) != 0) {
        return rule;
    }
    const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> owner(frame, &std::free);
    Dwarf_Op* base = nullptr;
    if (std::size_t count = 0; base_of(frame, &base, &count) == 0 && count == 1 && base->atom == DW_OP_bregx &&
                               (base->number == stack_register || base->number == frame_register)) {
        rule = {true, base->number == frame_register, static_cast<std::int64_t>(base->number2),
                saved_at(frame, return_register_of(frame, nullptr, nullptr, nullptr)), saved_at(frame, frame_register)};
    }
    return rule;
}

std::vector<MachineFrame> Unwinder::unwind(const Snapshot& snapshot, AddressSpace& space) {
    // A library that was loaded since is worth reading the mappings for, and code that is compiled on the fly is not.
    constexpr std::int64_t between_refreshes = 30'000'000;
    const auto copied = [&](std::uint64_t base, std::int64_t offset) {
        std::uint64_t word = 0;
        if (const std::uint64_t at = base + static_cast<std::uint64_t>(offset) - snapshot.registers.stack;
            at < snapshot.stack.size() && at + sizeof word <= snapshot.stack.size()) {
            std::memcpy(&word, &snapshot.stack[at], sizeof word);
        } else if (at < deepest_bytes) {
            // netCDF's frames alone outgrow the copy. Those further out change seldom, so a later look will do.
            word = space.word(snapshot.registers.stack + at);
        }
        return word;
    };
    std::vector<MachineFrame> frames;
    for (Registers at = snapshot.registers; at.instruction != 0 && frames.size() < deepest;) {
        // One byte back lies within the call, and so on its line.
        const std::uint64_t address = at.instruction - (frames.empty() ? 0 : 1);
        if (space.code_at(address) == nullptr) {
            space.refresh(between_refreshes);
        }
        const Mapping* code = space.code_at(address);
        if (code == nullptr) {
            break;
        }
        const MachineFrame& frame = frames.emplace_back(MachineFrame{code->module, address - code->bias});
        const Rule& rule = rule_at(frame);
        if (!rule.is_known || frame.module->file->function_at(frame.address) == "_PyEval_EvalFrameDefault") {
            break;
        }
        const std::uint64_t base =
            (rule.counts_from_frame ? at.frame : at.stack) + static_cast<std::uint64_t>(rule.size);
        at = {rule.return_address ? copied(base, *rule.return_address) : at.link, base,
              rule.frame_pointer ? copied(base, *rule.frame_pointer) : at.frame, 0};
    }
    return frames;
}

} // namespace iosage::sampler
