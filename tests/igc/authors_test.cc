// The report commands on what an author has: dump folders, vISA, sources and binaries.
#include <nlohmann/json.hpp>

#include "absl/strings/str_replace.h"
#include "tests/support/shell.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class AuthorsTest : public testing::ShellTest {
 protected:
  void SetUp() override {
    for (const char* folder : {"tests/kernels/authors", "tests/kernels/listings"})
      std::filesystem::copy(testing::SourcePath(folder), dir().path());
  }

  std::string Output(std::string_view line, int exit = 0) const {
    EXPECT_EQ(Shell(line), exit) << line << "\n" << File("stderr");
    return File(exit == 0 ? "stdout" : "stderr");
  }

  json Json(std::string_view line) const { return json::parse(Split(Output(Concat(line, " --json -")), "\n").at(0)); }
};

class CompiledTest : public AuthorsTest {
 protected:
  void SetUp() override {
    AuthorsTest::SetUp();
    if (Shell("command -v ocloc && command -v iga64") != 0) GTEST_SKIP() << "ocloc or iga64 is absent";
  }
};

constexpr const char* kHot = "OCL_asm00000000000000aa_simd16_entry_0001";

TEST_F(AuthorsTest, AFolderLeadsToTheLineToChange) {
  const std::string text = Output("mkdir -p d/sub && mv *aa_* d/sub && mv *bb_* d && spillsim explain d");
  EXPECT_THAT(
      text,
      ContainsRegex(
          "aa_simd16_entry_0001 +16 +256 +192 +0 +20 +16 +scale.cpp:5 +demo::Scale<float, 4> on XE2\n.*bb_simd8"));
  EXPECT_THAT(text, AllOf(HasSubstr("the loop at scale.cpp:4"), HasSubstr("sum = sum * x + 1;")));
  EXPECT_EQ(Json("spillsim explain d --kernel shares")["kernel"], "shares_a_slot");
  EXPECT_THAT(Output("spillsim explain d --kernel none", 2), HasSubstr("no kernel or function 'none'"));
  EXPECT_THAT(Output(Concat("spillsim explain d --html d/sub/", kHot, ".asm"), 2), HasSubstr("would overwrite"));
}

TEST_F(AuthorsTest, TheBinaryShowsWhichAttemptShipped) {
  const std::string retry = "OCL_asm00000000000000aa_1_simd16_entry_0001";
  dir().Write(retry + ".asm", absl::StrReplaceAll(File(Concat(kHot, ".asm")), {{"spill size 192", "spill size 64"}}));
  EXPECT_THAT(Output("spillsim explain *aa_*"),
              AllOf(HasSubstr("IGC spills 64 bytes"), HasSubstr("No binary in the dump")));
  dir().Write(Concat(kHot, ".dat"), "first");
  dir().Write(retry + ".dat", "second");
  dir().Write("OCL_asm00000000000000aa.progbin", "..first..");
  EXPECT_THAT(Output("spillsim explain *aa[._]*"), AllOf(HasSubstr("IGC spills 192 bytes"), Not(HasSubstr("Note"))));
  EXPECT_THAT(Output(Concat("spillsim explain ", retry, ".asm")), HasSubstr("This one did not ship"));
  EXPECT_THAT(Output("spillsim explain *.progbin", 2), HasSubstr(Concat("give ", kHot, ".asm")));
}

TEST_F(AuthorsTest, TheGateIsOnIgcsOwnFigures) {
  Output("spillsim explain OCL* --max-igc-spill 192 --max-igc-private 256 --max-igc-loop-traffic 16");
  EXPECT_THAT(Output("spillsim explain OCL* --max-igc-spill 191", 1), HasSubstr("192 bytes of spills"));
  EXPECT_THAT(Output("spillsim explain OCL* --max-igc-private 0", 1), HasSubstr("256 bytes of private memory"));
  EXPECT_THAT(Output("spillsim explain OCL* --max-igc-loop-traffic 0", 1), HasSubstr("16 rows"));
  EXPECT_THAT(Output("spillsim explain trailer.visaasm --max-igc-spill 0", 2), HasSubstr("needs IGC's result"));
}

TEST_F(AuthorsTest, StatsAndDiffTakeListings) {
  const json stats = Json("spillsim stats *aa_*.asm");
  EXPECT_EQ(stats["weighted_traffic_rows"], 20);
  EXPECT_GT(stats["estimated_cycles"], 0);
  EXPECT_THAT(
      Output("spillsim diff *aa_*.asm *bb_*.asm"),
      AllOf(ContainsRegex("IGC's spill size, bytes +192 +64 +-128"), HasSubstr("Private memory grew by 256 bytes")));
}

TEST_F(AuthorsTest, VisaNeedsNoFlags) {
  const json facts = Json("spillsim explain trailer.visaasm");
  EXPECT_EQ(facts["platform"], "XE2");
  EXPECT_EQ(facts["mode_grfs"], 256);
  EXPECT_EQ(Json("spillsim explain new_math.visaasm --platform xe3")["peak_pressure_grfs"], 4);
  EXPECT_EQ(Json("spillsim explain scoped_decl.visaasm --platform xe2")["kernel"], "scoped_decl");
}

TEST_F(AuthorsTest, VisaFindsItsScopesAndItsMachineBesideIt) {
  dir().Write(Concat(kHot, ".isaasm"), absl::StrReplaceAll(File("scoped_decl.visaasm"), {{"{\n", ""}, {"}\n", ""}}));
  EXPECT_THAT(Output("spillsim alloc *.isaasm", 2), AllOf(HasSubstr("declared twice"), HasSubstr(".inline.visaasm")));
  dir().Write(Concat(kHot, ".inline.visaasm"), File("scoped_decl.visaasm"));
  EXPECT_THAT(Output("spillsim alloc *.isaasm --verify -o -"), AllOf(HasSubstr("XE2"), HasSubstr("numGRF=256")));
  EXPECT_EQ(Json("spillsim explain *.isaasm")["igc_spill_bytes"], 192);
}

TEST_F(CompiledTest, ReportsASpillThatOnlyIgcHas) {
  EXPECT_THAT(Output("spillsim explain divide.cl --platform pvc -D N=20 --all"),
              AllOf(HasSubstr("IGC spills 1,024 bytes"), ContainsRegex("divide.cl:8 .* q.i. = in"),
                    HasSubstr("IGC's spilled values"), ContainsRegex("q.0. .V[0-9]+. +4.0 +divide.cl:11"),
                    Not(HasSubstr("Nothing goes"))));
}

TEST_F(CompiledTest, AdvisesNoMoreThanIgcSpills) {
  EXPECT_EQ(Json("spillsim explain accs.cl --platform pvc -D N=122")["igc"]["shed_grfs"], 2);
  EXPECT_THAT(Output("spillsim explain accs.cl --platform pvc -D N=120 --all"),
              AllOf(HasSubstr("IGC does not spill."), Not(HasSubstr("Shed"))));
}

TEST_F(CompiledTest, SaysWhatMovedToPrivateMemory) {
  const std::string text = Output("spillsim explain head.cl --platform pvc -D D=96 --json facts");
  EXPECT_THAT(text, AllOf(HasSubstr("had 5,504 bytes"), HasSubstr("moved 6,144 bytes"),
                          HasSubstr("query (96 x float, line 5)")));
  EXPECT_EQ(json::parse(File("facts"))["igc_private_bytes"], 6144);
}

TEST_F(CompiledTest, FindsPrivateMemoryThatTheListingDoesNotState) {
  EXPECT_THAT(Output("spillsim explain head.cl --platform dg2 -D D=32 --max-igc-private 0", 1),
              HasSubstr("2,048 bytes"));
  Output(
      "IGC_ShaderDumpEnable=1 IGC_DumpToCustomDir=$PWD/d ocloc compile -file head.cl -device dg2 -options -DD=32 "
      "--format zebin");
  const json dump = Json("spillsim explain d");
  const json binary = Json("spillsim explain head*.bin");
  EXPECT_EQ(dump["igc_private_bytes"], 2048);
  EXPECT_EQ(binary["igc_private_bytes"], 2048);
  EXPECT_EQ(binary["igc_spill_bytes"], dump["igc_spill_bytes"]);
  EXPECT_THAT(Output("rm d/*.progbin && spillsim explain d"), HasSubstr("may not state its private memory"));
}

TEST_F(CompiledTest, ALoopThatRecursesIsHot) {
  const std::string command =
      Concat("spillsim explain ", testing::SourcePath("tests/kernels/own/treewalk.cl").string());
  const json igc = Json(command + " --platform dg2 --max-igc-spill 4096")["igc"];
  EXPECT_EQ(igc["verdict"], "spills_in_loops");
  EXPECT_EQ(igc["has_stack"], true);
}

TEST_F(CompiledTest, ASweepCompilesEachModeAnew) {
  const json modes = Json("spillsim sweep head.cl --platform pvc -D D=96 --simd 16")["modes"];
  EXPECT_EQ(modes[0]["igc_private_bytes"], 6144);
  EXPECT_EQ(modes[1]["igc_private_bytes"], 0);
  EXPECT_EQ(modes[1]["igc"]["mode_grfs"], 256);
  const json sweep = Json("spillsim sweep cl3.cl --platform tgllp --cl-options=-cl-std=CL3.0");
  EXPECT_EQ(sweep["modes"].size() + sweep["widths"].size(), 3);
}

TEST_F(CompiledTest, TakesTheUsersOwnBuildOptions) {
  EXPECT_THAT(Output("spillsim explain accs.cl --platform dg2 -D N=60 --options=-cl-fast-relaxed-math", 2),
              HasSubstr("--cl-options"));
  EXPECT_THAT(Output("spillsim explain cl3.cl --platform dg2", 2), HasSubstr("--cl-options"));
  EXPECT_EQ(Json("spillsim explain cl3.cl --platform dg2 --cl-options -cl-std=CL3.0")["igc_spill_bytes"], 0);
  const json change = Json("spillsim diff accs.cl --platform dg2 --before-options '-D N=80' --after-options '-D N=8'");
  EXPECT_EQ(change["before"]["igc_spill_bytes"], 1600);
  EXPECT_EQ(change["after"]["igc_spill_bytes"], 0);
  dir().Write("two.cl", "kernel void k(global int* p) { *p = work_group_reduce_add(1); }\n");
  EXPECT_THAT(Output("spillsim explain two.cl --platform dg2"), HasSubstr("only builds with -cl-std=CL2.0"));
}

TEST_F(CompiledTest, ReportsTheBuildWithoutDebugInformation) {
  // This compiler makes a larger kernel of a build with -g.
  dir().Write("ocloc",
              "#!/bin/sh\ncase \"$7\" in *' -g'*) more=-DEXTRA; esac\n"
              "exec \"$REAL\" $1 $2 \"$3\" $4 $5 $6 \"$7 $more\"\n");
  dir().Write("k.cl", "#ifdef EXTRA\n#define N 82\n#else\n#define N 80\n#endif\n#include \"accs.cl\"\n");
  EXPECT_THAT(Output("chmod +x ocloc && REAL=$(command -v ocloc) PATH=$PWD:$PATH spillsim explain k.cl --platform dg2"),
              AllOf(HasSubstr("IGC spills 1,600 bytes"), HasSubstr("With it, the spill size would be 1728"),
                    ContainsRegex("accs.cl:18 .* sum.i. = sum.i. . x")));
}

TEST_F(CompiledTest, KeepsTheScopesOfInlineAssembly) {
  const json facts = Json("spillsim explain inline_asm.cl --platform pvc");
  EXPECT_GT(facts["input_instructions"], 0);
  EXPECT_TRUE(facts["notes"].empty());
}

TEST_F(CompiledTest, ChargesASubroutineToTheLoopThatCallsIt) {
  const json facts = Json("spillsim explain call_in_loop.cl --platform dg2 --simd 16");
  for (const json& result : {facts, facts["igc"]}) {
    EXPECT_GT(result["loops"][0]["weighted_traffic_rows"], 0.9 * result["weighted_traffic_rows"].get<double>());
    EXPECT_EQ(result["loops"][0]["last"]["source_line"], 13);
  }
}

TEST_F(CompiledTest, ReadsSpirvAndZebin) {
  Output("ocloc compile -file accs.cl -device dg2 -options '-D N=80' --format zebin");
  EXPECT_EQ(Json("spillsim explain accs*.spv --platform dg2")["igc_spill_bytes"], 1600);
  const json binary = Json("spillsim explain accs*.bin");
  EXPECT_EQ(binary["igc_spill_bytes"], 1600);
  EXPECT_EQ(binary["igc"]["verdict"], "spills_in_loops");
  EXPECT_THAT(Output("spillsim explain accs*.bin"), HasSubstr("IGC spills about 1,600 bytes"));
  EXPECT_THAT(Output("s=$(command -v spillsim) && PATH= $s explain accs*.bin"), HasSubstr("Only the metadata is read"));
}

// ocloc warns with the GRFs that it spilled, unless they are very few.
TEST_F(CompiledTest, AgreesWithOclocWhereSpillsBegin) {
  struct Edge {
    const char* platform;
    int grf_bytes;
    int fits;
    int spills;
  };
  for (const Edge& edge : {Edge{"tgllp", 32, 52, 62}, Edge{"dg2", 32, 52, 62}, Edge{"pvc", 64, 120, 128}}) {
    for (const int size : {edge.fits, edge.spills}) {
      const std::string warning =
          Output(Concat("ocloc compile -file accs.cl -device ", edge.platform, " -options -DN=", size));
      const int bytes =
          Json(Concat("spillsim explain accs.cl --platform ", edge.platform, " -D N=", size))["igc_spill_bytes"];
      EXPECT_EQ(bytes != 0, size == edge.spills) << edge.platform << size;
      EXPECT_EQ(Contains(warning, Concat("spilled around ", bytes / edge.grf_bytes, "\n")), bytes != 0)
          << warning << bytes;
    }
  }
}

}  // namespace
}  // namespace spillway::tools
