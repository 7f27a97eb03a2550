#include "support/jobfiles/editing.h"

namespace iosage::jobfiles {
namespace {

std::string_view recognised(std::string_view path, std::string_view text) {
    return syntax_name(recognise_syntax(path, text));
}

TEST(Recognition, NamesTellTheSyntax) {
    EXPECT_EQ(recognised("run/JOB.SLURM", ""), "shell");
    EXPECT_EQ(recognised("namelist.input", ""), "namelist");
    EXPECT_EQ(recognised("system/controlDict", ""), "openfoam");
    EXPECT_EQ(recognised("md.mdp", ""), "key_value");
    EXPECT_EQ(recognised("in.c", "units metal\n"), "lammps");
    EXPECT_EQ(recognised("in.yaml", "a: 1\n"), "yaml");
    EXPECT_EQ(recognised("a.toml", ""), "toml");
    EXPECT_EQ(recognised("train.py", "a = 1\n"), "plain");
    EXPECT_EQ(recognised("Makefile", "FC = mpif90\nFFLAGS = -O2\n"), "plain");
}

TEST(Recognition, ContentTellsItWhereTheNameDoesNot) {
    EXPECT_EQ(recognised("job", "\xEF\xBB\xBF#!/usr/bin/env -S bash -l\r\n"), "shell");
    EXPECT_EQ(recognised("job", "#SBATCH -N 1\nA=1\n"), "shell");
    EXPECT_EQ(recognised("pw.in", "&control\n a = 1\n/\n"), "namelist");
    EXPECT_EQ(recognised("inputs", "amr.v = 1\n&fortin\n/\n"), "key_value");
    EXPECT_EQ(recognised("fvSchemes", "FoamFile\n{\n}\n"), "openfoam");
    EXPECT_EQ(recognised("melt.in", "echo both\nunits lj\nrun 100\n"), "lammps");
    EXPECT_EQ(recognised("tuning", "romio_cb_write enable\n"), "hints");
    EXPECT_EQ(recognised("config", "{\"a\": 1}"), "json");
    EXPECT_EQ(recognised("config", "<a/>"), "xml");
    EXPECT_EQ(recognised("a.json", std::string("{\0}\0", 4)), "plain");
}

TEST(Recognition, CshIsNeverTakenForSh) {
    EXPECT_EQ(recognised("run.sh", "#!/bin/tcsh\nsrun a\n"), "plain");
    EXPECT_EQ(recognised("run.pbs", "#PBS -N a\nsetenv A 1\n"), "plain");
    EXPECT_EQ(recognised("run.pbs", "#PBS -S /bin/csh\nmpiexec a\n"), "plain");
    EXPECT_EQ(recognised("run", "#SBATCH -N 1\nset n = 4\nsrun a\n"), "plain");
    EXPECT_EQ(recognised("run.pbs", "#PBS -N a\nset -e\n"), "shell");
}

TEST(Recognition, EverySyntaxIsFoundByItsName) {
    for (int number = 0; number <= static_cast<int>(Syntax::plain); ++number) {
        EXPECT_EQ(syntax_named(syntax_name(static_cast<Syntax>(number))), static_cast<Syntax>(number));
    }
    EXPECT_EQ(syntax_named("cobol"), std::nullopt);
}

TEST(PlainFile, HasNoSettingsCommandsOrFaults) {
    const JobFile file{"a.csh", "set a = (\n", Syntax::plain};
    EXPECT_EQ(listing(file), Texts());
    EXPECT_TRUE(read_commands(file).empty());
    EXPECT_EQ(fault_line(file), 0U);
    EXPECT_EQ(with(file, "a", "1"), refused);
    EXPECT_EQ(without(file, "a"), refused);
}

TEST(SameValue, IgnoresSpellingButNotMeaning) {
    EXPECT_TRUE(same_value("'Binary'", " binary"));
    EXPECT_TRUE(same_value(".TRUE.", "on"));
    EXPECT_TRUE(same_value("1.d3", "1000"));
    EXPECT_TRUE(same_value("+5", "5."));
    EXPECT_FALSE(same_value("yes", "off"));
    EXPECT_FALSE(same_value("1", "true"));
    EXPECT_FALSE(same_value("9007199254740993", "9007199254740992"));
}

} // namespace
} // namespace iosage::jobfiles
