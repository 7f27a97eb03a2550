#include "support/jobfiles/variables.h"

#include "common/files.h"
#include "common/program.h"
#include "common/property.h"
#include "support/jobfiles/editing.h"

namespace iosage::jobfiles {
namespace {

// In all these scripts, the variable is V and the program is "app".

std::string set(const std::string& text, const std::string& value = "2") {
    const JobFile file = shell_script(text);
    return after(file, set_variable(file, "V", value, command_with(file, "app")));
}

std::string unset(const std::string& text) {
    const JobFile file = shell_script(text);
    return after(file, unset_variable(file, "V", command_with(file, "app")));
}

std::string found(const std::string& text) {
    const JobFile file = shell_script(text);
    const ScriptCommand launch = command_with(file, "app");
    const std::optional<Variable> variable = find_variable(file, "V", &launch);
    return variable ? (variable->exported ? "exported " : "") + variable->value : "none";
}

std::string expanded(const std::string& text, const std::string& word) {
    const JobFile file = shell_script(text);
    return expand_word(file, command_with(file, "app"), word);
}

TEST(FindVariable, GivesTheLineAndBytesAtTheEndOfTheScript) {
    const Variable variable =
        find_variable(shell_script("V=1\nexport V=\"$A b\"\n"), "V", nullptr).value_or(Variable());
    EXPECT_EQ(variable.value, "$A b");
    EXPECT_EQ(variable.line, 2U);
    EXPECT_EQ(variable.begin, 13U);
    EXPECT_EQ(variable.end, 19U);
}

TEST(FindVariable, FollowsTheShell) {
    EXPECT_EQ(found("V=1\napp\nV=2\n"), "1");
    EXPECT_EQ(found("export V\nV=1\napp\n"), "exported 1");
    EXPECT_EQ(found("set -a\nV=1\napp\n"), "exported 1");
    EXPECT_EQ(found("declare -x V=1\nV=2 app\n"), "exported 2");
    EXPECT_EQ(found("export V=1\nunset V\napp\n"), "none");
    EXPECT_EQ(found("(export V=1)\nV=2 b\nV=3 | c\napp\n"), "none");
    EXPECT_EQ(found("if a; then export V=1; else app; fi\n"), "none");
}

TEST(FindVariable, AFunctionAssignsWhenItIsCalled) {
    EXPECT_EQ(found("f() { export V=2; }\nexport V=1\napp\n"), "exported 1");
    EXPECT_EQ(found("f() { export V=2; f; }\ng() { f; }\nexport V=1\ng\napp\n"), "exported 2");
    EXPECT_EQ(found("f() { app; }\nexport V=1\nf\n"), "exported 1");
}

TEST(FindVariable, ReadsLaunchersAndDirectives) {
    for (const char* text : {"env A=0 V=1 app", "mpirun -np 4 --mca io romio -x V=1 app", "mpiexec -genv V 1 app",
                             "mpiexec --env V=1 app", "aprun -e V=1 app", "jsrun -E V=1 app", "mpirun a : -x V=1 app",
                             "srun -n $N $FLAGS --export=ALL,A=V=0,V=1 app", "srun --export 'V=1,A=0' app",
                             "#SBATCH -N 1 --export=ALL,V=1 # c\nsrun app", "#PBS -v A=0,V=1\napp"}) {
        EXPECT_EQ(found(text), "exported 1") << text;
    }
    EXPECT_EQ(found("export V=1\nenv -u V app"), "1");
    EXPECT_EQ(found("export V=1\nsrun --export=A app"), "1");
    EXPECT_EQ(found("a\n#SBATCH --export=V=1\napp"), "none");
}

TEST(SetVariable, ChangesTheAssignmentInForceAndKeepsItsQuotes) {
    EXPECT_EQ(set("export V=0\n\texport A=1 V=\"1\" # c\r\napp"), "export V=0\n\texport A=1 V=\"2\" # c\r\napp");
    EXPECT_EQ(set("export 'V=1'\napp", "it's"), "export 'V=it'\\''s'\napp");
    EXPECT_EQ(set("export \"V=1\"\napp", "$a"), "export \"V=\\$a\"\napp");
    EXPECT_EQ(set("V=1\napp"), "export V=2\napp");
    EXPECT_EQ(set("V=1 app"), "V=2 app");
    EXPECT_EQ(set("mpiexec -genv V 1 app", "a b"), "mpiexec -genv V 'a b' app");
    EXPECT_EQ(set("#SBATCH --export=ALL,V=1,A=0\nsrun app"), "#SBATCH --export=ALL,V=2,A=0\nsrun app");
}

TEST(SetVariable, AValueThatIsAlreadySoNeedsNoEdit) {
    EXPECT_EQ(set("N=2\nexport V=${N}\napp"), "N=2\nexport V=${N}\napp");
}

TEST(SetVariable, AddsAnExportWhereNoAssignmentIsSureToHold) {
    EXPECT_EQ(set("#SBATCH -N 1\nsrun app\n", "*:a=b"), "#SBATCH -N 1\nexport V='*:a=b'\nsrun app\n");
    EXPECT_EQ(set("a && export V=1\napp"), "a && export V=1\nexport V=2\napp");
    EXPECT_EQ(set("export V=1\nV+=0\napp"), "export V=1\nV+=0\nexport V=2\napp");
    EXPECT_EQ(set("f() { V=3; }\nexport V=1\nf\napp"), "f() { V=3; }\nexport V=1\nf\nexport V=2\napp");
    EXPECT_EQ(set("f() {\n app\n}\nexport V=1\nf\nV=3\nf\n"), "f() {\n export V=2\n app\n}\nexport V=1\nf\nV=3\nf\n");
}

TEST(SetVariable, TheProgramsOwnOptionsAreNotTheLaunchers) {
    EXPECT_EQ(set("srun -n4 app --export=csv"), "export V=2\nsrun -n4 app --export=csv");
    EXPECT_EQ(set("mpirun -np 4 app -x V=1"), "export V=2\nmpirun -np 4 app -x V=1");
}

TEST(SetVariable, JoinsAListThatWouldHoldItBack) {
    EXPECT_EQ(set("srun --export=A=1 app"), "srun --export=A=1,V=2 app");
    EXPECT_EQ(set("srun --export=\"none\" app"), "srun --export=\"V=2\" app");
}

TEST(SetVariable, SrunInheritsTheListOfSbatch) {
    EXPECT_EQ(set("#SBATCH --export=NONE\nsrun app"), "#SBATCH --export=V=2\nsrun app");
    EXPECT_EQ(set("#SBATCH --export=NONE\nsrun --export=ALL app"),
              "#SBATCH --export=NONE\nexport V=2\nsrun --export=ALL app");
    EXPECT_EQ(set("#SBATCH --export=NONE\nunset SLURM_EXPORT_ENV\nsrun app"),
              "#SBATCH --export=NONE\nunset SLURM_EXPORT_ENV\nexport V=2\nsrun app");
}

TEST(SetVariable, AValueWithACommaStaysOutOfLists) {
    EXPECT_EQ(set("srun --export=A app", "a,b"), "export V=a,b\nsrun --export=A,V app");
    EXPECT_EQ(set("srun --export=ALL,V=1 app", "a,b"), "export V=a,b\nsrun --export=ALL,V app");
    EXPECT_EQ(set("#SBATCH --export=ALL,V=1\nsrun app", "a,b"), "#SBATCH --export=ALL,V=1\nexport V=a,b\nsrun app");
}

TEST(SetVariable, RefusesWhatItCannotDo) {
    EXPECT_EQ(set("env -i app"), refused);
    const JobFile file = shell_script("app\n");
    const ScriptCommand launch = command_with(file, "app");
    EXPECT_EQ(after(file, set_variable(file, "A;b", "1", launch)), refused);
    EXPECT_EQ(after(file, set_variable({"a.csh", file.text, Syntax::plain}, "V", "1", launch)), refused);
}

TEST(UnsetVariable, DeletesTheAssignment) {
    EXPECT_EQ(unset("a\nexport V=1\napp"), "a\napp");
    EXPECT_EQ(unset("export V=1; app"), ":; app");
    EXPECT_EQ(unset("A=0 V=1 \\\n  app"), "A=0 app");
    EXPECT_EQ(unset("mpirun -x V=1 -n 2 app"), "mpirun -n 2 app");
    EXPECT_EQ(unset("srun --export=ALL,V=1 app"), "srun --export=ALL app");
    EXPECT_EQ(unset("V=1\napp"), "V=1\napp");
}

TEST(UnsetVariable, AlsoHidesAnEarlierAssignment) {
    EXPECT_EQ(unset("export V=0\nexport V=1\napp"), "export V=0\nexport V=1\nunset V\napp");
    EXPECT_EQ(unset("export V=0\nV=1 app"), "export V=0\nunset V\napp");
    EXPECT_EQ(unset("a\nf() {\n app\n}\nexport V=0\nexport V=1\nf\n"),
              "a\nf() {\n unset V\n app\n}\nexport V=0\nexport V=1\nf\n");
}

TEST(UnsetVariable, KeepsAValueThatTheScriptStillReads) {
    EXPECT_EQ(unset("export V=1\napp $V"), "export V=1\nexport -n V\napp $V");
    EXPECT_EQ(unset("#!/bin/sh\nexport V=1\napp ${V}"), refused);
    EXPECT_EQ(unset("export V=1\napp $VX"), "app $VX");
}

TEST(ExpandWord, SubstitutesOnlyWhatIsKnown) {
    EXPECT_EQ(expanded("D=/s\nE=\"$D/x\"\napp", "${E}/$D.$U $$ ${D%s}"), "/s/x//s.$U $$ ${D%s}");
    EXPECT_EQ(expanded("A=$(b)\nB='$c'\nif d; then C=1; fi\napp", "$A $B $C"), "$A $c $C");
    EXPECT_EQ(expanded("A=1\nB=1\nfor A in 2; do app; B=2; done", "$A$B"), "$A$B");
}

/// A script that calls a function "app", which prints V as a child process sees it.
std::string generated_script() {
    const Texts statements{"V=1",
                           "export V",
                           "export V=\"a b\" W=1",
                           "export 'V=c'",
                           "unset V",
                           "V+=x",
                           "export -n V",
                           "true && export V=3",
                           "false && unset V",
                           "if false; then\n  export V=4\nfi",
                           "(V=5)",
                           "if true; then V=6; fi",
                           "change",
                           "set -a",
                           "declare -x V=$W",
                           "cat >f <<E\nV=7\nE",
                           "# V=8",
                           "false && export -n V",
                           "false && set -a",
                           "true && set +a",
                           "for V in 9; do :; done"};
    const Texts launches{"app",
                         "V=0 app | cat",
                         "true &&\n  app \\\n  x",
                         "for i in 1 2; do\n  app\n  V=$i\ndone",
                         "run() {\n  app\n}\nrun\nexport V=z\nrun",
                         "if true; then\n\tapp\nfi",
                         "( app )"};
    std::string text = "app() { printenv V || echo none; }\nchange() { export V=f; }\n";
    for (int count = *rc::gen::inRange(0, 6); count > 0; --count) {
        text += *rc::gen::elementOf(statements) + "\n";
    }
    return text + *rc::gen::elementOf(launches) + "\n";
}

bool bash_only_prints(const std::string& script, const std::string& line) {
    const testing::TempFolder folder;
    const testing::Outcome outcome = testing::run_command({"bash", "-c", script}, {.folder = folder.path()});
    return outcome.err.empty() && (outcome.out == line + "\n" || outcome.out == line + "\n" + line + "\n");
}

PROPERTY(SetVariable, BashPassesTheValueToTheProgram) {
    const std::string value = *rc::gen::element<std::string>("1", "3", "", "a b", "it's \"$x\" `y` \\", "*:a=1,b");
    const std::string edited = set(generated_script(), value);
    RC_LOG() << edited;
    RC_ASSERT(bash_only_prints(edited, value));
    RC_ASSERT(set(edited, value) == edited);
}

PROPERTY(UnsetVariable, BashPassesNothingToTheProgram) {
    const std::string edited = unset(generated_script());
    RC_LOG() << edited;
    RC_ASSERT(bash_only_prints(edited, "none"));
    RC_ASSERT(unset(edited) == edited);
}

} // namespace
} // namespace iosage::jobfiles
