// Target files: the round trip, the format's first version, and what a wrong edit is told.
#include "visa/target/target_json.h"

#include "tests/support/fixtures.h"
#include "visa/support/strings.h"
#include "visa/target/builtin.h"

namespace spillway::visa {
namespace {

using testing::ErrorOf;
using ::testing::HasSubstr;
using testing::Must;

// Written when the format was new. Never regenerate it: it stands for the files that users have.
std::string VersionOne() { return testing::Slurp(testing::SourcePath("tests/target/dg2-version1.json")); }

std::string Edited(std::string_view from, std::string_view to) {
  std::string text = VersionOne();
  return text.replace(text.find(from), from.size(), to);
}

TEST(TargetJson, EveryBuiltinSurvivesTheRoundTrip) {
  for (const std::string_view name : BuiltinTargetNames()) {
    const std::string text = PrintTarget(Must(BuiltinDescription(name)));
    const TargetDescription again = Must(ReadTarget(text, "t.json"));
    EXPECT_EQ(PrintTarget(again), text);
    EXPECT_EQ(again.intel.has_value(), name != "GFX10");
  }
}

TEST(TargetJson, ReadsVersionOne) {
  const auto target = Must(Target::Create(Must(ReadTarget(VersionOne(), "t.json"))));
  EXPECT_EQ(target->grf_bytes(), 32);
  EXPECT_EQ(target->FileOf(File::kGrf).reads.bundles, 16);
  EXPECT_EQ(target->FactsOf(target->StorageOf(File::kGrf).bank).store_cost, 16);
  EXPECT_TRUE(target->Has(Message::kLsc));
  EXPECT_TRUE(target->intel().fused_eus);
  EXPECT_FALSE(target->intel().has_int64);
  EXPECT_TRUE(target->FindRegister("null").value().constant);
  // What later keys describe is off.
  EXPECT_THAT(target->intel().workarounds, ::testing::IsEmpty());
  EXPECT_FALSE(target->intel().has_sendg || target->intel().g4_has_driver_options);
  EXPECT_EQ(target->intel().operand_grfs, 2);
}

TEST(TargetJson, AnEditMakesANewMachine) {
  const auto load = [](const std::string& text) { return Must(Target::Create(Must(ReadTarget(text, "t.json")))); };
  EXPECT_EQ(load(Edited("[128, 256]", "[192, 256]"))->default_grf_count(), 192);
  EXPECT_EQ(load(Edited("\"registers\": [2, 2]", "\"registers\": [8, 8]"))->FileBytes(File::kFlag, 128), 32);
}

TEST(TargetJson, ReadsUtf16AndByteOrderMarks) {
  std::string wide = "\xFF\xFE";
  for (const char c : VersionOne()) wide += {c, '\0'};
  EXPECT_EQ(Must(ReadTarget(wide, "t.json")).name, "DG2");
  EXPECT_EQ(Must(ReadTarget("\xEF\xBB\xBF" + VersionOne(), "t.json")).name, "DG2");
}

TEST(TargetJson, AWrongEditIsNamed) {
  struct Edit {
    std::string_view from, to, error;
  };
  const std::vector<Edit> edits = {
      {R"("version": 1)", R"("version": 2)", "'version' is 2, but this Spillway reads version 1"},
      {R"("version": 1,)", "", "an object with a 'version'"},
      {R"("bundles")", R"("bundels")", "unknown key 'files[0].reads.bundels'"},
      {R"("threads": 8)", R"("threads": 8, "threads": 9)", "key 'threads' appears twice"},
      {R"("threads": 8)", R"("threads": 8.5)", "'modes[0].threads' must be a whole number"},
      {R"("threads": 8)", R"("threads": 99999999999)", "'modes[0].threads' must be a whole number"},
      {R"("threads": 8)", R"("threads": 1e999)", "not JSON"},
      {R"("fused_eus": true)", R"("fused_eus": 1)", "'intel.fused_eus' must be true or false"},
      {R"("lsc"])", R"("dma"])", "'intel.messages[1]' must be one of hword, oword, lsc"},
      {"[128, 256]", "128", "'files[0].registers' must be a list"},
      {"[128, 256]", "[128, 256", "not JSON: parse error at line"},
      {"[128, 256]", "[128]", "has 1 values, but the target has 2 modes"},
      {"[128, 256]", "[128, 999]", "a mode needs 32 to 512 GRFs"},
      {R"("banks": 2)", R"("banks": 0)", "read geometry of file grf"},
      {R"("default_mode": 0)", R"("default_mode": 2)", "'default_mode' names no mode"},
      {R"("name": "RowPair")", R"("name": "Row")", "class 'Row' appears twice"},
      {R"(["Descriptor"])", R"(["Desc"])", "class Address uses unknown class 'Desc'"},
      {R"("roots": ["Flag"])", R"("roots": ["Flog"])", "bank FLAG covers unknown class 'Flog'"},
      {R"("file": "flag")", R"("file": "flog")", "bank FLAG uses unknown file 'flog'"},
      {R"("spills_to": "GRF")", R"("spills_to": "ACC")", "'transfers' lacks a way there or back"},
      {R"("from": "ACC")", R"("from": "FLAG")", "the transfer from FLAG to GRF appears twice"},
      {R"("flag_class": "Flag")", R"("flag_class": "Row")", "two share GRF"},
      {R"("flag_class": "Flag")", R"("flag_class": "None")", "class 'None' does not resolve to one bank"},
  };
  for (const Edit& edit : edits) {
    const std::string error = ErrorOf(ReadTarget(Edited(edit.from, edit.to), "t.json"));
    EXPECT_THAT(error, ::testing::AllOf(::testing::StartsWith("t.json: "), HasSubstr(std::string(edit.error))));
  }
}

TEST(TargetJson, RefusesDeepAndCutFiles) {
  constexpr size_t kDepth = 200'000;
  EXPECT_THAT(ErrorOf(ReadTarget(std::string(kDepth, '[') + std::string(kDepth, ']'), "t.json")), HasSubstr("nest"));
  const std::string text = VersionOne();
  for (size_t size = 0; size + 2 < text.size(); size += 37)
    EXPECT_FALSE(ReadTarget(text.substr(0, size), "t.json").ok());
}

}  // namespace
}  // namespace spillway::visa
