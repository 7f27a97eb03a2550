#include "support/jobfiles/editing.h"

namespace iosage::jobfiles {
namespace {

JobFile dictionary(std::string text) {
    return {"system/controlDict", std::move(text), Syntax::openfoam};
}

TEST(OpenFoam, ReadsNestedEntriesAndPassesOverDirectivesAndCode) {
    const JobFile file = dictionary("/* a 1; */\n#include \"x\"\nlibs (\"a.so\" b);\n$base;\n"
                                    "f { #includeFunc mag(U)\n div(phi,U) Gauss linear; \"(U|k)\" { s \"a;b\"; } }\n"
                                    "code #{ if (a) { b; } #};\n");
    EXPECT_EQ(listing(file),
              (Texts{"libs=(\"a.so\" b)", "f/div(phi,U)=Gauss linear", "f/(U|k)/s=a;b", "code=#{ if (a) { b; } #}"}));
    EXPECT_EQ(fault_line(file), 0U);
}

TEST(OpenFoam, AChangeLeavesNestedKeysOfTheSameNameAlone) {
    EXPECT_EQ(with(dictionary("writeInterval\t20; // frame\r\nf { writeInterval 1; }"), "writeInterval", "200"),
              "writeInterval\t200; // frame\r\nf { writeInterval 1; }");
    EXPECT_EQ(with(dictionary("s \"a\";\n"), "s", "b c"), "s \"b c\";\n");
}

TEST(OpenFoam, ANewKeyFollowsTheLastSetting) {
    EXPECT_EQ(with(dictionary("deltaT          1; // s\n\nf\n{\n}\n// end\n"), "purgeWrite", "2"),
              "deltaT          1; // s\npurgeWrite      2;\n\nf\n{\n}\n// end\n");
    EXPECT_EQ(with(dictionary("f { a 1; }\n"), "f/b", "2"), "f { a 1; b 2; }\n");
    EXPECT_EQ(with(dictionary("f\n{\n}\n"), "f/b", "2"), "f\n{\n    b 2;\n}\n");
}

TEST(OpenFoam, MissingDictionariesAreCreated) {
    EXPECT_EQ(with(dictionary("a 1;\n// end\n"), "OptimisationSwitches/fileHandler", "collated"),
              "a 1;\n\nOptimisationSwitches\n{\n    fileHandler collated;\n}\n// end\n");
}

TEST(OpenFoam, RemovalTakesTheSemicolon) {
    EXPECT_EQ(without(dictionary("a 1;\nb (\n 2\n);\nc 3;\n"), "b"), "a 1;\nc 3;\n");
}

TEST(OpenFoam, WhatWouldChangeTheStructureIsRefused) {
    EXPECT_EQ(with(dictionary("a 1;\n"), "a", "2; b 3"), refused);
    EXPECT_EQ(with(dictionary("a 1;\n"), "a/b", "2"), refused);
    EXPECT_EQ(with(dictionary("f { a 1; }\n"), "f", "2"), refused);
}

TEST(OpenFoam, FaultsAreFoundOnTheirLines) {
    EXPECT_EQ(fault_line(dictionary("a 1;\nb 2\nc 3;\n")), 2U);
    EXPECT_EQ(fault_line(dictionary("a 1;\nf {\n b 2;\n")), 2U);
    EXPECT_EQ(fault_line(dictionary("a 1;\n}\n")), 2U);
    EXPECT_EQ(fault_line(dictionary("a 1;\nb (1 2;\n")), 2U);
}

} // namespace
} // namespace iosage::jobfiles
