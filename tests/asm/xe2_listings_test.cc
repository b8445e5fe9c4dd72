// The Xe2 dialect, which Debian's assembler lacks, against listings that today's driver wrote.
//
// Each form of instruction in them is turned back into dump text, and must then be printed as the listing has it.
#include <cstdlib>
#include <map>
#include <regex>

#include "tests/asm/listing.h"
#include "tests/support/fixtures.h"
#include "visa/asm/assembly.h"
#include "visa/ir/message.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

using testing::ListedInstruction;
using testing::Must;

std::string Replaced(const std::string& text, const char* pattern, const char* replacement) {
  static std::map<const char*, std::regex> compiled;
  return std::regex_replace(text, compiled.try_emplace(pattern, pattern).first->second, replacement);
}

// One instruction for each way to spell one, whatever its numbers.
std::vector<ListedInstruction> FormsInXe2Listings() {
  const testing::TempDir folder;
  const std::string archive = testing::SharedPath("dumps/dumps.tar.xz").string();
  if (testing::RunShell(Concat("tar -xf '", archive, "' -C '", folder.path().string(), "' --wildcards '*.asm'")) != 0)
    return {};
  std::map<std::string, ListedInstruction> forms;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
    const std::string listing = entry.is_regular_file() ? testing::Slurp(entry.path()) : "";
    if (!Contains(listing, "//.platform XE2")) continue;
    for (const ListedInstruction& inst : testing::InstructionsIn(listing)) {
      std::string form;
      bool in_name = false;  // of a register or a label
      for (const char c : inst.code) {
        in_name = c == 'r' || c == '_' || c == 'L' || (in_name && (absl::ascii_isalnum(c) || c == '.'));
        if (!in_name || !absl::ascii_isdigit(c)) form += c;
      }
      forms.try_emplace(form, inst);
    }
  }
  std::vector<ListedInstruction> instructions;
  instructions.reserve(forms.size());
  for (auto& [form, inst] : forms) instructions.push_back(std::move(inst));
  return instructions;
}

// The first instruction of our listing.
std::string Printed(const std::string& dump) {
  const Kernel kernel = testing::Parse(Concat("//.thread_config numGRF=256\n.kernel k\n// simdSize = 16\nbefore:\n",
                                              dump, "\nafter:\n(W) send.gtwy (1) null:ud r255 0x2000010:ud {EOT}\n"),
                                       "XE2");
  return testing::InstructionsIn(Must(PrintAssembly(kernel, {})).text).front().code;
}

std::string AsDump(std::string code) {
  if (Contains(code, "dpas")) {
    return Replaced(code, R"((r\d+|null)(:\w+) (r\d+|null)(:\w+) (r\d+):(\w+) (r\d+\.\d+):(\w+)(.*))",
                    "$1<1>$2 $3<1;0>$4 $5<1;0>:d $7<1;0>:d$9 // ; $6.$8");
  }
  code = Replaced(code, R"(bfn\.\S+)", "bfn.0xCA");
  code = Replaced(code, R"( ~)", " -");
  code = Replaced(code, R"((mach .*))", "$1 {AccWrEn}");
  code = Replaced(code, "macl", "mach");
  code = Replaced(Replaced(code, "math.rsqt", "math.rsq"), "math.sqt", "math.sqrt");
  code = Replaced(code, R"(goto\.b (\S+) .*)", "goto $1 after before");
  code = Replaced(code, R"( (_|L\d)\w+)", " after");
  code = Replaced(code, "jmpi", "jmpi (1)");
  code = Replaced(code, "sync.nop null", "sync_nop");
  return Replaced(code, R"(send(\S+ \S+ null r\d+) null:0 0x0 (\w+))", "send$1 $2:ud");
}

// The assembler takes any label, a truth table in either notation, and an immediate in either base.
std::string Canonical(std::string code) {
  code = Replaced(code, R"( (_|L\d|B\d)\w*)", " LABEL");
  code = Replaced(code, R"(bfn\.\S+)", "bfn");
  std::string canonical;
  for (const std::string_view word : Split(code, " ")) {
    const size_t colon = word.find(':');
    const bool immediate = colon != std::string_view::npos && absl::ascii_isdigit(word[word[0] == '-' ? 1 : 0]);
    const uint64_t mask = immediate ? LowBits(8 * SizeOf(ParseType(word.substr(colon + 1)).value())) : 0;
    Append(canonical, " ",
           immediate ? Concat(std::strtoull(std::string(word).c_str(), nullptr, 0) & mask, word.substr(colon))
                     : std::string(word));
  }
  return canonical;
}

// The listings have a message in words, and its descriptors in the comment.
void ExpectMessageAsListed(const ListedInstruction& inst) {
  static const std::regex kDescriptors(R"(ex_desc:([\w.]+); desc:(\w+))");
  std::smatch descriptors;
  ASSERT_TRUE(std::regex_search(inst.comment, descriptors, kDescriptors)) << inst.code;
  const bool in_register = descriptors[1] == "a0.2";
  const std::string printed =
      Printed(Concat("(W) sends.ugm (1) r8 r2 r16 ", descriptors.str(1), in_register ? "<0;1,0>:ud " : ":ud ",
                     descriptors.str(2), ":ud // dstLen=1, src0Len=1, src1Len=2"));
  EXPECT_EQ(Replaced(printed, " 0x0+([1-9A-F])", " 0x$1"),
            Concat("(W) send.ugm (1|M0) r8 r2 r16:2 ", descriptors.str(1), " ", descriptors.str(2)));
  if (!in_register) return;
  static const std::regex kBlock(R"(\.d32x(\d+)t)");
  std::smatch dwords;
  ASSERT_TRUE(std::regex_search(inst.code, dwords, kBlock)) << inst.code;
  const ScratchMessage spill{Message::kLsc, Contains(inst.code, "store"), false, 4 * std::stoi(dwords.str(1))};
  EXPECT_EQ(EncodeScratch(spill, 64), std::stoul(descriptors.str(2), nullptr, 0)) << inst.code;
}

TEST(Xe2Listings, SpellEachInstructionAsWeDo) {
  if (!std::filesystem::exists(testing::SharedPath("dumps"))) GTEST_SKIP() << "../shared is absent";
  int messages = 0;
  int others = 0;
  for (const ListedInstruction& inst : FormsInXe2Listings()) {
    if (inst.code.starts_with("sync.all")) continue;  // the scoreboard
    if (Contains(inst.comment, "ex_desc:")) {
      ExpectMessageAsListed(inst);
      ++messages;
      continue;
    }
    const std::string dump = AsDump(inst.code);
    try {
      EXPECT_EQ(Canonical(Printed(dump)), Canonical(inst.code)) << dump;
    } catch (const std::runtime_error& error) {
      ADD_FAILURE() << inst.code << ": " << error.what();
    }
    ++others;
  }
  RecordProperty("messages", messages);
  RecordProperty("others", others);
  EXPECT_GT(messages, 50);
  EXPECT_GT(others, 400);
}

}  // namespace
}  // namespace spillway::visa
