#include "visa/lower/predefined.h"

#include <array>

#include "visa/ir/abi.h"
#include "visa/lower/unsupported.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

struct BuiltinName {
  std::string_view name;
  Builtin builtin;
  int offset = 0;
};

constexpr auto kBuiltinVariables = std::to_array<BuiltinName>({
    {"%r0", Builtin::kR0Copy},
    {"%group_id_x", Builtin::kR0Copy, 4},
    {"%group_id_y", Builtin::kR0Copy, 24},
    {"%group_id_z", Builtin::kR0Copy, 28},
    {"%hw_id", Builtin::kThreadId},
    {"%arg", Builtin::kArg},
    {"%retval", Builtin::kRetval},
    {"%sp", Builtin::kSp},
    {"%fp", Builtin::kFp},
});

// Ordinary variables of one element.
struct ScalarName {
  std::string_view name;
  std::string_view variable;
  Type type;
};

constexpr auto kScalarVariables = std::to_array<ScalarName>({
    {"%impl_arg_buf_ptr", "impl_arg_buf_ptr", Type::kUQ},
    {"%local_id_buf_ptr", "local_id_buf_ptr", Type::kUQ},
    {"%thread_x", "%thread_x", Type::kUW},
    {"%thread_y", "%thread_y", Type::kUW},
    {kBindlessSurface, "%bss", Type::kUD},
    {"S31", "%bindless_sampler", Type::kUD},
});

// `(dword >> shift) & mask`
struct R0Field {
  std::string_view name;
  int byte;
  int shift;
  uint32_t mask;
};

constexpr auto kR0Fields = std::to_array<R0Field>({
    {"%hw_id", 20, 0, 0x3FF},
    {"%thread_x", 4, 0, 0xFFF},
    {"%thread_y", 4, 12, 0xFFF},
});

Operand ScratchLocation(std::string_view name, Lowering& in) {
  in.NeedWideDescriptors(name);
  return Operand::SpecialRegister(Special::kS0, Abi::kSurfaceByteInS0, Type::kUQ);
}

}  // namespace

std::optional<Operand> Predefined(std::string_view name, Lowering& in) {
  Kernel& kernel = in.kernel;
  if (name == "%null" || name == "V0") return Operand::Null();
  for (const BuiltinName& known : kBuiltinVariables) {
    if (known.name != name) continue;
    const VarId id = kernel.RequireBuiltin(known.builtin);
    return Operand::Variable(id, File::kGrf, known.offset, kernel.variables[id].type);
  }
  for (const ScalarName& known : kScalarVariables) {
    if (known.name != name) continue;
    const int bytes = SizeOf(known.type);
    return Operand::Variable(kernel.AddVariable(known.variable, File::kGrf, known.type, bytes, bytes / 2), File::kGrf,
                             0, known.type);
  }
  if (!name.starts_with('%')) return std::nullopt;
  if (name == "%scratchloc") return ScratchLocation(name, in);
  if (const std::string why = WhyUnsupported(name); !why.empty()) return in.Fail(name, why);
  const std::optional<Special> special = name == "%tsc" ? Special::kTm0 : ParseSpecial(name.substr(1));
  if (!special) return std::nullopt;
  return Operand::SpecialRegister(*special, 0, Type::kUD);
}

void DefineBeforeRead(const Operand& operand, Lowering& in) {
  if (!operand.is_variable() || in.kernel.variables[operand.variable()].size_bytes > 4) return;
  for (const R0Field& field : kR0Fields) {
    if (!in.Names(field.name, operand)) continue;
    const Operand value = in.Lookup(field.name);
    Operand bits = in.R0().Plus(field.byte);
    if (field.shift != 0) {
      in.Emit(MakeNoMask(Opcode::kShr, 1, value, bits, Operand::Immediate(field.shift, Type::kUW)));
      bits = value;
    }
    in.Emit(MakeNoMask(Opcode::kAnd, 1, value, bits, Operand::Immediate(field.mask, value.type)));
    in.MarkInexact();
  }
}

}  // namespace spillway::visa
