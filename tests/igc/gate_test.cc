// A gate never passes what it did not read, and a baseline holds each kernel and device to its past.
#include <cstring>

#include "absl/strings/str_replace.h"
#include "tests/support/reports.h"
#include "tools/igc/elf_file.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view kGatedListing = "OCL_asm00000000000000aa_simd16_entry_0001.asm";

class GateTest : public testing::ReportsTest {
 protected:
  // The folder `d` gets only this listing.
  void WriteListing(const std::vector<std::pair<std::string, std::string>>& changes,
                    std::string_view name = kGatedListing) const {
    Output("rm -rf d && mkdir d");
    dir().Write(Concat("d/", name), absl::StrReplaceAll(File(kGatedListing), changes));
  }

  // An explicit-SIMD kernel that loads many vectors, and then stores them in reverse.
  void WriteEsimd() const {
    constexpr uint32_t kVectors = 160;
    enum Id : uint32_t {
      kVoid = 1,
      kFloat,
      kLong,
      kVector,
      kPointer,
      kSignature,
      kKernel,
      kArgument,
      kLabel,
      kIndices
    };
    std::vector<uint32_t> words = {0x07230203, 0x10000, 0, kIndices + 3 * kVectors, 0};
    const auto add = [&](uint32_t opcode, std::vector<uint32_t> operands, std::string_view text = "") {
      const size_t start = operands.size();
      if (!text.empty()) operands.resize(start + text.size() / 4 + 1);
      if (!text.empty()) std::memcpy(&operands[start], text.data(), text.size());
      words.push_back(static_cast<uint32_t>(operands.size() + 1) << 16 | opcode);
      words.insert(words.end(), operands.begin(), operands.end());
    };
    for (const uint32_t capability : {4, 6, 11, 7, 5617}) add(/*Capability*/ 17, {capability});
    add(/*Extension*/ 10, {}, "SPV_INTEL_vector_compute");
    add(/*MemoryModel*/ 14, {2, 2});
    add(/*EntryPoint*/ 15, {6, kKernel}, "reverse");
    add(/*ExecutionMode*/ 16, {kKernel, /*SubgroupSize*/ 35, 1});
    add(/*Decorate*/ 71, {kKernel, /*VectorComputeFunction*/ 5626});
    add(/*TypeVoid*/ 19, {kVoid});
    add(/*TypeFloat*/ 22, {kFloat, 32});
    add(/*TypeInt*/ 21, {kLong, 64, 0});
    add(/*TypeVector*/ 23, {kVector, kFloat, 16});
    add(/*TypePointer*/ 32, {kPointer, 5, kVector});
    add(/*TypeFunction*/ 33, {kSignature, kVoid, kPointer});
    for (uint32_t i = 0; i < kVectors; ++i) add(/*Constant*/ 43, {kLong, kIndices + i, i, 0});
    add(/*Function*/ 54, {kVoid, kKernel, 0, kSignature});
    add(/*FunctionParameter*/ 55, {kPointer, kArgument});
    add(/*Label*/ 248, {kLabel});
    const uint32_t addresses = kIndices + kVectors;
    const uint32_t values = addresses + kVectors;
    for (uint32_t i = 0; i < kVectors; ++i) {
      add(/*InBoundsPtrAccessChain*/ 70, {kPointer, addresses + i, kArgument, kIndices + i});
      add(/*Load*/ 61, {kVector, values + i, addresses + i, /*volatile, aligned*/ 3, 64});
    }
    for (uint32_t i = 0; i < kVectors; ++i) add(/*Store*/ 62, {addresses + i, values + kVectors - 1 - i, 3, 64});
    add(/*Return*/ 253, {});
    add(/*FunctionEnd*/ 56, {});
    dir().Write("esimd.spv", {reinterpret_cast<const char*>(words.data()), 4 * words.size()});
  }
};

TEST_F(GateTest, JudgesEachDeviceOfAFolder) {
  REQUIRE_TODAYS_DRIVER();
  for (const char* devices : {"bmg,ptl", "ptl,bmg"}) {
    Dump("brace.cl", devices, "-g");
    EXPECT_THAT(Output("spillsim explain d --max-igc-spill 0", 1), HasSubstr("3,520 bytes of spills")) << devices;
  }
}

TEST_F(GateTest, JudgesTheModeThatWasAskedForOrRefuses) {
  REQUIRE_TODAYS_DRIVER();
  EXPECT_THAT(Output("spillsim explain brace.cl --platform ptl --grf 128 --max-igc-spill 0", 1), HasSubstr("128 GRFs"));
  EXPECT_THAT(Output("spillsim explain tiny.cl --platform bmg --grf 128 --cl-options=-cl-intel-256-GRF-per-thread", 2),
              HasSubstr("256 GRFs in place of 128"));
  EXPECT_THAT(Output("spillsim explain brace.cl --platform bmg --simd 32", 2), HasSubstr("SIMD16 in place of SIMD32"));
  for (const auto& [platform, grfs] : {std::pair("ptl", 96), std::pair("ptl", 192), std::pair("cri", 512)})
    EXPECT_EQ(Explained(Concat("tiny.cl --platform ", platform, " --grf ", grfs)).at(0)["igc"]["mode_grfs"], grfs);
  EXPECT_THAT(Output("spillsim explain tiny.cl --platform bmg --grf 192", 2), HasSubstr("no mode with 192"));
}

TEST_F(GateTest, TakesTheScratchOfExplicitSimdForSpills) {
  REQUIRE_TODAYS_DRIVER();
  WriteEsimd();
  const std::string log = Dump("esimd.spv", "bmg", "-vc-codegen", "-spirv_input");
  for (const char* input : {"d", "out/*.bin"}) {
    const nlohmann::json facts = JsonLines(Concat("spillsim explain ", input, " --max-igc-spill 0"), 1).at(0);
    EXPECT_THAT(log, HasSubstr(Concat("Spill memory used = ", facts["igc_spill_bytes"].dump(), " bytes"))) << input;
    EXPECT_EQ(facts["igc"]["simd_channels"], 1) << input;
  }
  EXPECT_EQ(Explained("esimd.spv --platform bmg --cl-options=-vc-codegen --grf 256").at(0)["igc"]["mode_grfs"], 256);
}

TEST_F(GateTest, FailsOnADamagedListingThatMayBeTheChosenKernel) {
  WriteListing({{"_ZTSN4demo5ScaleIfLi4EEE", "gemm"}});
  const std::string whole = absl::StrReplaceAll(File(kGatedListing), {{"_ZTSN4demo5ScaleIfLi4EEE", "gemm_big"}});
  dir().Write("d/OCL_asm00000000000000bb_simd16_entry_0001.asm", whole.substr(0, whole.find("step:")));
  EXPECT_THAT(Output("spillsim explain d --kernel gemm --max-igc-spill 192", 2), HasSubstr("truncated"));
}

TEST_F(GateTest, FailsOnEachWayOfGettingWorseThanTheBaseline) {
  WriteListing({});
  Output("spillsim explain d --save-baseline base && spillsim explain d --baseline base");
  const auto verdict = [&](int exit) { return Output("spillsim explain d --baseline base", exit); };
  WriteListing({{"spill size 192", "spill size 128"}});
  verdict(0);
  WriteListing({{"spill size 192", "spill size 256"}});
  EXPECT_THAT(verdict(1),
              HasSubstr("demo::Scale<float, 4> on XE2: worse than the baseline: 256 bytes of spills in place of 192"));
  WriteListing({{"numGRF=256", "numGRF=512"}});
  EXPECT_THAT(verdict(1), HasSubstr("512 GRFs in place of 256"));
  WriteListing({}, "OCL_asm00000000000000cc_simd8_entry_0001.asm");
  EXPECT_THAT(verdict(1), HasSubstr("SIMD8 in place of SIMD16"));
  WriteListing({}, "OCL_asm00000000000000cc_1_simd16_entry_0001.asm");
  EXPECT_THAT(verdict(1), HasSubstr("a new retry"));
  WriteListing({{"IfLi4E", "IfLi8E"}});
  EXPECT_THAT(verdict(1), AllOf(HasSubstr("4> on XE2: the baseline has this kernel, and it is missing"),
                                HasSubstr("8> on XE2: not in the baseline")));
  WriteListing({{"platform XE2", "platform XE3"}});
  EXPECT_THAT(verdict(1), HasSubstr("on XE2: the baseline has this kernel, and it is missing"));
}

TEST_F(GateTest, RefusesADamagedBaselineAndSavesNoPartialOne) {
  WriteListing({});
  EXPECT_THAT(
      Output(
          "spillsim explain d --save-baseline base >log && head -c 60 base >cut && spillsim explain d --baseline cut",
          2),
      HasSubstr("not what --save-baseline writes"));
  EXPECT_THAT(Output(": >empty && spillsim explain d --baseline empty", 2), HasSubstr("has no kernel"));
  Output(Concat("head -c 1500 ", kGatedListing,
                " >d/OCL_asm00000000000000bb_simd16_entry_0001.asm; spillsim explain d --save-baseline new"),
         2);
  EXPECT_FALSE(Exists("new"));
}

TEST_F(GateTest, ABaselineSeesXe3TakeRegistersInPlaceOfSpilling) {
  REQUIRE_TODAYS_DRIVER();
  Dump("spill.cl", "bmg,ptl", "-DN=8");
  Output("spillsim explain out/*.ar --save-baseline base");
  Dump("spill.cl", "bmg,ptl", "-DN=48");
  EXPECT_THAT(Output("spillsim explain out/*.ar --max-igc-spill 0 --baseline base", 1),
              AllOf(::testing::ContainsRegex("on 64.ptl: worse than the baseline: [0-9]+ GRFs in place of"),
                    Not(HasSubstr("--max-igc-spill"))));
}

TEST_F(GateTest, HoldsAFolderToItsOwnMetadata) {
  REQUIRE_TODAYS_DRIVER();
  Output("cat brace.cl tiny.cl >two.cl");
  Dump("two.cl", "bmg");
  const auto after = [&](std::string_view damage, int exit) {
    return Output(Concat("rm -rf w && cp -r d w && ", damage, " && spillsim explain w --max-igc-spill 9999"), exit);
  };
  after("true", 0);
  EXPECT_THAT(after("rm w/*entry_0001*", 2), HasSubstr("the kernel brace, whose listing was not read"));
  EXPECT_THAT(after("sed -i '/.spill size/d' w/*.asm", 2), HasSubstr("disagree"));
  EXPECT_THAT(after("rm w/*.progbin && sed -i 's/spill_size: .*/spill_size: 64/' w/*.zeinfo", 2),
              HasSubstr("disagree"));
  EXPECT_THAT(after("rm w/*.progbin && truncate -s 100 w/*.zeinfo", 2), HasSubstr("metadata"));
  EXPECT_THAT(after("ln -s ../d w/more", 2), HasSubstr("a link to a folder"));
  for (const char* input : {"d", "out/*.bin"}) {
    EXPECT_THAT(Output(Concat("spillsim explain ", input, " --grf 256 --max-igc-spill 9999"), 2),
                HasSubstr("not with 256"));
    EXPECT_THAT(Output(Concat("spillsim explain ", input, " --platform ptl --max-igc-spill 9999"), 2),
                HasSubstr("not for XE3"));
  }
}

TEST_F(GateTest, DoesNotTakeUnknownPrivateMemoryForNone) {
  REQUIRE_TODAYS_DRIVER();
  Dump("both.cl", "mtl");
  Output("truncate -s 300 d/*.zeinfo && spillsim explain d --max-igc-private 0", 1);
  EXPECT_THAT(Output("rm d/*.zeinfo d/*.progbin && spillsim explain d --max-igc-private 0", 2),
              HasSubstr("give the .zeinfo"));
}

TEST_F(GateTest, NeedsTheListingOfAKernelWithAStack) {
  REQUIRE_TODAYS_DRIVER();
  Dump("treewalk.cl", "bmg", "-cl-std=CL2.0");
  EXPECT_THAT(Output("spillsim explain d --kernel odd --max-igc-spill 0", 2), HasSubstr("give the gate that kernel"));
  EXPECT_THAT(Output("spillsim explain out/*.bin --save-baseline base", 2), HasSubstr("give its listing"));
}

TEST_F(GateTest, TellsProgramsWithOneKernelNameApart) {
  const auto write = [&](std::string_view worse, std::string_view better) {
    WriteListing({{"spill size 192", "spill size 256"}}, Concat("OCL_asm", worse, "_simd16_entry_0001.asm"));
    dir().Write(Concat("d/OCL_asm", better, "_simd16_entry_0001.asm"), File(kGatedListing));
  };
  write("0a", "0b");
  Output("spillsim explain d --save-baseline base");
  write("0a", "0c");
  Output("spillsim explain d --baseline base");
  write("0b", "0a");
  EXPECT_THAT(Output("spillsim explain d --baseline base", 1), HasSubstr("256 bytes of spills in place of 192"));
  write("0c", "0d");
  EXPECT_THAT(Output("spillsim explain d --baseline base", 2), HasSubstr("cannot be told apart"));
  WriteListing({{"platform XE2", "platform XE3"}});
  EXPECT_THAT(Output("spillsim explain d --kernel Scale --baseline base", 1), HasSubstr("it is missing"));
  EXPECT_THAT(Output("spillsim explain d --baseline ''", 2), HasSubstr("need a file"));
}

TEST_F(GateTest, NoOutputReplacesWhatTheCommandReads) {
  WriteListing({});
  const std::string stem = Concat("d/", kGatedListing.substr(0, kGatedListing.size() - 4));
  Output(Concat("cp scoped_decl.visaasm ", stem, ".isaasm && echo 'kernels: []' >d/OCL_asm00000000000000aa.zeinfo"));
  EXPECT_THAT(Output(Concat("spillsim alloc ", stem, ".isaasm -o ", stem, ".asm"), 2), HasSubstr("would overwrite"));
  EXPECT_THAT(Output("spillsim explain d --json d/*.zeinfo", 2), HasSubstr("would overwrite"));
  EXPECT_THAT(Output("spillsim explain d --save-baseline d/*.zeinfo", 2), HasSubstr("would overwrite"));
}

TEST_F(GateTest, MetadataOfMillionsOfItemsIsRefused) {
  std::string text = "kernels: []\nx: [";
  for (int i = 0; i < 1'000'000; ++i) text += "1,";
  dir().Write("z.bin",
              testing::Must(WriteElf({.sections = {{.name = ".ze_info", .bytes = text + "1]\n", .type = 1}}})));
  EXPECT_THAT(Output("spillsim explain z.bin --platform dg2", 2), HasSubstr("more than 800000 items"));
}

}  // namespace
}  // namespace spillway::tools
