// How each part of the checker reports the first thing that it objects to.
#pragma once

#include <optional>
#include <string>

#include "regalloc/check/checker.h"
#include "visa/ir/validate.h"
#include "visa/support/strings.h"
#include "visa/text/printer.h"

namespace spillway::regalloc::check {

// The checker speaks the vocabulary of the IR throughout.
using namespace visa;  // NOLINT(google-build-using-namespace)
// The public API has types of these names too, which would otherwise be found as well.
using visa::Block, visa::Builtin, visa::Condition, visa::File, visa::Instruction, visa::Kernel, visa::MathFunction,
    visa::Opcode, visa::Operand, visa::Predicate, visa::Region, visa::Role, visa::SharedFunction, visa::Special,
    visa::Target, visa::Type, visa::Variable;

// Empty if there is no objection.
using Finding = std::optional<CheckResult>;

inline std::string Quote(const Kernel& kernel, const Instruction& inst) {
  return Concat("`", PrintInstruction(kernel, inst), "`");
}

template <typename... Parts>
Finding Object(Verdict verdict, const Kernel& kernel, const Instruction& inst, const Parts&... parts) {
  return CheckResult{verdict, Concat(Where(kernel, inst), ": ", Quote(kernel, inst), " ", parts...)};
}

template <typename... Parts>
Finding Wrong(const Kernel& kernel, const Instruction& inst, const Parts&... parts) {
  return Object(Verdict::kWrong, kernel, inst, parts...);
}

template <typename... Parts>
Finding NotProved(const Kernel& kernel, const Instruction& inst, const Parts&... parts) {
  return Object(Verdict::kNotProved, kernel, inst, parts...);
}

inline Finding Differs(const Kernel& input, const Instruction& original, const Kernel& output,
                       const Instruction& inst) {
  const auto note_of = [](const Kernel& kernel, const Instruction& each) {
    return IsDpas(each.opcode) ? kernel.PrecisionsOf(each) : std::string(kernel.text[each.note]);
  };
  const bool noted = note_of(input, original) != note_of(output, inst);
  return Wrong(output, inst, "differs from the input's ", Quote(input, original), " (", Where(input, original), ")",
               noted ? Concat(", which has the comment `", note_of(input, original), "`") : "");
}

inline bool IsWrong(const Finding& finding) { return finding && finding->verdict == Verdict::kWrong; }

}  // namespace spillway::regalloc::check
