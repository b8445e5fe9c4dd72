// `spillsim optimize` as a user runs it.
#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/support/driver.h"
#include "tests/support/shell.h"
#include "tools/igc/archive.h"
#include "tools/igc/zebin.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

using ::testing::HasSubstr;

class OptimizeTest : public testing::ShellTest {
 protected:
  void SetUp() override {
    if (!testing::HasTodaysDriver()) GTEST_SKIP() << "`tools/dev driver` gets the driver";
    std::filesystem::copy(testing::SourcePath("tests/kernels/optimize"), dir().path());
  }

  // With today's driver, or the mocks in its place.
  int Run(std::string_view line) const {
    return Shell(Concat("PATH=$PWD/mock:'", testing::TodaysDriver().string(), "':$PATH; ", line));
  }

  void Build(std::string_view output, std::string_view device, std::string_view options = "",
             std::string_view more = "") const {
    EXPECT_EQ(Run(Concat("rm -f built*; ocloc compile -file pair.cl -device ", device, " -options '", options, "' ",
                         more, " -output built -output_no_suffix && mv $(ls built built.bin 2>/dev/null) ", output)),
              0)
        << File("stdout");
  }

  // `script` runs before the real program does.
  void Mock(std::string_view program, std::string_view script) const {
    std::filesystem::create_directory(dir().path() / "mock");
    const std::string path = dir().Write(
        Concat("mock/", program),
        Concat("#!/bin/sh\n", script, "\nexec '", (testing::TodaysDriver() / program).string(), "' \"$@\"\n"));
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  }

  std::vector<nlohmann::json> Optimize(std::string_view arguments) const {
    EXPECT_EQ(Run(Concat("spillsim optimize ", arguments, " --json -")), 0) << arguments << "\n" << File("stderr");
    const std::string text = File("stdout");
    std::vector<nlohmann::json> reports;
    for (const std::string_view line : Split(text, "\n")) reports.push_back(nlohmann::json::parse(line));
    // Within a binary, the driver's order depends on what it built twice. Here `hot` comes before `cold`.
    std::ranges::sort(reports, [](const nlohmann::json& one, const nlohmann::json& other) {
      return one["binary"] != other["binary"] ? one["binary"] < other["binary"] : one["name"] > other["name"];
    });
    return reports;
  }

  std::string ReasonOf(std::string_view arguments) const { return Optimize(arguments).at(0)["reason"].dump(); }

  void ExpectError(std::string_view arguments, int exit, const std::string& message) const {
    EXPECT_EQ(Run(Concat("mkdir -p tmp; TMPDIR=$PWD/tmp spillsim optimize ", arguments)), exit) << arguments;
    EXPECT_THAT(File("stderr"), HasSubstr(message)) << arguments;
    EXPECT_EQ(File("stdout"), "");
    EXPECT_FALSE(Exists("out")) << arguments;
    EXPECT_TRUE(std::filesystem::is_empty(dir().path() / "tmp")) << arguments;
  }

  // Only `hot` differs, as the report says, and the runtime's decoder takes the result.
  void ExpectHotReplaced(const std::string& old_bytes, const std::string& new_bytes,
                         const nlohmann::json& report) const {
    ASSERT_EQ(report["reason"], nullptr);
    EXPECT_EQ(report["replaced"], true);
    EXPECT_EQ(report["rejected"].dump(), "[]");
    EXPECT_GT(report["checked"]["instructions_run"], 0);
    const Zebin before = testing::Must(ReadZebin(old_bytes, "before"));
    const Zebin after = testing::Must(ReadZebin(new_bytes, "after"));
    ASSERT_EQ(before.kernels.size(), after.kernels.size());
    for (size_t i = 0; i < before.kernels.size(); ++i) {
      const KernelMetadata& metadata = after.kernels[i].metadata;
      EXPECT_EQ(before.kernels[i].code != after.kernels[i].code, metadata.name == "hot");
      EXPECT_EQ(metadata.private_bytes, before.kernels[i].metadata.private_bytes);
      EXPECT_EQ(metadata.spill_bytes, metadata.name == "hot" ? report["spill_bytes_after"].get<int>() : 0);
    }
    dir().Write("validated", new_bytes);
    EXPECT_EQ(Run("ocloc validate -file validated"), 0) << File("stdout");
  }
};

TEST_F(OptimizeTest, ASourceBecomesAFasterBinaryThatIsThenLeft) {
  ASSERT_EQ(Run("IGC_ForceOCLSIMDWidth=16 spillsim optimize pair.cl --platform battlemage -D N=120 -o out --keep kept "
                "--json report"),
            0)
      << File("stderr");
  EXPECT_THAT(File("stdout"),
              ::testing::ContainsRegex(R"(hot: [0-9]+ -> [0-9]+ cycles \(0\...\), [0-9]+ -> [0-9]+ spill)"));
  EXPECT_THAT(File("stdout"), HasSubstr("cold: left as it was: it does not spill, and "));
  EXPECT_EQ(File("stderr"), "note: The driver ran without these variables: IGC_ForceOCLSIMDWidth.\n");
  EXPECT_THAT(File("report"), HasSubstr(R"({"name":"hot","replaced":true,"cycles_before":)"));
  for (const char* name : {"before.visaasm", "before.asm", "after.visaasm", "after.asm"})
    EXPECT_THAT(File(Concat("kept/hot.", name)), HasSubstr("mad")) << name;
  EXPECT_EQ(Optimize("out -o again").at(0)["replaced"], false);
  EXPECT_EQ(File("again"), File("out"));
}

TEST_F(OptimizeTest, AnArchiveKeepsItsOtherMembersAndItsAlignment) {
  Build("in", "bmg,mtl");
  const std::vector<nlohmann::json> reports = Optimize("in -o out");
  ASSERT_EQ(reports.size(), 4);
  const std::vector<ArchiveMember> before = testing::Must(ReadArchive(File("in"), "in"));
  const std::vector<ArchiveMember> after = testing::Must(ReadArchive(File("out"), "out"));
  ASSERT_EQ(before.size(), after.size());
  for (size_t i = 0, report = 0; i < before.size(); ++i) {
    EXPECT_EQ(before[i].name, after[i].name);
    if (!before[i].name.starts_with("64.")) {
      EXPECT_EQ(before[i].bytes, after[i].bytes);
      continue;
    }
    EXPECT_EQ(reports[report]["binary"], after[i].name);
    EXPECT_EQ(File("out").find(after[i].bytes) % 8, 0);
    ExpectHotReplaced(before[i].bytes, after[i].bytes, reports[report]);
    report += 2;
  }
}

TEST_F(OptimizeTest, AFolderIsCopiedWithItsBinariesReplaced) {
  ASSERT_EQ(Shell("mkdir -p in/sub in/empty && echo 1 >in/config.file && cp /bin/sh in && ln -s sub in/link"), 0);
  // The runtime builds with other internal options than ocloc does.
  Build("in/sub/a.cl_cache", "dg2", "", "-force_stos_opt");
  Build("in/b.l0_cache", "bmg", "-DN=4");
  ASSERT_EQ(Shell("chmod 640 in/sub/a.cl_cache && cp -a in saved"), 0);
  const std::vector<nlohmann::json> reports = Optimize("in -o out/ -j 1");
  ASSERT_EQ(reports.size(), 4);
  EXPECT_EQ(reports[0]["replaced"], false);
  EXPECT_EQ(reports[2]["binary"], "sub/a.cl_cache");
  ExpectHotReplaced(File("in/sub/a.cl_cache"), File("out/sub/a.cl_cache"), reports[2]);
  EXPECT_EQ(Shell("diff -r in saved && test -L out/link && stat -c %a out/sub/a* && diff -rq --no-dereference in out"),
            1);
  EXPECT_EQ(File("stdout"), "640\nFiles in/sub/a.cl_cache and out/sub/a.cl_cache differ\n");
  ASSERT_EQ(Shell("mv out done && head -c 999 in/b.l0_cache >in/c.l0_cache"), 0);
  ExpectError("in -o out", 2, "in/c.l0_cache: this ELF file");
  ExpectError("in -o done", 2, "exists already");
  ExpectError("in -o in/link/new", 2, "lies in the input");
  ExpectError("in -o out --json in/config.file", 2, "lies in the input");
  ExpectError("in/empty -o out", 2, "holds no zebin");
}

TEST_F(OptimizeTest, SpirvIsBuiltForEachPlatform) {
  Build("in", "bmg", "-DN=4");
  EXPECT_EQ(Optimize("built.spv --platform bmg,pvc -o out").size(), 4);
  EXPECT_TRUE(LooksLikeArchive(File("out")));
  EXPECT_EQ(Run("spillsim optimize - -o - <in | cmp - in"), 0);
  EXPECT_THAT(File("stderr"), HasSubstr("hot: left as it was: it does not spill"));
}

struct SpillingBuild {
  const char* name;
  const char* device;
  const char* options;
};

class OptimizeEverywhere : public OptimizeTest, public ::testing::WithParamInterface<SpillingBuild> {};

TEST_P(OptimizeEverywhere, RunsAlikeWithTheFewestRegisters) {
  Build("in", GetParam().device, GetParam().options);
  const std::vector<nlohmann::json> reports = Optimize("in -o out --kernel hot --fewest-registers");
  EXPECT_EQ(Contains(File("stderr"), "debug information"), Contains(GetParam().options, "-g"));
  ASSERT_NO_FATAL_FAILURE(ExpectHotReplaced(File("in"), File("out"), reports.at(0)));
  const ElfFile after = testing::Must(ReadElf(File("out")));
  EXPECT_EQ(std::ranges::count(after.Find(".text.hot")->relocations, "weights", &ElfRelocation::symbol) != 0,
            Contains(GetParam().options, "TABLE"));
  EXPECT_GT(reports[0]["checked"]["spill_messages_run"], 0);
  EXPECT_EQ(reports.at(1)["reason"], "--kernel does not name it");
}

INSTANTIATE_TEST_SUITE_P(, OptimizeEverywhere,
                         ::testing::Values(SpillingBuild{"Tgllp", "tgllp", "-DN=40 -DPRIVATE"},
                                           SpillingBuild{"Dg2", "dg2", "-DN=40 -DPRIVATE"},
                                           SpillingBuild{"ArlWithRelocations", "arl-h", "-DN=8 -DTABLE"},
                                           SpillingBuild{"PvcWithRelocations", "pvc", "-DN=20 -DTABLE"},
                                           SpillingBuild{"BmgWithDebugInformation", "bmg", "-g -DN=72 -DPRIVATE"},
                                           SpillingBuild{"LnlWithRelocations", "lnl", "-g -DN=12 -DTABLE -DPRIVATE"},
                                           SpillingBuild{"Ptl", "ptl", "-cl-intel-128-GRF-per-thread -DN=72"},
                                           SpillingBuild{"Cri", "cri",
                                                         "-cl-intel-128-GRF-per-thread -DN=72 -DPRIVATE"}),
                         [](const ::testing::TestParamInfo<SpillingBuild>& each) { return each.param.name; });

TEST_F(OptimizeTest, EachConstructRunsAlikeWithTheFewestRegisters) {
  const std::vector<nlohmann::json> reports =
      Optimize("constructs.cl --platform tgllp,bmg --cl-options=-cl-std=CL3.0 -o out --fewest-registers");
  EXPECT_EQ(reports.size(), 12);
  for (const nlohmann::json& report : reports) EXPECT_EQ(report["replaced"], true) << report;
}

TEST_F(OptimizeTest, LeavesWhatItCannotBuildAgain) {
  Build("bare", "bmg", "", "-exclude_ir");
  EXPECT_THAT(ReasonOf("bare -o out"), HasSubstr("does not embed its SPIR-V"));
  Build("other", "bmg");
  std::string bytes = File("other");
  bytes[100] ^= 1;
  dir().Write("other", bytes);
  EXPECT_THAT(ReasonOf("other -o out"), HasSubstr("does not reproduce the binary"));
  EXPECT_EQ(File("out"), bytes);
  EXPECT_THAT(ReasonOf(Concat(testing::SourcePath("tests/kernels/authors/call.cl").string(), " --platform bmg -o out")),
              HasSubstr("stack calls"));
}

// `ocloc validate` refuses these as the driver writes them.
TEST_F(OptimizeTest, TakesSimd16LocalIdsInWideGrfs) {
  ASSERT_EQ(Shell("sed -i 's/get_global_id(0)/get_local_id(2)/' pair.cl"), 0);
  Build("in", "bmg", "-DN=4 -DWIDTH=16");
  EXPECT_THAT(ReasonOf("in -o again"), HasSubstr("does not spill"));
  ASSERT_EQ(Shell("sed s/arg_bypointer/arg_bypointed/ in >invalid"), 0);
  ExpectError("invalid -o out", 2, "arg_bypointed");
}

TEST_F(OptimizeTest, TheDriverOf2022LeavesEverything) {
  if (Shell("ocloc --version") == 0 || Shell("command -v ocloc && command -v iga64") != 0)
    GTEST_SKIP() << "the system's driver is not Debian 12's";
  Build("bmg", "bmg");
  Build("dg2", "dg2");
  EXPECT_EQ(Shell("spillsim optimize bmg -o out && cmp bmg out"), 0) << File("stderr");
  EXPECT_THAT(File("stdout"), HasSubstr("hot: left as it was: this ocloc is too old"));
  EXPECT_EQ(Shell("spillsim optimize dg2 -o out && cmp dg2 out"), 0) << File("stderr");
  EXPECT_THAT(File("stdout"), HasSubstr("hot: left as it was: this driver is too old"));
  EXPECT_EQ(Shell("spillsim optimize pair.cl --platform dg2 -o out"), 0) << File("stderr");
  EXPECT_THAT(File("stdout"), HasSubstr("its driver is too old"));
  EXPECT_EQ(Shell("spillsim optimize pair.cl --platform bmg -o out"), 2);
  EXPECT_THAT(File("stderr"), HasSubstr("does not know the platform 'bmg'"));
}

TEST_F(OptimizeTest, BadInputIsAnErrorWithNoOutput) {
  Build("in", "bmg,pvc", "-DN=4");
  ASSERT_EQ(Shell("head -c -9 in >cut.ar && ar x in 64.bmg && mv 64.bmg in && head -c 5000 in >cut && : >empty && "
                  "sed s/simd_size/simd_sise/ in >unread && sed s/arg_bypointer/arg_bypointed/ in >invalid && "
                  "sed s/text.hot/text.hut/ in >codeless && echo 'kernel' >bad.cl && ln in hard"),
            0);
  ExpectError("cut -o out", 2, "cut: this ELF file");
  ExpectError("cut.ar -o out", 2, "damaged or cut short");
  ExpectError("unread -o out", 2, "cannot read the metadata");
  ExpectError("invalid -o out", 2, "arg_bypointed");
  ExpectError("codeless -o out", 2, "has no code");
  ExpectError("empty -o out", 2, "not a zebin");
  ExpectError("absent -o out", 2, "cannot open");
  ExpectError("bad.cl --platform bmg -o out", 2, "error:");
  ExpectError("pair.cl -o out", 2, "needs a platform");
  ExpectError("pair.cl --platform nothing -o out", 2, "does not know the platform");
  ExpectError("in", 2, "pass -o");
  ExpectError("in -o hard", 2, "would overwrite this input");
  ExpectError("in -o out --json out", 2, "would both be written");
  ExpectError("in -o out --json no/report", 2, "cannot write");
  ExpectError("in -o out -D N=1", 2, "only apply to OpenCL C");
  ExpectError("in -o out --kernel warm", 2, "no kernel named warm");
}

TEST_F(OptimizeTest, ABrokenDriverIsAnErrorWithNoOutput) {
  Build("in", "bmg");
  EXPECT_EQ(Shell("PATH=/nowhere $(command -v spillsim) optimize in -o out"), 1);
  EXPECT_THAT(File("stderr"), HasSubstr("ocloc is not on the PATH"));
  EXPECT_EQ(Run("mkdir only && ln -s $(command -v ocloc) only && PATH=only $(command -v spillsim) optimize in -o out"),
            1);
  EXPECT_THAT(File("stderr"), HasSubstr("iga64 is not on the PATH"));
  for (const auto& [script, message] : std::vector<std::pair<const char*, const char*>>{
           {"kill -KILL $$", "ocloc crashed"},
           {"exit 0", "`ocloc validate` does not work"},
           {"[ $1 = validate ] || { echo 'IGC: Internal Compiler Error'; exit 245; }", "ocloc crashed: IGC: Internal"},
           {"[ $1 = validate ] || { echo 'no library'; exit 1; }", "ocloc failed: no library"},
           {"[ $1 = validate ] || exit 0", "ocloc wrote no binary"}}) {
    Mock("ocloc", script);
    ExpectError("in -o out", 1, message);
  }
  Mock("ocloc", "sleep 300");
  ExpectError("in -o out --time-limit 1", 1, "did not finish in 1 s");
  Mock("ocloc", "");
  Mock("iga64", "kill -KILL $$");
  ExpectError("in -o out", 1, "iga64");
}

TEST_F(OptimizeTest, AnInterruptLeavesNothingBehind) {
  Build("in", "bmg");
  Mock("ocloc", "case $* in validate* | *module.spv*) ;; *) kill -TERM $PPID; sleep 300 ;; esac");
  EXPECT_EQ(Run("mkdir tmp; TMPDIR=$PWD/tmp spillsim optimize in -o out -j 2; exit $?"), 128 + SIGTERM);
  EXPECT_FALSE(Exists("out"));
  EXPECT_TRUE(std::filesystem::is_empty(dir().path() / "tmp"));
}

}  // namespace
}  // namespace spillway::tools
