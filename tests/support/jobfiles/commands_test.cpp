#include "base/text.h"
#include "common/program.h"
#include "support/jobfiles/editing.h"

namespace iosage::jobfiles {
namespace {

using testing::run_command;

JobFile lammps(std::string text) {
    return {"in.melt", std::move(text), Syntax::lammps};
}

/// Each command's words, with bars between them.
Texts commands_of(const JobFile& file) {
    Texts lines;
    for (const ScriptCommand& command : read_commands(file)) {
        Texts words;
        for (const Word& word : command.words) {
            words.push_back(word.text);
        }
        lines.push_back(join(words, "|"));
    }
    return lines;
}

std::string without_words(const JobFile& file, const std::string& word, std::size_t first, std::size_t count) {
    return after(file, remove_words(file, command_with(file, word), first, count));
}

/// With the line "B" before the command that runs "app", and "A" after it.
std::string surrounded(const std::string& text) {
    const JobFile file = shell_script(text);
    const ScriptCommand command = command_with(file, "app");
    return after(file, std::vector{insert_line_before(file, command, "B"), insert_line_after(file, command, "A")});
}

TEST(ShellCommands, WordsLoseQuotesButKeepExpansions) {
    EXPECT_EQ(commands_of(shell_script("srun -n \"$N\" 'a b'c\\ d \\\n  ${X:-a b} $(f \")\") a#b >o 2>&1 # c\n")),
              (Texts{"srun|-n|$N|a bc d|${X:-a b}|$(f \")\")|a#b"}));
}

TEST(ShellCommands, ACommandKnowsItsAssignmentsLineAndBytes) {
    const ScriptCommand command = command_with(shell_script("#!/bin/sh\n  A='1' app B=2 >log\n"), "app");
    ASSERT_EQ(command.assignments.size(), 1U);
    EXPECT_EQ(command.assignments[0].text, "A=1");
    EXPECT_EQ(command.words.size(), 2U);
    EXPECT_EQ(command.line, 2U);
    EXPECT_EQ(command.begin, 12U);
    EXPECT_EQ(command.end, 30U);
}

TEST(ShellCommands, AreFoundInEveryConstructButNotInHereDocuments) {
    EXPECT_EQ(commands_of(shell_script("#SBATCH -N 1\nf() { a; }\nif b; then c | d; else e && g; fi\n"
                                       "for i in 1 2; do h; done\ncase $x in y|z) j;; esac\n"
                                       "k <<-'END'\n\tsrun no\n\tEND\n(l) &\n")),
              (Texts{"a", "b", "c", "d", "e", "g", "h", "j", "k", "l"}));
}

TEST(ShellCommands, TheCheckAgreesWithBash) {
    for (const char* text : {"a=(1 # c\n 2)\n",
                             "[[ $a =~ ^(x|y)$ && -f b ]]\n",
                             "for ((i=0; i<2; i++)); do :; done\n",
                             "x=$(case a in a) b;; esac)\n",
                             "while read a; do :; done < <(b)\n",
                             "echo $'a\\'b' `c`\n",
                             "x=$(cat <<E\n)\nE\n)\n",
                             "function f {\n:\n}\n",
                             "echo \"${a//\\\"/}\" $((1 << 2))\n",
                             "time { a; } 2>&1 | b\n",
                             "a &&\n# c\nb\n",
                             "exec 3>&- {fd}>f\n",
                             "echo \"$(a \"b\")\"\n",
                             "if a; then\nfi\n",
                             "a 'b\n",
                             "a |\n",
                             "done\n",
                             "for a in b; do c\n",
                             "a $(b\n",
                             "a >\n",
                             "case a in b) c\n",
                             "{ a }\n",
                             "a; ; b\n",
                             "a (b)\n"}) {
        EXPECT_EQ(fault_line(shell_script(text)) == 0, run_command({"bash", "-n"}, {.input = text}).status == 0)
            << text;
    }
}

TEST(ShellCommands, AFaultNamesTheLineWhereItStarts) {
    EXPECT_EQ(fault_line(shell_script("a\nif b; then\nc\n")), 2U);
    EXPECT_EQ(fault_line(shell_script("a\nb <<E\nc\n")), 2U);
}

TEST(ShellCommands, WordsAreReplacedAndInsertedInPlace) {
    const JobFile file = shell_script("ior\t-t \"4k\" \\\r\n  -w # c\r\n");
    const ScriptCommand command = command_with(file, "ior");
    EXPECT_EQ(after(file, replace_word(command.words[2], "4m")), "ior\t-t 4m \\\r\n  -w # c\r\n");
    EXPECT_EQ(after(file, insert_words(command, 3, "-c -F")), "ior\t-t \"4k\" \\\r\n  -w -c -F # c\r\n");
}

TEST(ShellCommands, RemovedWordsLeaveNoGapOrLooseBackslash) {
    const JobFile file = shell_script("ior -a \\\n  -b 1 \\\n  -c >log -d\n");
    EXPECT_EQ(without_words(file, "ior", 1, 1), "ior \\\n  -b 1 \\\n  -c >log -d\n");
    EXPECT_EQ(without_words(file, "ior", 2, 2), "ior -a \\\n  -c >log -d\n");
    EXPECT_EQ(without_words(file, "ior", 4, 2), "ior -a \\\n  -b 1 \\\n   >log \n");
    EXPECT_EQ(without_words(shell_script("ior -a \\\n  -b\nc\n"), "ior", 2, 1), "ior -a\nc\n");
    EXPECT_EQ(without_words(file, "ior", 1, 0), file.text);
    EXPECT_THROW(without_words(file, "ior", 5, 2), std::out_of_range);
}

TEST(ShellCommands, ARemovedCommandLeavesAValidScript) {
    EXPECT_EQ(without_words(shell_script("a\n  sync\nb\n"), "sync", 0, 1), "a\nb\n");
    EXPECT_EQ(without_words(shell_script("if a; then\n  sync\nfi\n"), "sync", 0, 1), "if a; then\n  :\nfi\n");
    EXPECT_EQ(without_words(shell_script("a &&\n  sync\nb\n"), "sync", 0, 1), "a &&\n  :\nb\n");
    EXPECT_EQ(without_words(shell_script("sync; b\n"), "sync", 0, 1), ":; b\n");
}

TEST(ShellCommands, NewLinesStayBelowDirectivesAndKeepLineEndings) {
    EXPECT_EQ(surrounded("#!/bin/bash\r\n#SBATCH -N 1\r\napp"), "#!/bin/bash\r\n#SBATCH -N 1\r\nB\r\napp\r\nA");
}

TEST(ShellCommands, NewLinesStayOutOfChainsConditionsAndHereDocuments) {
    EXPECT_EQ(surrounded("a &&\n  app \\\n  x |\n  b\n"), "B\na &&\n  app \\\n  x |\n  b\nA\n");
    EXPECT_EQ(surrounded("app <<E\nx\nE\nb\n"), "B\napp <<E\nx\nE\nA\nb\n");
    EXPECT_EQ(surrounded("if app\nthen\n  b\nfi\n"), "B\nif app\nthen\n  b\nfi\nA\n");
    EXPECT_EQ(surrounded("case a in\n  b) app ;;\nesac\n"), "B\ncase a in\n  b) app ;;\nesac\nA\n");
}

TEST(ShellCommands, NewLinesTakeTheIndentationOfTheirBlock) {
    EXPECT_EQ(surrounded("for i in 1; do\n\tapp\ndone\n"), "for i in 1; do\n\tB\n\tapp\n\tA\ndone\n");
}

TEST(ShellQuote, BashReadsTheTextBack) {
    EXPECT_EQ(shell_quote("a=b,c:/d"), "a=b,c:/d");
    for (const std::string text : {"", "a b", "it's", "*", "~", "$HOME `a` \\ \"", "two\nlines", "{a,b}", "#"}) {
        EXPECT_EQ(run_command({"bash", "-c", "printf '[%s]' " + shell_quote(text)}).out, "[" + text + "]");
    }
}

TEST(LammpsCommands, ReadContinuationsQuotesAndFormulas) {
    EXPECT_EQ(commands_of(lammps("dump 1 all &\r\n  ${n} # c &\nstill comment\nprint \"a # b\"\nrun $(2 * v_n)\n"
                                 "print \"\"\"x\ny\"\"\"")),
              (Texts{"dump|1|all|${n}", "print|a # b", "run|$(2 * v_n)", "print|x\ny"}));
}

TEST(LammpsCommands, EditsRespectContinuedLines) {
    const JobFile file = lammps("dump 1 all &\n  x y # c\nrun 5");
    const ScriptCommand dump = command_with(file, "dump");
    EXPECT_EQ(after(file, insert_line_after(file, dump, "dump_modify 1")),
              "dump 1 all &\n  x y # c\ndump_modify 1\nrun 5");
    EXPECT_EQ(after(file, insert_line_before(file, dump, "a\nb")), "a\nb\n" + file.text);
    EXPECT_EQ(without_words(file, "dump", 3, 2), "dump 1 all # c\nrun 5");
}

TEST(LammpsCommands, FaultsAreFoundOnTheirLines) {
    EXPECT_EQ(fault_line(lammps("run 1\nprint \"a\n")), 2U);
    EXPECT_EQ(fault_line(lammps("run 1\nrun &\n")), 2U);
}

} // namespace
} // namespace iosage::jobfiles
