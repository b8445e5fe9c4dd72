#include "visa/ir/types.h"

#include <cstddef>

namespace spillway::visa {
namespace {

constexpr size_t kSignatureLetters = 6;

template <typename... Names>
constexpr auto Spellings(Names... names) {
  return std::array<std::string_view, sizeof...(Names)>{names...};
}

constexpr auto kTypes =
    Spellings("", "ub", "b", "uw", "w", "ud", "d", "uq", "q", "hf", "bf", "f", "df", "v", "uv", "vf");
constexpr auto kFiles = Spellings("GRF", "flag", "address", "accumulator", "special");
constexpr auto kSpecials = Spellings("cr0", "sr0", "ce0", "ip", "n0", "tm0", "dbg0", "tdr0", "msg0", "s0");
constexpr auto kConditions = Spellings("", "z", "eq", "nz", "ne", "gt", "ge", "lt", "le", "ov", "un");
constexpr auto kSharedFunctions =
    Spellings("dc0", "dc1", "dc2", "dcro", "ugm", "ugml", "slm", "tgm", "smpl", "gtwy", "ts", "rc", "btd", "rta");
constexpr auto kMathFunctions =
    Spellings("inv", "log", "exp", "sqrt", "rsq", "sin", "cos", "fdiv", "pow", "quot", "rem", "invm", "rsqrtm");

constexpr OpcodeInfo Alu(std::string_view name, int sources) { return {name, true, sources, sources}; }
constexpr OpcodeInfo NoResult(std::string_view name, int least, int most) { return {name, false, least, most}; }

// clang-format off
constexpr std::array kOpcodes = {
    Alu("mov", 1), Alu("sel", 2), Alu("csel", 3), Alu("smov", 2), OpcodeInfo{"movi", true, 1, 2}, Alu("not", 1),
    Alu("and", 2), Alu("or", 2), Alu("xor", 2), Alu("shr", 2), Alu("shl", 2), Alu("asr", 2), Alu("rol", 2),
    Alu("ror", 2), Alu("cmp", 2), Alu("cmpn", 2),
    Alu("add", 2), Alu("add3", 3), Alu("addc", 2), Alu("subb", 2), Alu("avg", 2), Alu("mul", 2), Alu("mulh", 2),
    Alu("mac", 2), Alu("mach", 2), Alu("macl", 2), Alu("mad", 3), Alu("madm", 3), Alu("madw", 3), Alu("lrp", 3),
    Alu("dp4a", 3),
    Alu("frc", 1), Alu("rndu", 1), Alu("rndd", 1), Alu("rnde", 1), Alu("rndz", 1), Alu("lzd", 1), Alu("fbh", 1),
    Alu("fbl", 1), Alu("cbit", 1), Alu("bfrev", 1), Alu("bfe", 3), Alu("bfi1", 2), Alu("bfi2", 3), Alu("bfn", 3),
    Alu("srnd", 2), Alu("fcvt", 1),
    OpcodeInfo{"math", true, 1, 2}, Alu("dpas", 3), Alu("dpasw", 3),
    Alu("send", 2), Alu("sends", 4), Alu("sendc", 2), Alu("sendsc", 4),
    NoResult("wait", 0, 1), NoResult("nop", 0, 0), NoResult("sync_nop", 0, 1),
    NoResult("join", 0, 1), NoResult("endif", 0, 1),
    NoResult("jmpi", 1, 1), NoResult("goto", 1, 2), NoResult("if", 1, 2), NoResult("else", 1, 2),
    NoResult("while", 1, 2), NoResult("break", 2, 2), NoResult("cont", 2, 2),
    Alu("call", 1), OpcodeInfo{"return", true, 0, 1}, Alu("pseudo_fcall", 1), NoResult("pseudo_fret", 0, 1),
    OpcodeInfo{"intrinsic.pseudo_kill", true, 0, 1}, NoResult("intrinsic.pseudo_use", 1, 1),
    NoResult("intrinsic.use", 1, 1), NoResult("intrinsic.flagSpill", 1, 1),
    NoResult("intrinsic.spill", 1, 1), Alu("intrinsic.fill", 0),
};
// clang-format on
static_assert(kOpcodes.size() == static_cast<size_t>(Opcode::kFill) + 1);

// The first letters of a name and its length as one word, so that a search compares no strings until it has a match.
constexpr uint64_t SignatureOf(std::string_view name) {
  uint64_t signature = name.size();
  for (size_t i = 0; i < name.size() && i < kSignatureLetters; ++i)
    signature = signature << 8 | static_cast<uint8_t>(name[i]);
  return signature;
}

constexpr std::string_view SpellingOf(std::string_view name) { return name; }
constexpr std::string_view SpellingOf(const OpcodeInfo& info) { return info.name; }

template <typename Enum, const auto& kTable>
std::optional<Enum> Find(std::string_view name) {
  static constexpr auto kSignatures = [] {
    std::array<uint64_t, kTable.size()> signatures{};
    for (size_t i = 0; i < kTable.size(); ++i) signatures[i] = SignatureOf(SpellingOf(kTable[i]));
    return signatures;
  }();
  if (name.empty()) return std::nullopt;
  const uint64_t signature = SignatureOf(name);
  for (size_t i = 0; i < kTable.size(); ++i) {
    if (kSignatures[i] != signature) continue;
    if (name.size() <= kSignatureLetters || SpellingOf(kTable[i]) == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace

const OpcodeInfo& InfoOf(Opcode opcode) { return kOpcodes[static_cast<int>(opcode)]; }

std::string_view NameOf(Type type) { return kTypes[static_cast<int>(type)]; }
std::string_view NameOf(File file) { return kFiles[static_cast<int>(file)]; }
std::string_view NameOf(Special special) { return kSpecials[static_cast<int>(special)]; }
std::string_view NameOf(Condition condition) { return kConditions[static_cast<int>(condition)]; }
std::string_view NameOf(SharedFunction function) { return kSharedFunctions[static_cast<int>(function)]; }
std::string_view NameOf(MathFunction function) { return kMathFunctions[static_cast<int>(function)]; }

std::optional<Opcode> ParseOpcode(std::string_view name) { return Find<Opcode, kOpcodes>(name); }
std::optional<Type> ParseType(std::string_view name) { return Find<Type, kTypes>(name); }
std::optional<Special> ParseSpecial(std::string_view name) { return Find<Special, kSpecials>(name); }
std::optional<Condition> ParseCondition(std::string_view name) { return Find<Condition, kConditions>(name); }
std::optional<SharedFunction> ParseSharedFunction(std::string_view name) {
  return Find<SharedFunction, kSharedFunctions>(name);
}
std::optional<MathFunction> ParseMathFunction(std::string_view name) {
  return Find<MathFunction, kMathFunctions>(name);
}

}  // namespace spillway::visa
