#include "visa/asm/assembly.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "visa/asm/dialect.h"
#include "visa/asm/relative_calls.h"
#include "visa/asm/syntax.h"
#include "visa/ir/validate.h"
#include "visa/support/status.h"
#include "visa/text/printer.h"

namespace spillway::visa {
namespace {

constexpr int kCommentColumn = 96;

// `@R_SYM_ADDR_32("name",0x0)`.
absl::StatusOr<Relocation> ParseRelocation(std::string_view text) {
  const std::vector<std::string_view> parts = Split(text, "\"");
  if (parts.size() == 3) {
    if (parts[0] == "@R_SYM_ADDR(") return Relocation{RelocationKind::kAddress, std::string(parts[1])};
    if (parts[0] == "@R_SYM_ADDR_32(") return Relocation{RelocationKind::kAddressLow, std::string(parts[1])};
    if (parts[0] == "@R_SYM_ADDR_32_HI(") return Relocation{RelocationKind::kAddressHigh, std::string(parts[1])};
  }
  return BadInput("unknown relocation ", text);
}

// The source id, the index in the input, and the role of inserted code.
std::string CommentOn(const Instruction& inst) {
  std::string text;
  if (inst.source_id >= 0) Append(text, " $", inst.source_id);
  if (inst.origin.valid()) Append(text, " &", inst.origin.index());
  if (inst.inserted()) Append(text, " inserted: ", NameOf(inst.role));
  return text;
}

std::string LabelAt(InstId id) { return Concat("I", id.index()); }

class Listing {
 public:
  Listing(const Kernel& kernel, const AssemblyOptions& options, const std::vector<RelativeCall>& relative_calls)
      : kernel_(kernel), options_(options) {
    for (const RelativeCall& each : relative_calls) {
      labelled_.insert({each.reads_ip, each.call});
      distances_[each.adds_distance] = Concat(LabelAt(each.reads_ip), "-", LabelAt(each.call));
    }
    for (const Instruction& inst : kernel.instructions) {
      if (NamesWhile(inst.opcode)) named_latches_.insert(inst.src(1).label());
    }
  }

  absl::StatusOr<Assembly> Print() {
    AddLine(Concat("// Assembly by Spillway of ", kernel_.name, " for ", kernel_.target->name(), ", SIMD",
                   kernel_.simd_size, ", ", kernel_.grf_count, " GRFs"));
    AddLine(Concat("// Not scheduled or scoreboarded: iga64 -a -Xauto-deps -p ",
                   kernel_.target->intel().assembler_platform));
    for (const BlockId block : kernel_.blocks.ids()) {
      AddLine(AssemblyLabel(kernel_, block) + ":");
      for (const InstId id : kernel_.blocks[block].instructions) {
        const absl::Status status = AddInstruction(block, id);
        if (!status.ok()) return BadInput(Where(kernel_, kernel_.instructions[id]), ": ", status.message());
      }
    }
    // The machine fetches past the last instruction, and must find a valid one there.
    if (kernel_.instructions.back().end_of_thread && kernel_.target->Has(Workaround::kNopAfterEnd)) {
      SPILLWAY_RETURN_IF_ERROR(AddCode(BlockId(), Serving(kernel_.instructions.back(), Role::kHardware, {})));
    }
    return std::move(assembly_);
  }

 private:
  absl::Status AddInstruction(BlockId block, InstId id) {
    Instruction inst = kernel_.instructions[id];
    if (inst.opcode == Opcode::kWhile && named_latches_.contains(block)) AddLine(LabelAtWhile(block) + ":");
    if (labelled_.contains(id)) {
      AddLine(LabelAt(id) + ":");
    } else if (inst.opcode == Opcode::kStackCall && inst.src(0).is_storage() &&
               DialectOf(*kernel_.target) == Dialect::kXeLp) {
      SPILLWAY_RETURN_IF_ERROR(MakeCallRelative(block, id, inst));
    }
    if (const auto distance = distances_.find(id); distance != distances_.end()) {
      inst.src(1) = Operand::Immediate(0, Type::kD);
      Relocate({RelocationKind::kDistance, distance->second}, id, inst);
    }
    for (const Operand& operand : kernel_.instructions[id].operands)
      SPILLWAY_RETURN_IF_ERROR(Resolve(operand, id, inst));
    SPILLWAY_RETURN_IF_ERROR(AddCode(block, inst));
    if (IsJoin(inst.opcode) && inst.sources().empty()) AddLine(LabelAfterJoin(block) + ":");
    return absl::OkStatus();
  }

  absl::Status Resolve(const Operand& operand, InstId id, Instruction& inst) {
    if (operand.is_variable() || (operand.kind == OperandKind::kAddressOf && !operand.located)) {
      return BadInput("'", kernel_.NameOf(operand.variable()), "' has no register; allocate the kernel first");
    }
    if (operand.kind != OperandKind::kSymbol) return absl::OkStatus();
    const std::string_view symbol = kernel_.text[operand.symbol()];
    if (inst.opcode == Opcode::kStackCall) {
      Relocate({RelocationKind::kCall, std::string(symbol)}, id, inst);
      return absl::OkStatus();
    }
    SPILLWAY_ASSIGN_OR_RETURN(Relocation relocation, ParseRelocation(symbol));
    Relocate(std::move(relocation), id, inst);
    return absl::OkStatus();
  }

  // Xe-LP only calls by distance. That is worked out in the return address, which the call overwrites anyway.
  absl::Status MakeCallRelative(BlockId block, InstId id, Instruction& call) {
    const Operand distance = call.dst().As(Type::kD).AsSource(Region::Scalar());
    Operand minus_ip = Operand::SpecialRegister(Special::kIp, 0, Type::kD);
    minus_ip.negate = true;
    const Instruction subtract = MakeNoMask(Opcode::kAdd, 1, distance, minus_ip, call.src(0).As(Type::kD));
    Instruction adjust = MakeNoMask(Opcode::kAdd, 1, distance, distance, Operand::Immediate(0, Type::kD));
    AddLine(LabelAt(id) + "_ip:");
    SPILLWAY_RETURN_IF_ERROR(AddCode(block, Serving(call, Role::kFrame, subtract)));
    Relocate({RelocationKind::kDistance, Concat(LabelAt(id), "_ip-", LabelAt(id))}, id, adjust);
    SPILLWAY_RETURN_IF_ERROR(AddCode(block, Serving(call, Role::kFrame, adjust)));
    AddLine(LabelAt(id) + ":");
    call.src(0) = distance;
    return absl::OkStatus();
  }

  // For the next line. A compacted instruction would have no room for the value.
  void Relocate(Relocation relocation, InstId id, Instruction& inst) {
    relocation.instruction = id.index();
    relocation.line = lines_ + 1;
    assembly_.relocations.push_back(std::move(relocation));
    inst.no_compact = true;
  }

  absl::Status AddCode(BlockId block, const Instruction& inst) {
    SPILLWAY_ASSIGN_OR_RETURN(const std::string code, SpellInstruction(kernel_, block, inst, options_));
    std::string comment = CommentOn(inst);
    if (const std::vector<Relocation>& all = assembly_.relocations; !all.empty() && all.back().line == lines_ + 1) {
      Append(comment, " relocation: ", NameOf(all.back().kind), " ", all.back().symbol);
    }
    AddLine(comment.empty() ? code : absl::StrFormat("%-*s //%s", kCommentColumn, code, comment));
    return absl::OkStatus();
  }

  void AddLine(std::string_view line) {
    Append(assembly_.text, line, "\n");
    ++lines_;
  }

  const Kernel& kernel_;
  const AssemblyOptions& options_;
  absl::flat_hash_set<InstId> labelled_;
  absl::flat_hash_set<BlockId> named_latches_;  // blocks whose while a break or cont names
  absl::flat_hash_map<InstId, std::string> distances_;
  Assembly assembly_;
  int lines_ = 0;
};

}  // namespace

absl::StatusOr<Assembly> PrintAssembly(const Kernel& lowered, const AssemblyOptions& options) {
  if (!lowered.inexact_lowering.empty()) {
    return BadInput(lowered.path, ": cannot be assembled, because its lowering from vISA is only an estimate (",
                    lowered.inexact_lowering, "); allocate a G4 dump of it instead");
  }
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<RelativeCall> relative_calls, FindRelativeCalls(lowered));
  return Listing(lowered, options, relative_calls).Print();
}

std::string_view NameOf(RelocationKind kind) {
  constexpr std::array<std::string_view, 5> kNames = {"call", "address", "address_low", "address_high", "distance"};
  return kNames[static_cast<int>(kind)];
}

}  // namespace spillway::visa
