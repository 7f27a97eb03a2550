#include "support/jobfiles/editing.h"

namespace iosage::jobfiles {
namespace {

JobFile gromacs(std::string text) {
    return {"md.mdp", std::move(text), Syntax::key_value};
}
JobFile amrex(std::string text) {
    return {"inputs.3d", std::move(text), Syntax::key_value};
}
JobFile fio(std::string text) {
    return {"job.fio", std::move(text), Syntax::key_value};
}
JobFile hints(std::string text) {
    return {"hints", std::move(text), Syntax::hints};
}

TEST(GromacsInput, NamesIgnoreCaseDashesAndUnderscores) {
    EXPECT_EQ(with(gromacs("nstxout_Compressed\t= 50 ; often\r\n"), "nstxout-compressed", "5000"),
              "nstxout_Compressed\t= 5000 ; often\r\n");
}

TEST(GromacsInput, AnEmptyValueCanBeFilled) {
    EXPECT_EQ(with(gromacs("define =\ndt = 1\n"), "define", "-DPOSRES"), "define = -DPOSRES\ndt = 1\n");
}

TEST(GromacsInput, ANewKeyIsAlignedAndAddsNoFinalNewline) {
    EXPECT_EQ(with(gromacs("dt        = 1"), "nstlog", "9"), "dt        = 1\nnstlog    = 9");
}

TEST(GromacsInput, AValueThatWouldBecomeACommentOrALineIsRefused) {
    EXPECT_EQ(with(gromacs("dt = 1\n"), "dt", "2 ; x"), refused);
    EXPECT_EQ(with(gromacs("dt = 1\n"), "dt", "2\nnsteps = 0"), refused);
    EXPECT_EQ(with(gromacs("dt = 1\n"), "group/dt", "2"), refused);
}

TEST(AmrexInput, ReadsListsQuotesAndContinuedLines) {
    EXPECT_EQ(listing(amrex("a.n = 1 2 # c\nf(x,y) = \"x==#y\"\nv = p \\\n  q\n")),
              (Texts{"a.n=1 2", "f(x,y)=x==#y", "v=p \\\n  q"}));
}

TEST(AmrexInput, EveryAssignmentOfAKeyChangesAndCaseMatters) {
    EXPECT_EQ(with(amrex("a.n = 1\na.N = 1\na.n = \"2\"\n"), "a.n", "3"), "a.n = 3\na.N = 1\na.n = \"3\"\n");
    EXPECT_EQ(without(amrex("a.n = 1\nb = 1\na.n = 2 # c\n"), "a.n"), "b = 1\n# c\n");
}

TEST(AmrexInput, ANewKeyJoinsThoseWithItsPrefix) {
    EXPECT_EQ(with(amrex("amr.v = 1 \\\n 2\n\ncastro.cfl = 0.5\n"), "amr.plot_nfiles", "64"),
              "amr.v = 1 \\\n 2\namr.plot_nfiles = 64\n\ncastro.cfl = 0.5\n");
}

TEST(AmrexInput, ANewKeyStaysOutOfAFortranNamelist) {
    const JobFile file = amrex("amr.v = 1\n&fortin\n  p = 1\n/\n");
    EXPECT_EQ(listing(file), (Texts{"amr.v=1"}));
    EXPECT_EQ(with(file, "max_step", "5"), "amr.v = 1\nmax_step = 5\n&fortin\n  p = 1\n/\n");
}

TEST(AmrexInput, AValueThatRunsOnOrSharesItsLineIsLeftAlone) {
    EXPECT_EQ(with(amrex("a = 1 2\n    3 4\n"), "a", "5"), refused);
    EXPECT_EQ(with(amrex("a = density\n    pressure\n"), "a", "Temp"), refused);
    EXPECT_EQ(with(amrex("a = 1 b = 2\n"), "a", "5"), refused);
}

TEST(IniFile, ReadsSectionsAndBareKeys) {
    EXPECT_EQ(listing(fio("; c\n[global]\nthread\ninclude more.fio\n[job 1]\nbs=4k # small\n")),
              (Texts{"global/thread=", "global/include=more.fio", "job 1/bs=4k"}));
}

TEST(IniFile, BareKeysAreSetAddedAndRemoved) {
    const JobFile file = fio("[global]\nthread\n\n[a]\nbs=4k\nstonewall\n");
    EXPECT_EQ(with(file, "global/thread", "0"), "[global]\nthread=0\n\n[a]\nbs=4k\nstonewall\n");
    EXPECT_EQ(with(file, "global/direct", "1"), "[global]\nthread\ndirect=1\n\n[a]\nbs=4k\nstonewall\n");
    EXPECT_EQ(with(file, "a/time_based", ""), file.text + "time_based\n");
    EXPECT_EQ(without(file, "*/thread"), "[global]\n\n[a]\nbs=4k\nstonewall\n");
}

TEST(IniFile, ANewGlobalSectionGoesAboveTheJobs) {
    EXPECT_EQ(with(fio("[a]\nbs=4k\n"), "global/direct", "1"), "[global]\ndirect=1\n\n[a]\nbs=4k\n");
    EXPECT_EQ(with(fio("[a]\nbs=4k\n"), "b/bs", "1m"), "[a]\nbs=4k\n\n[b]\nbs=1m\n");
    EXPECT_EQ(with(fio("[a]\nbs=4k\n"), "bs", "1m"), refused);
}

TEST(IniFile, CaseMattersInPathsButNotInWords) {
    const JobFile file{"pipe.par", "[GENERAL]\nstopAt = numSteps\nfolder = /scratch/Run\n", Syntax::key_value};
    EXPECT_EQ(with(file, "general/stopat", "NUMSTEPS"), file.text);
    EXPECT_EQ(with(file, "general/folder", "/scratch/run"), "[GENERAL]\nstopAt = numSteps\nfolder = /scratch/run\n");
}

TEST(IniFile, FaultsAreFoundOnTheirLines) {
    EXPECT_EQ(fault_line(fio("[a]\n[b\n")), 2U);
    EXPECT_EQ(fault_line(fio("[a]\n=1\n")), 2U);
    EXPECT_EQ(fault_line(gromacs("dt = 1\nnsteps 5\n")), 2U);
}

TEST(RomioHints, AreChangedAddedAndRemoved) {
    const JobFile file = hints("# tuned\nromio_cb_write   disable\n");
    EXPECT_EQ(listing(file), (Texts{"romio_cb_write=disable"}));
    EXPECT_EQ(with(file, "romio_cb_write", "enable"), "# tuned\nromio_cb_write   enable\n");
    EXPECT_EQ(with(file, "cb_nodes", "8"), file.text + "cb_nodes         8\n");
    EXPECT_EQ(without(file, "romio_cb_write"), "# tuned\n");
    EXPECT_EQ(with(hints(""), "cb_nodes", "8"), "cb_nodes 8\n");
}

TEST(RomioHints, WhatRomioWouldIgnoreIsAFaultOrRefused) {
    EXPECT_EQ(fault_line(hints("cb_nodes 8\ncb_nodes=8\n")), 2U);
    EXPECT_EQ(with(hints("cb_nodes 8\n"), "cb_nodes", "8 9"), refused);
    EXPECT_EQ(with(hints(std::string(4090, '#') + "\n"), "cb_nodes", "8"), refused);
}

} // namespace
} // namespace iosage::jobfiles
