// IGC's listings, in the dialects of 2022 and of today.
#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/str_replace.h"
#include "tests/support/reports.h"
#include "tools/cli/dump_name.h"
#include "tools/igc/metadata.h"
#include "tools/igc/source_names.h"
#include "tools/igc/zebin.h"
#include "tools/report/explanation_json.h"
#include "tools/report/timeline.h"
#include "visa/support/source_text.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

using ::testing::ElementsAre;
using testing::ErrorOf;
using ::testing::HasSubstr;
using testing::Must;
using testing::Slurp;
using testing::SourcePath;

const char* const kToday = "tests/kernels/listings/OCL_asm00000000000000aa_simd16_entry_0001.asm";
const char* const kOlder = "tests/kernels/listings/OCL_asm00000000000000bb_simd8_entry_0001.asm";

nlohmann::json FactsOf(const std::filesystem::path& path) {
  const std::vector<Subject> subjects = testing::SubjectsAt(path);
  return ExplanationJson(Must(MakeReport(subjects[0], 0)));
}

std::vector<std::string> MessagesOf(const nlohmann::json& igc) {
  std::vector<std::string> messages;
  for (const nlohmann::json& each : igc["messages"]) {
    messages.push_back(Concat(each["kind"].get<std::string>(), " ", each["rows"].dump(), " ", each["values"].dump(),
                              " loop ", each["loop"].dump(), " line ", each["at"]["source_line"].dump()));
  }
  return messages;
}

TEST(Listing, GivesEachMessageItsValueItsLoopAndItsLine) {
  const nlohmann::json facts = FactsOf(SourcePath(kToday));
  const nlohmann::json& igc = facts["igc"];
  EXPECT_THAT(MessagesOf(igc), ElementsAre(R"(spill 2 ["Sum"] loop null line 3)", R"(spill 1 ["#42"] loop null line 3)",
                                           R"(fill 1 ["#42"] loop null line 6)", R"(fill 2 ["Sum"] loop 0 line 5)",
                                           R"(spill 2 ["Sum"] loop 0 line 5)"));
  EXPECT_EQ(igc["verdict"], "spills_in_loops");
  EXPECT_EQ(igc["loop_traffic_rows"], 16);
  EXPECT_EQ(igc["weighted_traffic_rows"], 20);
  EXPECT_EQ(igc["loops"][0]["last"]["source_line"], 4);
  EXPECT_EQ(igc["spilled_by_line"][0]["text"], "sum = sum * x + 1;");
  EXPECT_EQ(igc["spilled_flags"], nlohmann::json::array({"P1"}));
  EXPECT_EQ(igc["flag_loads"], 2);
  EXPECT_EQ(facts["igc_spill_bytes"], 192);
  EXPECT_EQ(facts["mode_grfs"], 256);
  EXPECT_EQ(facts["simd_channels"], 16);
  EXPECT_TRUE(facts["weighted_traffic_rows"].is_null());
}

TEST(Listing, ShowsTheRowsThatAreInUse) {
  const Subject subject = testing::SubjectsAt(SourcePath(kToday))[0];
  const IgcFacts facts = Must(MakeReport(subject, 0)).igc.value_or(IgcFacts());
  const Timeline timeline = Must(MakeIgcTimeline(subject, facts, nullptr));
  // The first write adds two rows, and their spill moves them to scratch.
  EXPECT_EQ(timeline.pressure[1], timeline.pressure[0] + 2);
  EXPECT_EQ(timeline.pressure[2], timeline.pressure[1]);
  EXPECT_THAT(std::vector(timeline.excess.begin(), timeline.excess.begin() + 5), ElementsAre(0, 0, 2, 2, 3));
}

TEST(Listing, TellsValuesThatShareASlotApart) {
  const nlohmann::json facts = FactsOf(SourcePath(kOlder));
  EXPECT_THAT(MessagesOf(facts["igc"]),
              ElementsAre(HasSubstr(R"(spill 2 ["V0041"])"), HasSubstr(R"(fill 2 ["V0041"])"),
                          HasSubstr(R"(spill 2 ["V0040"])"), HasSubstr(R"(fill 2 ["V0040"])")));
  EXPECT_EQ(facts["igc"]["verdict"], "spills");
  EXPECT_EQ(facts["igc_private_bytes"], 256);
}

TEST(Listing, ReadsSendgAndAPlatformThatWeCannotDescribe) {
  const visa::Listing listing = Must(visa::ReadListing(
      absl::StrReplaceAll(Slurp(SourcePath(kToday)), {{"XE2", "XE9"},
                                                      {"store.ugm.d32x16t.a32 (1|M0)  ss[a0.2][r4:1-0xFF80] r10:1",
                                                       "sendg.ugm (1|M0) null r4:1 r10:1 s0.7 0x9C04"}}),
      "k.asm"));
  EXPECT_FALSE(listing.described);
  EXPECT_EQ(listing.kernel.grf_bytes(), 64);
  EXPECT_EQ(SpillRowsOf(listing.kernel.instructions[visa::InstId(3)]), 1);
  EXPECT_EQ(listing.kernel.instructions[visa::InstId(3)].scratch_offset, 128);
}

TEST(Listing, NamesWhatIsWrongWithIt) {
  const std::string text = Slurp(SourcePath(kToday));
  const auto error = [&](const char* from, const char* to) {
    return ErrorOf(visa::ReadListing(absl::StrReplaceAll(text, {{from, to}}), "k.asm"));
  };
  EXPECT_THAT(error("size 192", "size 1,920"), HasSubstr("k.asm:8:1: expected a whole number"));
  EXPECT_THAT(error("Line 5", "Line\u00A05"), HasSubstr("no-break space"));
  EXPECT_THAT(error("numGRF=256", "numGRF=9999"), HasSubstr("at most 512"));
  EXPECT_THAT(error("r12.0<1>:f", "r256.0<1>:f"), HasSubstr("out of range"));
  EXPECT_THAT(error("(32|M0)", "(33|M0)"), HasSubstr("execution size"));
  EXPECT_THAT(error("Scratch[2x64]", "Scratch[2y]"), HasSubstr("expected a slot"));
  EXPECT_THAT(error("_0_001:", "_0_009:"), HasSubstr("no label '_0_001'"));
  EXPECT_THAT(ErrorOf(visa::ReadListing(text.substr(0, text.find("step:")), "k.asm")), HasSubstr("truncated"));
}

TEST(SourceNames, ComeFromTheDebugValuesOfTheModule) {
  const std::string text = Slurp(SourcePath("tests/fuzz/seeds/names/sum.ll"));
  const LlvmModule module(text);
  std::vector<std::string> names;
  for (const StatementSource& source : ReadStatementSources(text, module, 6)) names.push_back(source.name);
  EXPECT_THAT(names, ElementsAre("", "", "sum[3]", "sum[3]", "", ""));
  EXPECT_THAT(ReadPrivateArrays(module, "k"), ElementsAre("table (8 x float)"));
  EXPECT_TRUE(ReadPrivateArrays(module, "other").empty());
}

TEST(Zebin, PrefersExactSizesAndRefusesDamage) {
  const std::string yaml = Slurp(SourcePath("tests/fuzz/seeds/zebin/scratch.zeinfo"));
  EXPECT_EQ(Must(ReadMetadata(yaml, "z"))[0].spill_bytes, 320);
  const KernelMetadata rounded =
      Must(ReadMetadata(absl::StrReplaceAll(yaml, {{"_size: 320, private_size", "s"}}), "z"))[0];
  EXPECT_EQ(std::pair(rounded.spill_bytes, rounded.private_bytes), std::pair(512, 64));
  EXPECT_THAT(ErrorOf(ReadMetadata("kernels: [{name: k}]", "z")), HasSubstr("cannot read the metadata"));
  EXPECT_THAT(ErrorOf(ReadMetadata(std::string(100'000, '['), "z")), HasSubstr("cannot read the metadata"));
  const std::string bytes = Slurp(SourcePath("tests/fuzz/seeds/zebin/store.bin"));
  EXPECT_EQ(Must(ReadZebin(bytes, "z")).platform, "DG2");
  EXPECT_THAT(ErrorOf(ReadZebin(bytes.substr(0, bytes.size() / 2), "z")), HasSubstr("truncated"));
}

// What a listing says about itself, found without its reader.
std::pair<int, std::multiset<std::string>> StatedIn(const std::string& text) {
  std::pair<int, std::multiset<std::string>> stated;
  for (const std::string_view line : Split(text, "\n")) {
    if (line.starts_with("//.spill size ")) stated.first = std::stoi(std::string(Split(line, " ")[2]));
    if (Contains(line, "(spilled -> "))
      stated.second.insert(absl::StrReplaceAll(ToAbsl(Split(line, " ")[1]), {{"(", "#"}, {")", ""}}));
  }
  return stated;
}

TEST(RealDumpsCorpus, AreAllReadWithNoFlagsAndAgreeWithTheirOwnHeaders) {
  REQUIRE_SHARED();
  int read = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(testing::UnpackedCorpus("dumps", "dumps"))) {
    const DumpName name = DumpName::Parse(entry.path());
    if (!name.is_listing() && !name.is_visa()) continue;
    ++read;
    const nlohmann::json facts = FactsOf(entry.path());
    EXPECT_EQ(facts["platform_assumed"], false) << entry;
    EXPECT_GT(facts["input_instructions"], 0) << entry;
    if (!name.is_listing()) continue;
    std::multiset<std::string> names = facts["igc"]["spilled_flags"];
    for (const nlohmann::json& value : facts["igc"]["spilled"]) names.insert(value["name"].get<std::string>());
    EXPECT_EQ(std::pair(facts["igc_spill_bytes"].get<int>(), names), StatedIn(Slurp(entry.path()))) << entry;
    EXPECT_EQ(facts["mode_grfs"], facts["igc"]["mode_grfs"]) << entry;
    for (const nlohmann::json& message : facts["igc"]["messages"]) EXPECT_FALSE(message["values"].empty()) << entry;
  }
  EXPECT_EQ(read, 84);
}

}  // namespace
}  // namespace spillway::tools
