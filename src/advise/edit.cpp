#include "advise/edit.h"

#include "base/secrets.h"
#include "support/jobfiles/diff.h"

namespace iosage::advise {

bool any_overlap(std::span<const jobfiles::TextEdit> edits) {
    for (std::size_t first = 0; first < edits.size(); ++first) {
        for (std::size_t second = first + 1; second < edits.size(); ++second) {
            if (jobfiles::overlap(edits[first], edits[second])) {
                return true;
            }
        }
    }
    return false;
}

std::optional<jobfiles::SyntaxFault> fault_after(const jobfiles::JobFile& file,
                                                 std::span<const jobfiles::TextEdit> edits) {
    return jobfiles::check_syntax(file)
               ? std::nullopt
               : jobfiles::check_syntax({file.path, jobfiles::apply_edits(file.text, edits), file.syntax});
}

std::optional<Edit> make_edit(const jobfiles::JobFile& file, std::string_view key, std::string_view old_value,
                              std::string_view new_value, std::vector<jobfiles::TextEdit> bytes) {
    if (any_overlap(bytes) || fault_after(file, bytes)) {
        return std::nullopt;
    }
    std::vector<jobfiles::LineChange> lines = jobfiles::changed_lines(file.text, bytes);
    if (lines.empty()) {
        return std::nullopt;
    }
    // Reports end up in tickets, so the other words of a changed line must not give a key away.
    for (jobfiles::LineChange& change : lines) {
        for (auto* side : {&change.old_lines, &change.new_lines}) {
            for (std::string& line : *side) {
                line = remove_secrets(line).text;
            }
        }
    }
    return Edit{file.path,        std::string(key), remove_secrets(old_value).text, remove_secrets(new_value).text,
                std::move(lines), std::move(bytes)};
}

void share_new_groups(std::vector<Edit>& edits, const JobFolder& folder) {
    for (const jobfiles::JobFile& file : folder.files) {
        std::vector<Edit*> adding;
        for (Edit& edit : edits) {
            if (edit.in_new_group && edit.file == file.path) {
                adding.push_back(&edit);
            }
        }
        if (adding.size() < 2) {
            continue;
        }
        jobfiles::JobFile edited = file;
        for (Edit* edit : adding) {
            const NewGroupSetting setting = edit->in_new_group.value_or(NewGroupSetting());
            if (const auto bytes = jobfiles::set_setting(edited, setting.key, setting.value)) {
                edited.text = jobfiles::apply_edits(edited.text, *bytes);
                edit->bytes.clear();
            }
        }
        adding[0]->bytes = jobfiles::edits_between(file.text, edited.text);
    }
}

void show_together(std::vector<Edit>& edits, const JobFolder& folder) {
    for (Edit& edit : edits) {
        std::vector<jobfiles::TextEdit> bytes;
        for (const Edit& other : edits) {
            const bool shares_a_line = other.file == edit.file && other.lines[0].line == edit.lines[0].line;
            if (shares_a_line || &other == &edit) {
                bytes.insert(bytes.end(), other.bytes.begin(), other.bytes.end());
            }
        }
        if (const auto together = make_edit(*folder.find(edit.file), "", "", "", bytes)) {
            edit.lines = together->lines;
        }
    }
}

} // namespace iosage::advise
