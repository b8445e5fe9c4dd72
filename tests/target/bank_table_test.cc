// Coverage, the packed table, resolution and special registers.
#include "visa/target/bank_table.h"

#include <bit>
#include <map>

#include "tests/support/fixtures.h"
#include "tools/report/bank_report.h"
#include "visa/support/strings.h"
#include "visa/target/builtin.h"

namespace spillway::visa {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using testing::ErrorOf;
using ::testing::HasSubstr;
using testing::Must;
using Result = BankLookup::Result;

struct LlvmTable {
  std::shared_ptr<const Target> target;
  std::map<int, std::string> bank_of_class;  // "-" where LLVM's table has no entry
};

// Columns: id, name, covering banks, LLVM's table entry.
LlvmTable LoadLlvmTable() {
  TargetDescription description = Must(BuiltinDescription("GFX10"));
  description.classes.clear();
  description.resolution.clear();
  for (BankDescription& bank : description.banks) bank.roots = bank.covers = {};
  LlvmTable table;
  const std::string text = testing::Slurp(testing::SharedPath("banks/amdgpu-classes.tsv"));
  for (const std::string_view line : Split(text, "\n")) {
    if (line.starts_with("class_id")) continue;
    const std::vector<std::string_view> cells = Split(line, "\t");
    const int id = std::stoi(std::string(cells[0]));
    description.classes.resize(id);
    description.classes.push_back({.name = std::string(cells[1]), .bits = {32, 32}});
    for (const std::string_view bank : Split(cells[2], ",")) {
      description.banks[IndexOfName(description.banks, bank)].covers.emplace_back(cells[1]);
    }
    table.bank_of_class[id] = cells[3];
  }
  table.target = Must(Target::Create(description));
  return table;
}

std::string BankName(const Target& target, BankLookup lookup) {
  return lookup.bank.valid() ? target.description().banks[lookup.bank.index()].name : "-";
}

TEST(LlvmClasses, EveryNamedClassGetsLlvmsBank) {
  REQUIRE_SHARED();
  const LlvmTable llvm = LoadLlvmTable();
  ASSERT_EQ(llvm.bank_of_class.size(), 605);
  for (const auto& [id, bank] : llvm.bank_of_class) {
    const BankLookup lookup = llvm.target->banks().Lookup(ClassId(id));
    EXPECT_EQ(BankName(*llvm.target, lookup), bank) << id;
    EXPECT_EQ(lookup.result, bank == "-" ? Result::kAmbiguous : Result::kFound) << id;
  }
  for (const int id : {0, 19, 25, 45, 46, 48, 114, 475, 476, 479}) {
    EXPECT_EQ(llvm.target->banks().Lookup(ClassId(id)).result, Result::kUncovered) << id;
  }
  EXPECT_EQ(llvm.target->banks().Lookup(ClassId(615)).result, Result::kOutOfRange);
  EXPECT_EQ(llvm.target->banks().Lookup(ClassId()).result, Result::kOutOfRange);
}

TEST(LlvmClasses, PackIntoLlvmsWords) {
  REQUIRE_SHARED();
  const LlvmTable llvm = LoadLlvmTable();
  const BankTable& table = llvm.target->banks();
  ASSERT_EQ(table.packed().size(), 77);
  EXPECT_EQ(table.packed()[0], 0xFFFFFFFF);
  EXPECT_EQ(table.packed()[1], 0x30F3F22F);
  EXPECT_EQ(table.packed()[76], 0x01111111);
  std::vector<int> covered(4);
  for (int bank = 0; bank < 4; ++bank) {
    EXPECT_EQ(table.coverage(ClassBankId(bank)).size(), 20);
    for (const uint32_t word : table.coverage(ClassBankId(bank))) covered[bank] += std::popcount(word);
  }
  EXPECT_THAT(covered, ElementsAre(76, 222, 41, 350));
}

TargetDescription Toy() {
  TargetDescription toy{.name = "toy", .modes = {{"narrow", 1}, {"wide", 1}}};
  toy.files = {{.name = "x", .prefix = "x", .register_bits = 32, .registers = {8, 8}}};
  toy.classes = {
      {.name = "Root", .bits = {64, 128}, .sub_classes = {"Child"}},
      {.name = "Child", .bits = {64, 64}, .sub_classes = {"Grandchild", "Root"}},
      {.name = "Grandchild", .bits = {64, 64}, .sub_registers = {{"low", "Half"}}},
      {.name = "Half", .bits = {96, 32}, .sub_classes = {"EvenHalf"}, .sub_registers = {{"low", "Quarter"}}},
      {.name = "EvenHalf", .bits = {32, 32}},
      {.name = "Quarter", .bits = {16, 16}},
  };
  toy.banks = {{.name = "A", .file = "x", .roots = {"Root"}}};
  return toy;
}

TEST(Coverage, FollowsSubClassesToAnyDepthAndSubRegistersOneStep) {
  const BankTable table = Must(BankTable::Build(Toy()));
  EXPECT_THAT(table.coverage(ClassBankId(0))[0], 0b001111);
  EXPECT_EQ(table.MaxBits(ClassBankId(0), 0), 96);
  EXPECT_EQ(table.MaxBits(ClassBankId(0), 1), 128);
}

TEST(Coverage, EntriesLeaveRoomForNone) {
  for (const auto& [banks, bits] : std::map<int, int>{{1, 1}, {2, 2}, {3, 2}, {4, 4}, {15, 4}, {16, 8}}) {
    TargetDescription toy = Toy();
    toy.banks.resize(banks);
    toy.banks.back().covers = {"Quarter"};
    const BankTable table = Must(BankTable::Build(toy));
    EXPECT_EQ(table.entry_bits(), bits);
    EXPECT_EQ(table.Lookup(ClassId(5)).bank, ClassBankId(banks - 1));
    EXPECT_EQ(table.Lookup(ClassId(4)).result, Result::kUncovered);
  }
}

TEST(Gfx10, ResolvesSharedClassesByValueType) {
  const auto target = Must(BuiltinTarget("gfx10"));
  const auto resolve = [&](std::string_view name, int bits) {
    return BankName(*target, target->banks().Resolve(ClassId(IndexOfName(target->description().classes, name)), bits));
  };
  EXPECT_EQ(resolve("SReg_1", 32), "VCC");
  EXPECT_EQ(resolve("SReg_32", 1), "VCC");
  EXPECT_EQ(resolve("SReg_32", 32), "SGPR");
  EXPECT_EQ(resolve("SReg_32", 0), "SGPR");
  EXPECT_EQ(resolve("AReg_64", 64), "AGPR");
  EXPECT_EQ(resolve("AV_32", 32), "VGPR");
  EXPECT_EQ(resolve("VS_32", 1), "VGPR");
  EXPECT_EQ(target->banks().MaxBits(ClassBankId(2), 0), 32);  // VCC follows the wave size
  EXPECT_EQ(target->banks().MaxBits(ClassBankId(2), 1), 64);
}

TEST(Gfx10, TransfersHaveMethodsAndCosts) {
  const auto target = Must(BuiltinTarget("GFX10"));
  EXPECT_EQ(target->TransferBetween("AGPR", "AGPR").cost, 4);
  EXPECT_EQ(target->TransferBetween("VGPR", "SGPR").method, TransferMethod::kReadFirstLane);
  EXPECT_EQ(target->TransferBetween("AGPR", "SGPR").method, TransferMethod::kImpossible);
}

TEST(Gfx10, KnowsHalvesAndSpecialRegisters) {
  const auto target = Must(BuiltinTarget("GFX10"));
  const auto find = [&](std::string_view name) { return target->FindRegister(name).value(); };
  EXPECT_EQ(find("v5").encoding, 261);
  EXPECT_EQ(find("v5.h").encoding, 261);
  EXPECT_EQ(find("v5.h").bits, 16);
  EXPECT_FALSE(find("v5.h").artificial);
  EXPECT_FALSE(find("s5.l").artificial);
  EXPECT_TRUE(find("s5.h").artificial);
  EXPECT_TRUE(find("src_lds_direct").artificial);
  EXPECT_TRUE(find("null").constant);
  EXPECT_TRUE(find("src_shared_base").constant);
  EXPECT_FALSE(find("src_pops_exiting_wave_id").constant);
  for (const char* name : {"s106", "v256", "v", "q1", ""}) EXPECT_FALSE(target->FindRegister(name)) << name;
}

TEST(Gfx10, EncodingsDependOnTheGeneration) {
  const auto target = Must(BuiltinTarget("GFX10"));
  const auto encoding = [&](std::string_view name, std::string_view generation) {
    return target->FindRegister(name, generation).value_or(RegisterInfo{.encoding = -1}).encoding;
  };
  EXPECT_EQ(encoding("m0", ""), 124);
  EXPECT_EQ(encoding("m0", "GFX11"), 125);
  EXPECT_EQ(encoding("null", "GFX11"), 124);
  EXPECT_EQ(encoding("ttmp3", "VI"), 115);
  EXPECT_EQ(encoding("ttmp3", "GFX9"), 111);
  EXPECT_EQ(encoding("flat_scratch_lo", "CI"), 104);
  EXPECT_EQ(encoding("flat_scratch_lo", "GFX10"), -1);
}

TEST(Intel, SpillRoutesComeFromTheBanks) {
  TargetDescription description = Must(BuiltinDescription("DG2"));
  const auto stock = Must(Target::Create(description));
  EXPECT_EQ(stock->StorageOf(File::kGrf).route, Storage::Route::kMemory);
  EXPECT_EQ(stock->StorageOf(File::kFlag).spill_file, File::kGrf);
  EXPECT_EQ(stock->FileBytes(File::kGrf, 256), 256 * 32);

  description.banks[1].spills_to = "ADDRESS";
  description.transfers.push_back({"FLAG", "ADDRESS", TransferMethod::kMove, 2});
  description.transfers.push_back({"ADDRESS", "FLAG", TransferMethod::kMove, 3});
  const auto edited = Must(Target::Create(description));
  EXPECT_EQ(edited->StorageOf(File::kFlag).spill_file, File::kAddress);
  EXPECT_EQ(edited->FactsOf(edited->StorageOf(File::kFlag).bank).load_cost, 3);
}

TEST(BankReport, ShowsTheTablesAndOneClass) {
  const auto target = Must(BuiltinTarget("GFX10"));
  const std::string report = tools::ReportBanks(*target);
  EXPECT_THAT(report, ContainsRegex("2 +VCC +sgpr +32/64 +3 +VGPR"));
  EXPECT_THAT(report, ContainsRegex("VS_32 +32 +SGPR, VGPR +ambiguous"));
  EXPECT_THAT(report, ContainsRegex("VGPR +SGPR +read_first_lane +3"));
  EXPECT_THAT(Must(tools::ReportClass(*target, "SReg_32")), ContainsRegex("Resolves to +SGPR; VCC for a 1-bit value"));
  EXPECT_THAT(Must(tools::ReportClass(*target, "0")), HasSubstr("AReg_16, id 0"));
  EXPECT_THAT(ErrorOf(tools::ReportClass(*target, "900")), HasSubstr("out of range"));
  EXPECT_THAT(ErrorOf(tools::ReportClass(*target, "Nope")), HasSubstr("no class 'Nope'"));
}

}  // namespace
}  // namespace spillway::visa
