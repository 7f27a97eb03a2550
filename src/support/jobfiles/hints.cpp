#include "support/jobfiles/entry_edits.h"

namespace iosage::jobfiles {
namespace {

constexpr std::size_t bytes_read_by_romio = 4096;

Outline read_hints(const JobFile& file) {
    Outline outline;
    Cursor in(file.text);
    for (in.skip_blanks_and_comments("#"); !in.done(); in.skip_blanks_and_comments("#")) {
        const std::size_t begin = in.at();
        const std::vector<std::string_view> words = split_words(in.take_until("\n"));
        if (words.size() != 2) {
            outline.note_fault(begin,
                               "ROMIO ignores this line: a hint is a key, a space and a value, and nothing more");
            continue;
        }
        Entry& entry = outline.add(outline.root(), words[0], {begin, begin + words[0].size()});
        entry.content.begin = static_cast<std::size_t>(words[1].data() - file.text.data());
        entry.content.end = entry.whole.end = entry.content.begin + words[1].size();
        entry.value = words[1];
    }
    return outline;
}

Edits assign_hints(const JobFile& /*file*/, const Entry& entry, std::string_view value) {
    if (entry.content.begin + value.size() >= bytes_read_by_romio) {
        return {};
    }
    return replace_content(entry, std::string(value));
}

Edits insert_hints(const JobFile& file, const Entry& group, Names names, std::string_view value) {
    const std::string line = key_like(file.text, layout_model(group), names.back(), " ").append(value);
    const TextEdit edit = insert_lines(file.text, file.text.size(), line);
    if (group.depth + names.size() != 1 || edit.begin + edit.replacement.size() > bytes_read_by_romio) {
        return {};
    }
    return {edit};
}

} // namespace

const Format hints_format{read_hints, assign_hints, insert_hints, remove_entry};

} // namespace iosage::jobfiles
