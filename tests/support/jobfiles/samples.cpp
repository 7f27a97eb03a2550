#include "support/jobfiles/samples.h"

#include <rapidcheck.h>

#include "base/input_file.h"
#include "base/text.h"
#include "common/files.h"
#include "support/jobfiles/commands.h"
#include "support/jobfiles/settings.h"

namespace iosage::jobfiles {
namespace {

/// A file is its head, some of the pieces, and its tail. In a piece, "@@" stands for a name of its own.
struct Grammar {
    const char* path;
    const char* head;
    std::vector<std::string> pieces;
    const char* tail;
};

const std::vector<Grammar> settings_grammars{
    {"a.nml",
     "text\n&first\n a = 1\n",
     {" @@ = 1, 2,\n", "\t@@='x / y' ! c\n", " @@ = .T., @@b = 2*3\n", " @@ = 1,\n   2\n", "/\n&@@\n", "! c = 1\n",
      " @@(2) = 4,\n"},
     "/\n"},
    {"a.mdp", "dt = 1\n", {"@@     = 5 ; c\n", "@@ =\n", "\t@@=a b\n", "; c = 1\n", "\n"}, ""},
    {"inputs", "amr.v = 1\n", {"amr.@@ = 1 2 3 # c\n", "@@ = \"a # b\"\n", "x.@@\t= a \\\n  b\n", "# c\n", "\n"}, ""},
    {"a.fio", "[global]\nbs=4k\n", {"@@\n", "@@=1 ; c\n", "  @@ = a b\n", "\n[@@]\n", "# c\n"}, ""},
    {"hints", "cb_nodes 4\n", {"@@ enable\n", " @@\t16 \n", "# c\n", "\n"}, ""},
    {"controlDict",
     "a 1;\n",
     {"@@    on; // c\n", "@@ \"a;b\";\n", "@@ (1\n 2);\n", "@@ { x 1; y { z 2; } }\n", "@@\n{\n\tx 1;\n}\n",
      "/* c\n d; */\n", "#include \"f\"\n"},
     ""},
    {"a.json",
     "{\n",
     {"  \"@@\": 1,\n", "\t\"@@\" : \"a\\\"b\", ", "\"@@\":[1,{\"x\":true}],\n", "  \"@@\": {\n    \"x\": null\n  },\n",
      "\"@@\": {},\n"},
     "  \"z\": 0\n}\n"},
    {"a.toml",
     "a = 1\n",
     {"@@ = 'x' # c\n", "@@.x = true\n", "@@ = [\n  1, # c\n  2,\n]\n", "@@ = { x = 1, y = \"z\" }\n", "\n[@@]\n",
      "[t.@@]\n", "[[list]]\n"},
     ""},
    {"a.yaml",
     "---\na: 1\n",
     {"@@: 'x' # c\n", "@@:\n", "@@:\n  x: True\n  y:\n    z: a b\n", "@@:\n- x: 1\n  y: 2\n- 3\n",
      "@@: [1, {x: \"y\"}]\n", "# c\n", "\n"},
     ""},
    {"a.xml",
     "<?xml version=\"1.0\"?>\n<r a=\"1\">\n",
     {"  <@@ x='1'\n     y=\"&amp;\"/>\n", "<@@>t</@@>", "\t<@@>\n\t\t<x y=\"1\"></x>\n\t</@@>\n", "<!-- <c> -->\n"},
     "</r>\n"},
};

const std::vector<Grammar> script_grammars{
    {"a.sh",
     "#!/bin/bash\n#SBATCH -N 1\ncd run\n",
     {"export @@=\"a b\" # c\n", "@@=1\n", "srun -n $N \\\n\t./@@ 'x y' >log 2>&1\n", "a &&\n  b @@ | c\n",
      "cat <<E\n'@@\nE\n", "if a; then\n  b @@\nelse c; fi\n", "for i in 1 2; do a $i; done\n",
      "@@() {\n  a $(b c)\n}\n", "case $a in\n  b) c d;;\nesac\n"},
     ""},
    {"in.melt", "units lj\n", {"dump @@ all &\n  x y # c\n", "print \"a # @@\"\n", "\trun ${@@}\n", "# c\n", "\n"}, ""},
};

JobFile generated_file(const std::vector<Grammar>& grammars) {
    const Grammar& grammar = grammars[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, grammars.size()))];
    std::string text = grammar.head;
    for (int count = *rc::gen::inRange(0, 12); count > 0; --count) {
        text += *rc::gen::elementOf(grammar.pieces);
        for (std::size_t at = text.find("@@"); at != std::string::npos; at = text.find("@@")) {
            text.replace(at, 2, "k" + std::to_string(count));
        }
    }
    text += grammar.tail;
    return {grammar.path, text, recognise_syntax(grammar.path, text)};
}

JobFile in_any_encoding(JobFile file) {
    const std::string ending = *rc::gen::element<std::string>("\n", "\r\n");
    std::erase(file.text, '\r');
    const std::vector<std::string_view> views = split(file.text, '\n');
    std::vector<std::string> lines(views.begin(), views.end());
    if (lines.back().empty() && *rc::gen::element(false, true)) {
        lines.pop_back();
    }
    file.text = *rc::gen::element<std::string>("", "", "\xEF\xBB\xBF") + join(lines, ending);
    return file;
}

JobFile any_file(const std::vector<Grammar>& grammars, bool (*fits)(const JobFile&)) {
    if (*rc::gen::element(true, true, false)) {
        return in_any_encoding(generated_file(grammars));
    }
    const std::vector<JobFile>& files = scenario_files();
    std::size_t index = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, files.size()));
    while (!fits(files[index])) {
        index = (index + 1) % files.size();
    }
    return in_any_encoding(files[index]);
}

} // namespace

const std::vector<JobFile>& scenario_files() {
    static const std::vector<JobFile> files = [] {
        std::vector<JobFile> found;
        const std::string folder = testing::source_path("examples/scenarios");
        for (const std::string& path : testing::files_below(folder, "")) {
            if (contains(path.substr(folder.size()), "/files/")) {
                const std::string text = read_file(path);
                found.push_back({path, text, recognise_syntax(path, text)});
            }
        }
        return found;
    }();
    return files;
}

JobFile any_settings_file() {
    return any_file(settings_grammars, [](const JobFile& file) { return !read_settings(file).empty(); });
}

JobFile any_script() {
    return any_file(script_grammars, [](const JobFile& file) { return !read_commands(file).empty(); });
}

} // namespace iosage::jobfiles
