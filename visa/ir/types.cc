#include "visa/ir/types.h"

#include <cstddef>

namespace spillway::visa {
namespace {

constexpr size_t kSignatureLetters = 6;

template <typename... Names>
constexpr auto Spellings(Names... names) {
  return std::array<std::string_view, sizeof...(Names)>{names...};
}

constexpr auto kTypes = Spellings("", "ub", "b", "uw", "w", "ud", "d", "uq", "q", "hf", "bf", "f", "df", "v", "uv",
                                  "vf", "tf32", "hf8", "bf8", "e2m1");
constexpr auto kFiles = Spellings("GRF", "flag", "address", "accumulator", "special");
constexpr auto kSpecials = Spellings("cr0", "sr0", "ce0", "ip", "n0", "tm0", "dbg0", "tdr0", "msg0", "s0");
constexpr auto kHintNames = Spellings("Switch", "BreakPoint", "Serialize", "NoPreempt", "Fwd");
constexpr auto kConditions = Spellings("", "z", "eq", "nz", "ne", "gt", "ge", "lt", "le", "ov", "un");
constexpr auto kSharedFunctions = Spellings("dc0", "dc1", "dc2", "dcro", "ugm", "ugml", "slm", "tgm", "smpl", "gtwy",
                                            "ts", "rc", "btd", "rta", "vme", "cre");
constexpr auto kMathFunctions = Spellings("inv", "log", "exp", "sqrt", "rsq", "sin", "cos", "fdiv", "pow", "quot",
                                          "rem", "invm", "rsqrtm", "tanh", "sigm");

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

std::string_view NameOf(Type type) { return kTypes[static_cast<int>(type)]; }
std::string_view NameOf(File file) { return kFiles[static_cast<int>(file)]; }
std::string_view NameOf(Special special) { return kSpecials[static_cast<int>(special)]; }
std::string_view NameOf(Hint hint) { return kHintNames[static_cast<int>(hint)]; }
std::string_view NameOf(Condition condition) { return kConditions[static_cast<int>(condition)]; }
std::string_view NameOf(SharedFunction function) { return kSharedFunctions[static_cast<int>(function)]; }
std::string_view NameOf(MathFunction function) { return kMathFunctions[static_cast<int>(function)]; }

std::optional<Opcode> ParseOpcode(std::string_view name) { return Find<Opcode, kOpcodes>(name); }
std::optional<Type> ParseType(std::string_view name) { return Find<Type, kTypes>(name); }
std::optional<Special> ParseSpecial(std::string_view name) { return Find<Special, kSpecials>(name); }
std::optional<Hint> ParseHint(std::string_view name) { return Find<Hint, kHintNames>(name); }
std::optional<Condition> ParseCondition(std::string_view name) { return Find<Condition, kConditions>(name); }
std::optional<SharedFunction> ParseSharedFunction(std::string_view name) {
  return Find<SharedFunction, kSharedFunctions>(name);
}
std::optional<MathFunction> ParseMathFunction(std::string_view name) {
  return Find<MathFunction, kMathFunctions>(name);
}

}  // namespace spillway::visa
