#include "core/record.h"

namespace iosage::inline core {

std::span<Word> RecordTable::append(Record record) {
    storage_.append({reinterpret_cast<const char*>(record.words_), stride_ * sizeof(Word)});
    return edit(size() - 1);
}

std::span<Word> RecordTable::append(RecordId id, std::int64_t rank) {
    const std::size_t bytes = stride_ * sizeof(Word);
    std::fill_n(storage_.spare(bytes).data(), bytes, '\0');
    storage_.commit(bytes);
    const std::span<Word> words = edit(size() - 1);
    words[id_word] = id;
    words[rank_word] = integer_word(rank);
    return words;
}

std::vector<Word> unmeasured_record(Module module) {
    const ModuleInfo& layout = info(module);
    std::vector<Word> words(layout.record_words());
    for (std::size_t word = first_counter_word; word < layout.counters_end(); ++word) {
        const CounterType type = type_of(layout.counter_at(word));
        if (type != CounterType::record_id) {
            words[word] = type == CounterType::real ? real_word(-1) : integer_word(-1);
        }
    }
    return words;
}

} // namespace iosage::inline core
