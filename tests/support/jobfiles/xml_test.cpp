#include "support/jobfiles/editing.h"

namespace iosage::jobfiles {
namespace {

const std::string aggregators = "*/engine/parameter[key=NumAggregators]/@value";

JobFile xml(std::string text) {
    return {"a.xml", std::move(text), Syntax::xml};
}

JobFile adios(const std::string& engine) {
    return xml("<?xml version=\"1.0\"?>\n<adios-config>\n  <io name=\"out\">\n" + engine +
               "  </io>\n</adios-config>\n");
}

TEST(XmlFile, ReadsAttributesTextAndEntities) {
    EXPECT_EQ(
        listing(xml("<!DOCTYPE a [<!ENTITY e \"f\">]><a b='&lt;&#65;'><!-- <x y=\"1\"/> --><c> t &amp; u </c></a>")),
        (Texts{"a/@b=<A", "a/c=t & u"}));
}

TEST(XmlFile, AChangeKeepsTheQuotesAndEscapesTheValue) {
    EXPECT_EQ(with(xml("<a b = 'x'>\r\n<c> t </c></a>"), "a/@b", "<'>"), "<a b = '&lt;&apos;&gt;'>\r\n<c> t </c></a>");
    EXPECT_EQ(with(xml("<a><c> t </c></a>"), "a/c", "&"), "<a><c> &amp; </c></a>");
}

TEST(XmlFile, AttributesAndElementsAreAddedAndRemoved) {
    EXPECT_EQ(with(xml("<a b=\"1\" />"), "a/@c", "2"), "<a b=\"1\" c=\"2\" />");
    EXPECT_EQ(with(xml("<a>\n\t<b>1</b>\n</a>"), "a/c/d", "2"), "<a>\n\t<b>1</b>\n\t<c><d>2</d></c>\n</a>");
    EXPECT_EQ(without(xml("<a b=\"1\"\n   c=\"2\"/>"), "a/@c"), "<a b=\"1\"/>");
}

TEST(AdiosXml, AKeyMayStartAtTheRootOrBelowIt) {
    const JobFile file = adios("<engine type=\"bp5\"><parameter key=\"numaggregators\" value=\"1\"/></engine>\n");
    for (const std::string start :
         {"adios-config/io/engine", "*/*/engine", "*/engine", "io[name=out]/engine[type=BP5]"}) {
        EXPECT_EQ(values_of(file, start + "/parameter[key=NumAggregators]/@value"), (Texts{"1"})) << start;
    }
}

TEST(AdiosXml, AParameterIsChangedInOneEngineAndAddedToAnother) {
    const std::string between = "    </engine>\n  </io>\n  <io name=\"b\">\n";
    const std::string parameter = "    <engine type=\"BP5\">\n      <parameter key=\"NumAggregators\" value=";
    EXPECT_EQ(with(adios(parameter + "\"1\"/>\n" + between + "    <engine type=\"BP5\"/>\n"), aggregators, "8"),
              adios(parameter + "\"8\"/>\n" + between + parameter + "\"8\"/>\n    </engine>\n").text);
}

TEST(AdiosXml, ANewParameterFollowsTheOthers) {
    const std::string start = "    <engine type=\"BP5\">\n      <parameter key=\"Threads\" value=\"2\"/>\n";
    EXPECT_EQ(with(adios(start + "    </engine>\n"), aggregators, "8"),
              adios(start + "      <parameter key=\"NumAggregators\" value=\"8\"/>\n    </engine>\n").text);
}

TEST(AdiosXml, RemovingAValueRemovesItsParameter) {
    EXPECT_EQ(without(adios("<engine type=\"BP5\">\n  <parameter key=\"NumAggregators\" value=\"1\"/>\n</engine>\n"),
                      aggregators),
              adios("<engine type=\"BP5\">\n</engine>\n").text);
}

TEST(AdiosXml, NoEngineIsAddedWithoutATypeOrBesideAnother) {
    EXPECT_EQ(with(adios(""), aggregators, "8"), refused);
    EXPECT_EQ(with(adios("<engine type=\"SST\"/>\n"), "*/engine[type=BP5]/parameter[key=A]/@value", "8"), refused);
}

TEST(XmlFile, WhatAdiosAcceptsIsEditedWhateverItsEncoding) {
    const std::string head =
        "\xEF\xBB\xBF\n<?xml version='1.0'?>\r\n<a b='\xE9 & ${N}'><!-- ---- \xFF </a> --><?p </a>?>";
    const JobFile file = xml(head + "<c>\t1&#32; </c><d><![CDATA[</d>]]></d></a>");
    EXPECT_EQ(listing(file), (Texts{"a/@b=\xE9 & ${N}", "a/c=1 "}));
    EXPECT_EQ(with(file, "a/c", "2"), head + "<c>\t2 </c><d><![CDATA[</d>]]></d></a>");
    EXPECT_EQ(with(file, "a/d/e", "2"), head + "<c>\t1&#32; </c><d><![CDATA[</d>]]><e>2</e></d></a>");
}

TEST(XmlFile, DeclaredEntitiesAreNeitherExpandedNorFetched) {
    EXPECT_EQ(listing(xml("<!DOCTYPE a [<!ENTITY e SYSTEM 'other.xml'><!ENTITY f '&e;&e;'>]><a b='&f;'>&e;</a>")),
              (Texts{"a=&e;", "a/@b=&f;"}));
}

TEST(XmlFile, ACutOffFileIsReadUpToItsFaultAndNotEdited) {
    const JobFile file = xml("<a b='1'><c d='2");
    EXPECT_EQ(listing(file), (Texts{"a/@b=1"}));
    EXPECT_EQ(with(file, "a/@b", "2"), refused);
}

TEST(XmlFile, FaultsAreFoundOnTheirLines) {
    EXPECT_EQ(fault_line(xml("<a>\n<b>\n</a>")), 3U);
    EXPECT_EQ(fault_line(xml("<a\nb=1/>")), 2U);
    EXPECT_EQ(fault_line(xml("<a b='1'\nb='2'/>")), 2U);
    EXPECT_EQ(fault_line(xml("")), 1U);
}

} // namespace
} // namespace iosage::jobfiles
