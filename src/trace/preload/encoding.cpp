#include <algorithm>

#include "trace/preload/kernel.h"
#include "trace/preload/recorder.h"

namespace iosage::trace {

using namespace iotrace;

__attribute__((noinline)) void Recorder::put(std::string_view text) {
    put(text.size());
    cursor_ = std::copy(text.begin(), text.end(), cursor_);
}

bool Recorder::begin_entry() {
    if (lane_->filled.load(std::memory_order_relaxed) >= next_check_ && !make_room()) {
        return false;
    }
    cursor_ = lane_->cursor();
    if (!has_begun_) {
        has_begun_ = true;
        std::memset(&context_, 0, sizeof context_);
        context_.descriptor = -1;
        put(Tag::thread);
        put(static_cast<std::uint64_t>(kernel(SYS_gettid)));
    }
    return true;
}

__attribute__((noinline)) void Recorder::put_name(const Name& name, std::uint32_t slot) {
    context_.slots[slot] = name.hash();
    const std::string_view last = context_.last_name.view();
    const std::string_view text = name.view();
    const auto shared = std::mismatch(text.begin(), text.end(), last.begin(), last.end()).first;
    put(Tag::name);
    put(slot + 1);
    put(static_cast<std::uint64_t>(shared - text.begin()));
    put(std::string_view(shared, text.end()));
    context_.last_name.copy(name);
}

std::uint32_t Recorder::slot_of(const Name& name) {
    const std::uint32_t slot = name.first_slot();
    if (context_.slots[slot] != name.hash()) {
        put_name(name, slot);
    }
    return slot + 1;
}

void Recorder::announce(const Function& function) {
    const std::uint32_t number = function.number();
    const std::uint64_t bit = std::uint64_t{1} << number % 64;
    if ((context_.announced[number / 64] & bit) == 0) {
        context_.announced[number / 64] |= bit;
        put(Tag::function);
        put(number);
        put(static_cast<std::uint64_t>(function.layer));
        put(function.name);
    }
}

void Recorder::put_extras(const Call& call) {
    char* const bits = cursor_++;
    *bits = 0;
    const auto put_if = [&](bool is_needed, ExtraBits bit, std::uint64_t value) {
        if (is_needed) {
            *bits = static_cast<char>(*bits | bit);
            put(value);
        }
    };
    put_if(call.requested != call.size, has_requested, static_cast<std::uint64_t>(call.requested));
    put_if(call.error != 0, has_error, static_cast<std::uint32_t>(call.error));
    put_if(call.count != 1, has_count, call.count);
    put_if(call.open_bits != 0, has_flags, call.open_bits);
}

__attribute__((flatten)) void Recorder::add(const Call& call) {
    if (!begin_entry()) {
        lane_->lost += call.count;
        return;
    }
    announce(*call.function);
    if (call.target != nullptr) {
        const std::uint32_t target = slot_of(*call.target);
        put(Tag::target);
        put(target);
    }
    const std::uint32_t file = call.file == nullptr ? 0 : slot_of(*call.file);
    // A local cursor stays in a register, which a member cannot while bytes are stored.
    char* const first_byte = cursor_;
    char* cursor = put_number(first_byte + 1, call.function->number());
    unsigned bits = call_bit;
    cursor = put_number(cursor, zigzag(call.start - context_.last_end));
    cursor = put_number(cursor, static_cast<std::uint64_t>(call.end - call.start));
    context_.last_end = call.end;
    const auto put_if_changed = [&](auto& last, auto value, CallBits bit, std::uint64_t encoded) {
        if (last != value) {
            last = value;
            bits |= bit;
            cursor = put_number(cursor, encoded);
        }
    };
    put_if_changed(context_.file, file, has_file, file);
    put_if_changed(context_.descriptor, call.descriptor, has_descriptor, zigzag(call.descriptor));
    put_if_changed(context_.size, call.size, has_size, static_cast<std::uint64_t>(call.size));
    if (call.offset >= 0) {
        bits |= is_placed;
        put_if_changed(context_.next_offset, call.offset, has_jump, zigzag(call.offset - context_.next_offset));
        context_.next_offset = (call.offset & INT64_MAX >> 1) + call.size;
    }
    cursor_ = cursor;
    if (call.requested != call.size || call.error != 0 || call.count != 1 || call.open_bits != 0) {
        bits |= has_extras;
        put_extras(call);
    }
    *first_byte = static_cast<char>(bits);
    end_entry(call.count);
}

} // namespace iosage::trace
