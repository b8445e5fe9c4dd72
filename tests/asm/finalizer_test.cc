// Our assembly against the final listing that Debian's GenX_IR makes of the same kernel.
//
// Both go through iga64 and back, so that they are spelled alike. Instructions are paired by `$N` and their text, less
// registers and the scoreboard. Whatever is left over must be of a kind that docs/assembly.md explains.
#include <array>
#include <cstdlib>
#include <functional>
#include <map>
#include <regex>
#include <set>

#include "tests/asm/listing.h"
#include "tests/support/kernels.h"
#include "visa/asm/assembly.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::ListedInstruction;
using testing::Must;

// These would change the input's own instructions, or add a prologue.
constexpr std::string_view kWithoutLatePasses =
    "-noLoadPayload -noschedule -noifcvt -noremat -noAccSub -noDPASMacro -nofoldaddrimmed";

using Rewrite = std::function<std::string(const std::string&)>;  // an empty result drops the instruction

Rewrite Replace(const char* pattern, const char* replacement) {
  return [regex = std::regex(pattern), replacement](const std::string& code) {
    return std::regex_replace(code, regex, replacement);
  };
}

Rewrite Drop(const char* pattern) {
  return [regex = std::regex(pattern)](const std::string& code) { return std::regex_match(code, regex) ? "" : code; };
}

// A mov that changes no bit has only a size, and its immediate only bits.
std::string WithoutTypesOfCopy(const std::string& code) {
  static const std::regex kMove(R"((.*mov \S+ \S+):(\w+) (\S+):(\w+))");
  std::smatch part;
  if (!std::regex_match(code, part, kMove)) return code;
  const Type to = ParseType(part.str(2)).value();
  const Type from = ParseType(part.str(4)).value();
  const bool immediate = part.str(3).find('<') == std::string::npos;
  if (from != to && !(IsInteger(from) && IsInteger(to) && (immediate || SizeOf(from) == SizeOf(to)))) return code;
  const uint64_t bits = std::strtoull(part.str(3).c_str(), nullptr, 0) & LowBits(8 * SizeOf(to));
  return Concat(part.str(1), ":", SizeOf(to), " ", immediate ? Concat(bits) : part.str(3), ":", SizeOf(to));
}

enum class Side : uint8_t { kOurs, kTheirs, kBoth };

struct Difference {
  std::string_view kind;  // as in the docs
  Side side;
  Rewrite rewrite;
};

const std::vector<Difference>& KnownDifferences() {
  using enum Side;
  static const std::vector<Difference> kAll = {
      {"Regions", kBoth, Replace(R"(<(\d);1,0>|<([01]);0>|<(?:2;2|4;4|8;8|16;16),(1)>)", "<$1$2$3>")},
      {"Regions", kBoth, Replace(R"(<(?:8;4|16;8|32;16),(2)>|<(?:16;4|32;8),(4)>|<(?:4|8|16);([12])>)", "<$1$2$3>")},
      {"NoMask guards", kTheirs, Replace(R"(^\(W&f\.any\d+h\))", "(W)")},
      {"NoMask guards", kTheirs, Drop(R"(cmp \S+ \(eq\)f null<1>:uw r<0>:uw r<0>:uw)")},
      {"NoMask guards", kTheirs, Drop(R"(\(W&~f\.any\d+h\) mov \(1\|M0\) f<1>:uw r<0>:uw)")},
      {"Types of copies", kBoth, WithoutTypesOfCopy},
      {"Homes", kBoth, Replace(R"((^\(W\) (?:mov|not|cbit) \(1\|M0\) )[rf](<1>\S+ )[rf]<0>)", "$1r$2r<0>")},
      {"Homes", kBoth, Replace(R"((^\(W\) mov \(1\|M0\) )f)", "$1r")},
      {"Homes", kBoth, Replace(R"((add \S+ a<1>:uw \S+) 0x\w+:uw)", "$1 ADDRESS")},
      {"NoMask guards", kTheirs, Drop(R"(\(W\) mov \(1\|M0\) r<1>:2 0:2)")},
      {"Spill code", kTheirs, Drop(R"(\(W\) and \(1\|M0\) r<1>:ud r<0>:ud 0xFFFFFC00:ud)")},
      {"Workarounds", kOurs, Drop(R"(\(W\) (csel \(4\|M0\) .*|mov \(16\|M0\) acc<1>:4 0:4))")},
      {"Atomic", kTheirs, Replace(R"((dpas.*) \{Atomic\})", "$1")},
      {"Release", kBoth, Replace(R"(\([18]\|M0\)(.*\{EOT\}))", "$1")},
      {"Release", kTheirs, Replace("0x0210011F", "0x0210001F")},
      {"Release", kTheirs, Replace("0x0214031F", "0x0214021F")},
      {"Release", kBoth,
       Replace(R"(send\.(ugm|dc1) \S+ (r r null\S* 0x0) (0x0240E580|0x024D04FF))", "LOAD OF 128 BYTES")},
      {"Release", kBoth,
       Replace(R"(send\.(ugm|dc1) \S+ (r r null\S* 0x0) (0x0210C580|0x021D0[2A]FF))", "LOAD OF 32 BYTES")},
      {"Release", kBoth, Replace(R"((add3 \S+ \S+) acc)", "$1 r")},
      {"Release", kOurs, Drop(R"(mov \(16\|M16\) r<1>:4 r\[a,64\]<1>:4)")},
      {"Release", kBoth, Replace(R"(^mov \((16|32)\|M0\)( r<1>:4 r\[a\]<1>:4))", "mov$2")},
      {"Copies", kBoth, Drop(R"((\(W\) )?mov \S+ r<\d>:(\d) (r|acc)<\d>:\2)")},
  };
  return kAll;
}

// How often a `$N` has an instruction: positive in our listing, and negative in IGC's.
using Balance = std::map<std::pair<int, std::string>, int>;

class Comparison {
 public:
  Comparison(std::string_view name, std::string_view platform, std::string_view options) {
    const std::string visa = testing::Slurp(testing::SourcePath(Concat("tests/kernels/own/", name, ".visaasm")));
    const Kernel input = testing::Load(testing::SourcePath(Concat("tests/kernels/own/", name, ".g4")));
    assembler_platform_ = input.target->intel().assembler_platform;
    const size_t dpas = visa.find(" dpas.");
    const std::string precisions = dpas == std::string::npos ? "" : visa.substr(dpas + 6, 5);
    const Kernel lowered = Must(regalloc::Allocator().Allocate(input, {.stage = Stage::kAssembly})).kernel;
    ours_ = Must(PrintAssembly(lowered, {precisions})).text;
    folder_.Write("k.visaasm", visa);
    // Its exit code is 1 if it spills.
    Run(Concat("GenX_IR k.visaasm -platform ", platform, " ", options, " -output ", kWithoutLatePasses));
    theirs_ = testing::Slurp(folder_.path() / "k.asm");
  }

  std::string& ours() { return ours_; }
  int paired() const { return paired_; }
  const std::set<std::string_view>& kinds_seen() const { return kinds_seen_; }

  std::vector<std::string> Unexplained() {
    Balance balance;
    const int all = Add(ours_, 1, balance) + Add(theirs_, -1, balance);
    paired_ = (all - Size(balance)) / 2;
    for (const Difference& difference : KnownDifferences()) {
      const int before = Size(balance);
      balance = Explain(difference, balance);
      repeated_ = Explain(difference, repeated_);
      if (Size(balance) < before) kinds_seen_.insert(difference.kind);
    }
    std::vector<std::string> left;
    for (const auto& [key, count] : balance) {
      if (count < 0 && repeated_.contains(key)) continue;
      if (count != 0) left.push_back(Concat(count > 0 ? "only ours: $" : "only IGC's: $", key.first, " ", key.second));
    }
    return left;
  }

 private:
  bool Run(const std::string& command) const {
    return testing::RunShell(Concat("cd '", folder_.path().string(), "' && ", command, " > log 2>&1")) == 0;
  }

  static int Size(const Balance& balance) {
    int size = 0;
    for (const auto& [key, count] : balance) size += std::abs(count);
    return size;
  }

  static Balance Explain(const Difference& difference, const Balance& balance) {
    Balance explained;
    for (const auto& [key, count] : balance) {
      if (count == 0) continue;
      const bool applies = difference.side != (count > 0 ? Side::kTheirs : Side::kOurs);
      const std::string code = applies ? difference.rewrite(key.second) : key.second;
      if (!code.empty()) explained[{key.first, code}] += count;
    }
    return explained;
  }

  // Returns how many instructions count.
  int Add(const std::string& listing, int sign, Balance& balance) {
    static const std::regex kRegister(R"(\b(r|acc|f|a|L)\d+(\.\d+)?)");
    // What the hardware needs is the same code in both, but belongs to no instruction in particular.
    static const std::regex kNeeded(R"(nop|\(W\) mov \S+ (null<1>:ud .*|a<1>:uw 0x0:uw))");
    folder_.Write("in.asm", listing);
    const std::string iga = Concat("iga64 -p ", assembler_platform_);
    EXPECT_TRUE(Run(iga + " -a in.asm -o in.krn") && Run(iga + " -d -Xprint-hex-floats in.krn"));
    const std::vector<ListedInstruction> written = testing::InstructionsIn(listing);
    const std::vector<ListedInstruction> decoded = testing::InstructionsIn(testing::Slurp(folder_.path() / "log"));
    EXPECT_EQ(written.size(), decoded.size());
    int added = 0;
    for (size_t i = 0; i < std::min(written.size(), decoded.size()); ++i) {
      const std::string code = std::regex_replace(decoded[i].code, kRegister, "$1");
      const std::string& comment = written[i].comment;
      const bool needed = std::regex_match(code, kNeeded) || Contains(decoded[i].comment, "fence");
      const bool spill_code = Contains(decoded[i].comment, "scratch block") ||
                              (Contains(comment, "inserted:") && !Contains(comment, "hardware") && !needed);
      const size_t id = comment.rfind('$');
      const int number = needed || id == std::string::npos ? -1 : std::stoi(std::string(comment.substr(id + 1)));
      if (sign > 0 && Contains(comment, "inserted: remat")) repeated_[{number, code.substr(code.find(' ') + 1)}] = 1;
      if (spill_code || code.starts_with("sync.nop") || code.starts_with("sync.all")) continue;
      balance[{number, code}] += sign;
      ++added;
    }
    return added;
  }

  testing::TempDir folder_;
  std::string assembler_platform_;
  std::string ours_;
  std::string theirs_;
  int paired_ = 0;
  std::set<std::string_view> kinds_seen_;
  Balance repeated_;  // without NoMask. We may then drop the first definition
};

// The name, the platform and the finalizer's options of each kernel that has its vISA.
std::vector<std::vector<std::string>> Peers() {
  std::vector<std::vector<std::string>> peers;
  const std::string table = testing::Slurp(testing::SourcePath("tests/kernels/own/peer.tsv"));
  for (const std::string_view line : Split(table, "\n")) {
    const std::vector<std::string_view> cells = Split(line, "\t");
    if (line.starts_with("own-")) peers.emplace_back(cells.begin(), cells.end());
  }
  return peers;
}

// The kinds that come from the release are those of this one.
bool HasKnownFinalizer() { return testing::RunShell("iga64 -h 2>&1 | grep -q ' 1\\.1\\.0'") == 0; }

#define REQUIRE_FINALIZER()   \
  REQUIRE_PROGRAM("GenX_IR"); \
  REQUIRE_PROGRAM("iga64");   \
  if (!HasKnownFinalizer()) GTEST_SKIP() << "the comparison is with the finalizer of Debian 12"

TEST(Finalizer, DiffersFromOurAssemblyOnlyAsTheDocsSay) {
  REQUIRE_FINALIZER();
  std::set<std::string_view> seen;
  int paired = 0;
  for (const std::vector<std::string>& peer : Peers()) {
    Comparison comparison(peer[0], peer[1], peer[2]);
    EXPECT_THAT(comparison.Unexplained(), ElementsAre()) << peer[0];
    seen.insert(comparison.kinds_seen().begin(), comparison.kinds_seen().end());
    paired += comparison.paired();
  }
  RecordProperty("paired", paired);
  EXPECT_GT(paired, 9000);
  const std::string docs = testing::Slurp(testing::SourcePath("docs/assembly.md"));
  for (const Difference& difference : KnownDifferences()) {
    EXPECT_THAT(seen, ::testing::Contains(difference.kind));
    EXPECT_TRUE(Contains(docs, Concat("\n| ", difference.kind, " |"))) << difference.kind;
  }
}

// The `$N` of the branches that follow an idle csel.
std::set<int> BranchesAfterSelects(const std::string& listing) {
  static const std::regex kBranch(R"((\S+ )?(if|while|break|goto\S*) .*)");
  const std::vector<ListedInstruction> code = testing::InstructionsIn(listing);
  std::set<int> ids;
  for (size_t i = 1; i < code.size(); ++i) {
    if (code[i - 1].code.starts_with("(W) csel (4|M0)") && std::regex_match(code[i].code, kBranch))
      ids.insert(std::stoi(code[i].comment.substr(code[i].comment.rfind('$') + 1)));
  }
  return ids;
}

// Unlike GenX_IR by itself, the driver knows the faults of a device.
TEST(Finalizer, InTheDriverHasNoSelectBeforeABranchThatWeLack) {
  REQUIRE_FINALIZER();
  REQUIRE_PROGRAM("ocloc");
  const testing::TempDir folder;
  const std::string command = Concat(
      "cd '", folder.path().string(), "' && IGC_ShaderDumpEnable=1 IGC_DumpToCustomDir=./ IGC_ForceOCLSIMDWidth=16 ",
      "ocloc compile -device tgllp -file '", testing::SourcePath("tests/kernels/own/flags.cl").string(),
      "' -options '-cl-std=CL2.0 -DN=24' > log 2>&1");
  ASSERT_EQ(testing::RunShell(command), 0);
  const std::set<int> theirs = BranchesAfterSelects(testing::Slurp(testing::FilesIn(folder.path(), ".asm").back()));
  const Kernel input = testing::Load(testing::SourcePath("tests/kernels/own/own-flags-tgllp-simd16.g4"));
  const Kernel lowered = Must(regalloc::Allocator().Allocate(input, {.stage = Stage::kAssembly})).kernel;
  EXPECT_GT(theirs.size(), 3);
  EXPECT_THAT(theirs, ::testing::IsSubsetOf(BranchesAfterSelects(Must(PrintAssembly(lowered, {})).text)));
}

TEST(Finalizer, WouldShowAFaultOfOurs) {
  REQUIRE_FINALIZER();
  const std::vector<std::vector<std::string>> peers = Peers();
  const auto peer = std::ranges::find(peers, "own-topk-dg2-simd16", [](const auto& each) { return each[0]; });
  ASSERT_NE(peer, peers.end());
  Comparison comparison((*peer)[0], (*peer)[1], (*peer)[2]);
  const std::string right = comparison.ours();
  const std::vector<std::array<const char*, 3>> faults = {{R"(\n.*mov \(8\|M0\) +null.*)", "", "mov (8|M0) null"},
                                                          {R"(\n.*a0\.0<1>:uw  0x0:uw.*)", "", "a<1>"},
                                                          {R"(\n +nop .*)", "", "nop"},
                                                          {"0x04025002", "0x04025003", "0x04025003"},
                                                          {R"(\(lt\))", "(le)", "(le)"}};
  for (const auto& [pattern, replacement, symptom] : faults) {
    comparison.ours() = std::regex_replace(right, std::regex(pattern), replacement);
    EXPECT_THAT(comparison.Unexplained(), ::testing::Contains(HasSubstr(symptom)));
  }
}

}  // namespace
}  // namespace spillway::visa
