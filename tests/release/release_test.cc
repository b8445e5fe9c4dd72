// What users of each release depend on. README.md says what each frozen file is.
#include <map>
#include <nlohmann/json.hpp>

#include "absl/strings/str_replace.h"
#include "spillway/host.h"
#include "tests/support/shell.h"
#include "visa/support/strings.h"
#include "visa/text/printer.h"

namespace spillway::testing {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;

std::filesystem::path Frozen(std::string_view name) { return SourcePath("tests/release/1.0.0") / name; }

std::vector<std::pair<std::string, std::string>> RowsOf(std::string_view table) {
  const std::string text = Slurp(Frozen(table));
  std::vector<std::pair<std::string, std::string>> rows;
  for (const std::string_view line : Split(text, "\n")) {
    const std::vector<std::string_view> cells = Split(line, "\t");
    rows.emplace_back(cells.at(0), cells.at(1));
  }
  return rows;
}

// The kind of value under each path of keys. The items of an array share one path, and null stands for any kind.
void CollectKeys(const Json& value, const std::string& path, std::map<std::string, std::string>& kinds) {
  std::string& kind = kinds[path];
  if (!value.is_null()) kind = value.type_name();
  if (!value.is_structured()) return;
  for (const auto& item : value.items())
    CollectKeys(item.value(), Concat(path, value.is_array() ? "[]" : ".", value.is_array() ? "" : item.key()), kinds);
}

std::map<std::string, std::string> KeysOf(std::string_view json_lines) {
  std::map<std::string, std::string> kinds;
  for (const std::string_view line : Split(json_lines, "\n")) CollectKeys(Json::parse(line), "", kinds);
  return kinds;
}

class Release : public ShellTest {
 protected:
  Release() {
    for (const char* folder : {"inputs", "allocated"})
      std::filesystem::copy(Frozen(folder), dir().path(), std::filesystem::copy_options::recursive);
  }

  void RunCommands(bool of_opencl) {
    int compared = 0;
    for (const auto& [code, line] : RowsOf("commands.tsv")) {
      if (Contains(line, ".cl ") != of_opencl) continue;
      EXPECT_EQ(Concat(Shell(Concat("spillsim ", line))), code) << line << "\n" << File("stderr");
      for (const std::filesystem::path& frozen : FilesIn(Frozen("json"), ".json")) {
        if (!Contains(line, Concat(" ", frozen.filename().string()))) continue;
        ExpectSameKeys(frozen, line);
        ++compared;
      }
    }
    EXPECT_EQ(compared, of_opencl ? 1 : Count(FilesIn(Frozen("json"), ".json")) - 1);
  }

 private:
  // A better allocation may leave a list empty, so a command that has a budget also runs with a tighter one.
  void ExpectSameKeys(const std::filesystem::path& frozen, const std::string& line) {
    std::map<std::string, std::string> now = KeysOf(File(frozen.filename().string()));
    if (const std::string tighter = absl::StrReplaceAll(line, {{"--budget 11", "--budget 10"}}); tighter != line) {
      ASSERT_EQ(Shell(Concat("spillsim ", tighter)), 0) << tighter;
      now.merge(KeysOf(File(frozen.filename().string())));
    }
    for (const auto& [path, kind] : KeysOf(Slurp(frozen))) {
      const auto found = now.find(path);
      EXPECT_TRUE(found != now.end() && (kind.empty() || found->second == kind))
          << frozen.filename() << " had " << kind << " at " << path;
    }
  }
};

TEST_F(Release, CommandsKeepTheirExitCodesAndJsonKeys) { RunCommands(/*of_opencl=*/false); }

TEST_F(Release, OpenClCommandsKeepTheirExitCodesAndJsonKeys) {
  if (Shell("command -v ocloc") != 0) GTEST_SKIP() << "ocloc is not installed";
  RunCommands(/*of_opencl=*/true);
}

TEST_F(Release, EveryFlagIsListedAndUsed) {
  for (const auto& [command, flags] : RowsOf("flags.tsv")) {
    ASSERT_EQ(Shell(Concat("spillsim ", command, " --help")), 0);
    const std::string help = File("stdout");
    std::string used = " -h --help ";
    for (const auto& [code, line] : RowsOf("commands.tsv")) {
      if (code == "0" && line.starts_with(command + " ")) Append(used, line, " ");
    }
    for (const std::string_view flag : Split(flags, " ")) {
      EXPECT_THAT(Split(help, " ,\n"), ::testing::Contains(flag)) << command;
      EXPECT_THAT(Split(used, " ="), ::testing::Contains(flag)) << command;
    }
  }
}

TEST_F(Release, ItsTargetFileKeepsEveryValue) {
  ASSERT_EQ(Shell("spillsim target dg2.json"), 0) << File("stderr");
  const Json now = Json::parse(File("stdout")).flatten();
  const Json then = Json::parse(File("dg2.json")).flatten();
  for (const auto& item : then.items()) {
    if (item.key() == "/version") continue;
    EXPECT_EQ(now.value(item.key(), Json("missing")), item.value()) << item.key();
  }
  EXPECT_EQ(Shell("spillsim alloc kernel.g4 --target dg2.json --budget 11 --verify"), 0) << File("stderr");
}

TEST_F(Release, ItsAllocatedKernelsOpenWholeAndAreProved) {
  for (const std::string_view name : {"kernel", "function"}) {
    for (const std::string_view stage : {"intrinsics", "g4", "assembly"}) {
      const std::string file = Concat(name, ".", stage, ".g4");
      EXPECT_EQ(PrintKernel(Parse(File(file))), File(file));
      EXPECT_EQ(Shell(Concat("spillsim verify --require-proof ", name, ".g4 ", file)), 0) << File("stderr");
    }
  }
}

TEST_F(Release, ItsGuidePrintsAssembly) {
  ASSERT_EQ(Shell("released_guide"), 0) << File("stderr");
  EXPECT_THAT(File("stdout"), HasSubstr("EOT"));
}

TEST_F(Release, ItsGemmJitSweepsTilesAndPrintsAssembly) {
  ASSERT_EQ(Shell("released_gemm_jit 128"), 0) << File("stderr");
  EXPECT_THAT(File("stdout"), ::testing::AllOf(HasSubstr("dpas"), HasSubstr("EOT")));
}

TEST_F(Release, ItsHostsComputeTheSameResults) {
  for (const char* host : {"released_toy_ir", "released_own_ir"}) {
    ASSERT_EQ(Shell(host), 0) << File("stderr");
    EXPECT_THAT(File("stdout"), HasSubstr("same results"));
  }
}

TEST_F(Release, ItsClassicLoopSpillsAndIsVerified) {
  const std::filesystem::path kernel = SourcePath("tests/kernels/own/own-topk-dg2-simd16.g4");
  ASSERT_EQ(Shell(Concat("released_classic_loop '", kernel.string(), "'")), 0) << File("stderr");
  EXPECT_THAT(File("stdout"), ::testing::AllOf(HasSubstr("spilling"), HasSubstr("verified")));
}

TEST_F(Release, ItsProblemKeepsEveryValueAndIsProved) {
  const std::string text = Slurp(SourcePath("tests/release/8128a78/inputs/problem.json"));
  const auto [machine, problem] = Must(host::FromText(text));
  const Json now = Json::parse(ToText(machine, problem)).flatten();
  const Json then = Json::parse(text).flatten();
  for (const auto& item : then.items()) EXPECT_EQ(now.value(item.key(), Json("missing")), item.value()) << item.key();
  EXPECT_OK(Check(machine, problem, Must(host::Allocate(machine, problem))));
}

}  // namespace
}  // namespace spillway::testing
