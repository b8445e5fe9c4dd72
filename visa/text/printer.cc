#include "visa/text/printer.h"

#include <array>
#include <vector>

#include "absl/strings/str_format.h"
#include "visa/analysis/branches.h"
#include "visa/ir/forms.h"
#include "visa/ir/kernel_attributes.h"
#include "visa/ir/message.h"
#include "visa/support/strings.h"
#include "visa/text/writer.h"

namespace spillway::visa {
namespace {

constexpr std::array<std::string_view, 9> kRoles = {"source", "spill", "fill",  "move",    "remat",
                                                    "setup",  "frame", "guard", "hardware"};
constexpr std::array<std::string_view, 7> kTags = {"CALL", "RETURN", "INIT", "EXIT", "FCALL", "KEEP", "NoMaskWA"};
constexpr size_t kMnemonicColumn = 4;
constexpr size_t kOperandColumn = 25;

void WriteRegister(Writer& out, File file, int byte_offset, Type type, int grf_bytes) {
  if (file == File::kFlag) return out('f', byte_offset / 4, '.', byte_offset % 4 / 2);
  if (file == File::kAddress) return out("a0.", byte_offset / SizeOf(type));
  file == File::kGrf ? out('r') : out("acc");
  out(byte_offset / grf_bytes, '.', byte_offset % grf_bytes / SizeOf(type));
}

std::string DescribeScratchMessage(const Instruction& inst, const ScratchMessage& message) {
  if (message.form == Message::kOword) return message.write ? "oword block write" : "oword block read";
  if (message.form == Message::kHword) {
    return Concat(message.write ? "scratch write" : "scratch read",
                  message.offset_bytes == 0 ? "" : absl::StrFormat("; ImmOff=+0x%X", message.offset_bytes));
  }
  const std::string shape = message.scattered     ? "d32"
                            : message.bytes > 256 ? "d64x64t"
                                                  : Concat("d32x", message.bytes / 4, "t");
  const int offset = inst.message_offset;
  return Concat(message.write ? "store" : "load", ".ugm.", shape,
                message.general ? ".a32u scratch[..][A" : ".a32 ss[..][A",
                offset == 0 ? "" : absl::StrFormat("%c0x%X", offset < 0 ? '-' : '+', std::abs(offset)), "]");
}

class InstructionPrinter {
 public:
  InstructionPrinter(const Kernel& kernel, Writer& out) : kernel_(kernel), out_(out), row_(kernel.grf_bytes()) {}

  // `block` tells a forward goto from a backward one. With `columns`, operands line up as in IGC's dumps.
  void Code(const Instruction& inst, BlockId block, bool columns) {
    const size_t start = out_.size();
    PredicateOf(inst);
    if (columns || out_.size() != start) out_.PadTo(columns ? start + kMnemonicColumn : 0);
    out_(MnemonicOf(inst));
    if (inst.opcode == Opcode::kGoto && block.valid()) out_(inst.sources().back().label() > block ? ".fwd" : ".bwd");
    if (inst.opcode != Opcode::kWait && inst.opcode != Opcode::kNop) {
      out_(" (", int{inst.exec_size});
      if (inst.mask_offset != 0) out_("|M", int{inst.mask_offset});
      out_(')');
    }
    if (inst.condition != Condition::kNone) {
      out_(columns ? "  (" : " (", NameOf(inst.condition), ')');
      inst.writes_flag() ? Flag(inst.flag()) : out_("f0.0");
    }
    Operands(inst, columns ? start + kOperandColumn : 0, columns && !IsSend(inst.opcode) ? "  " : " ");
    Options(inst);
  }

  void Comment(const Instruction& inst) {
    const bool has_origin = kernel_.allocated && inst.origin.valid();
    const bool has_note = IsSend(inst.opcode) || inst.inserted() || inst.note.valid() || inst.precisions.known();
    if (inst.source_id < 0 && !has_origin && !has_note) return;
    out_(" // ");
    if (inst.source_id >= 0) out_('$', inst.source_id, ':');
    if (has_origin) out_('&', inst.origin.index(), ':');
    if (has_note && (inst.source_id >= 0 || has_origin || !IsSend(inst.opcode))) out_("; ");
    if (IsSend(inst.opcode)) return MessageNote(inst);
    if (inst.precisions.known()) return out_(NameOf(inst.precisions));
    out_(inst.inserted() ? NameOf(inst.role) : kernel_.text[inst.note]);
    if (IsScratchIntrinsic(inst.opcode) && inst.note.valid()) out_("; ", kernel_.text[inst.note]);
  }

 private:
  void PredicateOf(const Instruction& inst) {
    if (!inst.predicated()) return out_(inst.no_mask ? "(W)" : "");
    out_(inst.no_mask ? "(W&" : "(", inst.predicate_inverted ? "!" : "");
    Flag(inst.flag());
    if (inst.predicate != Predicate::kPerChannel) out_(inst.predicate == Predicate::kAny ? ".any" : ".all");
    if (inst.predicate_group != 0) out_(int{inst.predicate_group}, 'h');
    out_(')');
  }

  void Flag(const Operand& flag) {
    if (flag.is_variable()) return out_(kernel_.NameOf(flag.variable()), '.', flag.offset / 2);
    WriteRegister(out_, File::kFlag, flag.offset, Type::kUW, row_);
  }

  void Operands(const Instruction& inst, size_t column, std::string_view separator) {
    bool first = true;
    const auto print = [&](const Operand& operand, std::string_view prefix) {
      first ? out_.PadTo(column) : out_(separator);
      first = false;
      if (!prefix.empty()) out_(prefix);
      OperandOf(operand);
    };
    if (inst.dst().present()) print(inst.dst(), inst.saturate ? "(sat)" : "");
    if (IsGeneralSend(inst.opcode)) {
      for (const int i : {0, 1, 2, 4}) {
        if (i < 2 || inst.src(i).is_storage()) print(inst.src(i), "");
      }
      out_(separator);
      return out_.Hex(inst.descriptor().bits());
    }
    for (const Operand& source : inst.sources()) print(source, "");
    if (IsScratchIntrinsic(inst.opcode))
      out_(separator, inst.frame_relative ? "FP[" : "Scratch[", inst.scratch_offset / row_, 'x', row_, ']');
  }

  void OperandOf(const Operand& operand) {
    switch (operand.kind) {
      case OperandKind::kLabel:
        return out_(kernel_.NameOf(operand.label()));
      case OperandKind::kAddressOf:
        return AddressOf(operand);
      case OperandKind::kSymbol:
        out_(kernel_.text[operand.symbol()]);
        break;
      case OperandKind::kImmediate:
        out_.Hex(operand.bits());
        break;
      default:
        if (operand.negate) out_('-');
        if (operand.absolute) out_("(abs)");
        if (operand.indirect) out_("r[");
        Base(operand, operand.indirect ? Type::kUW : operand.type);
        if (operand.indirect) out_(", ", int{operand.displacement}, ']');
        RegionOf(operand);
    }
    if (operand.type != Type::kNone) out_(':', NameOf(operand.type));
  }

  void AddressOf(const Operand& operand) {
    out_('&', kernel_.NameOf(operand.variable()));
    if (operand.located) {
      const Type type = kernel_.variables[operand.variable()].type;
      out_('(');
      WriteRegister(out_, File::kGrf, operand.offset, type, row_);
      out_(':', NameOf(type), ')');
    }
    out_('+', int{operand.displacement});
  }

  void Base(const Operand& operand, Type type) {
    if (operand.kind == OperandKind::kNull) return out_("null");
    if (operand.is_variable()) {
      return out_(kernel_.NameOf(operand.variable()), '(', operand.offset / row_, ',',
                  operand.offset % row_ / SizeOf(type), ')');
    }
    if (operand.file == File::kSpecial) {
      out_(NameOf(static_cast<Special>(operand.id)));
      if (static_cast<Special>(operand.id) != Special::kIp) out_('.', operand.offset / SizeOf(type));
      return;
    }
    const bool payload =
        operand.style == RegionStyle::kNone && operand.macro_acc == Operand::kPlain && !operand.indirect;
    if (payload && operand.file == File::kGrf && operand.offset % row_ == 0) return out_('r', operand.offset / row_);
    WriteRegister(out_, operand.file, operand.offset, type, row_);
  }

  void RegionOf(const Operand& operand) {
    const int vertical = operand.region.vertical;
    const int width = operand.region.width;
    const int horizontal = operand.region.horizontal;
    if (vertical == Region::kPerAddress) {
      out_('<', width, ',', horizontal, '>');
    } else if (operand.style == RegionStyle::kStride) {
      out_('<', vertical, '>');
    } else if (operand.style == RegionStyle::kVerticalHorizontal) {
      out_('<', vertical, ';', horizontal, '>');
    } else if (operand.style == RegionStyle::kFull) {
      out_('<', vertical, ';', width, ',', horizontal, '>');
    }
    if (operand.macro_acc == Operand::kNoAcc) out_(".noacc");
    if (operand.macro_acc >= 0) out_(".acc", int{operand.macro_acc});
  }

  void Options(const Instruction& inst) {
    std::string_view separator = " {";
    const auto option = [&](bool set, std::string_view name) {
      if (set) out_(std::exchange(separator, ", "), name);
    };
    option(inst.end_of_thread, "EOT");
    option(inst.writes_accumulator, "AccWrEn");
    option(inst.atomic, "Atomic");
    option(inst.no_compact, "NoCompact");
    if (inst.hints != 0) std::ranges::for_each(kHints, [&](Hint hint) { option(inst.Has(hint), NameOf(hint)); });
    if (separator == ", ") out_('}');
  }

  void MessageNote(const Instruction& inst) {
    bool hword = false;
    if (const std::optional<ScratchMessage> message = DecodeScratch(inst); message && inst.inserted()) {
      out_(DescribeScratchMessage(inst, *message));
      hword = message->form == Message::kHword;
    } else {
      out_(kernel_.text[inst.note]);
    }
    out_("; dstLen=", int{inst.dst_rows}, ", src0Len=", int{inst.src0_rows}, ", src1Len=", int{inst.src1_rows});
    if (!inst.inserted()) return;
    const int unit = hword ? kHwordBytes : row_;
    out_(inst.dst_rows == 0 ? "; spill to " : "; fill from ", inst.frame_relative ? "FP[" : "offset[",
         inst.scratch_offset / unit, '*', unit, ']');
  }

  const Kernel& kernel_;
  Writer& out_;
  int row_;
};

void WriteOrder(std::span<const int> order, Writer& out) {
  constexpr int kRunsOfLine = 12;
  for (int first = 0, last = 0, runs = 0; first < Count(order); first = ++last) {
    while (last + 1 < Count(order) && order[last + 1] == order[last] + 1) ++last;
    out(runs % kRunsOfLine == 0 ? "//.instruction_order " : " ", order[first]);
    if (last != first) out('-', order[last]);
    if (++runs % kRunsOfLine == 0 || last + 1 == Count(order)) out('\n');
  }
}

void WriteDeclare(const Kernel& kernel, VarId id, Writer& out) {
  const Variable& variable = kernel.variables[id];
  out("//.declare ", kernel.NameOf(id), " (",
      variable.number >= 0 ? variable.number : id.index() + kernel.variables.size() + 34, ")  rf=");
  variable.file == File::kFlag ? out('f', int{variable.flag_bits}, ' ')
                               : out(variable.file == File::kAddress ? 'a' : 'r');
  out(" size=", variable.size_bytes, " type=", NameOf(variable.type));
  if (variable.alias.valid()) out(" alias=", kernel.NameOf(variable.alias), '+', variable.alias_offset);
  out(" align=", int{variable.align_words}, " words");
  if (variable.placed()) {
    out(" (");
    WriteRegister(out, variable.file, variable.location, variable.type, kernel.grf_bytes());
    out(')');
  } else if (variable.spilled) {
    out(" (spilled)");
  }
  if (variable.no_spill) out(" NoSpill");
  if (variable.input || variable.output)
    out(variable.input && variable.output ? " Input_Output" : variable.input ? " Input" : " Output");
  out(variable.builtin == Builtin::kNone ? "\n" : " IsBuiltin\n");
}

// Built-in variables need no declare until they have a register, and those of the ABI never do.
bool NeedsDeclare(const Kernel& kernel, const Variable& variable) {
  if (!IsAllocated(variable.file) || kernel.text[variable.name].empty()) return false;
  if (variable.builtin != Builtin::kNone)
    return kernel.allocated && variable.builtin < Builtin::kArg && (variable.placed() || variable.spilled);
  return !kernel.allocated || variable.placed() || variable.spilled;
}

void WriteBlockHeader(const Kernel& kernel, const PrintedEdges& edges, BlockId id, Writer& out) {
  const Block& block = kernel.blocks[id];
  out("BB", block.number);
  std::string_view separator = " [";
  for (int tag = 0; tag < Count(kTags); ++tag) {
    if (block.Has(static_cast<BlockTag>(tag))) out(std::exchange(separator, ","), kTags[tag]);
  }
  out(block.tags != 0 ? "] \tPreds: " : "\tPreds: ");
  for (const BlockId other : edges.predecessors[id]) out("BB", kernel.blocks[other].number, ' ');
  out("\tSuccs: ");
  for (const BlockId other : edges.successors[id]) out("BB", kernel.blocks[other].number, ' ');
  out('\n');
  if (block.label.valid()) out(kernel.text[block.label], ":\n");
  if (block.frequency > 0) out("//.frequency ", block.frequency, '\n');
}

template <typename Enum, size_t kCount>
std::optional<Enum> Find(const std::array<std::string_view, kCount>& names, std::string_view name) {
  const auto* const found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

}  // namespace

std::string PrintKernel(const Kernel& kernel) {
  Writer out(size_t{128} * kernel.instructions.size() + size_t{80} * kernel.variables.size());
  out("//.platform ", kernel.target->name(), "\n//.thread_config numGRF=", kernel.grf_count, "\n//.full_options \"",
      kernel.options_text, "\"\n.kernel ", kernel.name, '\n');
  if (kernel.attributes.cm) out("//.kernel_attr Target=\"cm\"\n");
  if (!kernel.attributes.keeps_other_channels() && LooksLikeCm(kernel)) out("//.kernel_attr Target=\"3d\"\n");
  if (kernel.attributes.separate_spill_surface) out("//.kernel_attr SepSpillPvtSS\n");
  if (const std::string sizes = NameOf(kernel.attributes.sizes); !sizes.empty()) out("//.kernel_attr ", sizes, '\n');
  if (kernel.private_bytes != 0 || kernel.attributes.states_private_bytes)
    out("//.private_bytes ", kernel.private_bytes, '\n');
  WriteOrder(kernel.order, out);
  for (const VarId id : kernel.variables.ids()) {
    if (NeedsDeclare(kernel, kernel.variables[id])) WriteDeclare(kernel, id, out);
  }
  out("\n// simdSize = ", kernel.simd_size, "\n\n");
  const PrintedEdges edges = EdgesForPrinting(kernel);
  InstructionPrinter printer(kernel, out);
  for (const BlockId block : kernel.blocks.ids()) {
    WriteBlockHeader(kernel, edges, block, out);
    for (const InstId id : kernel.blocks[block].instructions) {
      printer.Code(kernel.instructions[id], block, /*columns=*/true);
      printer.Comment(kernel.instructions[id]);
      out('\n');
    }
    out("\n\n");
  }
  return std::move(out).Finish();
}

std::string PrintInstruction(const Kernel& kernel, const Instruction& inst) {
  Writer out;
  InstructionPrinter(kernel, out).Code(inst, BlockId(), /*columns=*/false);
  return std::move(out).Finish();
}

std::string PrintRegister(File file, int byte_offset, Type type, int grf_bytes) {
  Writer out;
  WriteRegister(out, file, byte_offset, type, grf_bytes);
  return std::move(out).Finish();
}

std::string MnemonicOf(const Instruction& inst) {
  const std::string_view name = InfoOf(inst.opcode).name;
  if (IsSend(inst.opcode)) return Concat(name, ".", NameOf(inst.shared_function()));
  if (IsDpas(inst.opcode)) return Concat(name, ".", inst.function, "x", inst.repeat_count);
  if (inst.opcode == Opcode::kMath) return Concat(name, ".", NameOf(inst.math_function()));
  if (inst.opcode == Opcode::kBfn) return absl::StrFormat("bfn.0x%X", inst.function);
  if (IsScratchIntrinsic(inst.opcode)) return Concat(name, ".", inst.src0_rows + inst.dst_rows);
  return FormCountOf(inst.opcode) == 0 ? std::string(name) : Concat(name, ".", NameOfForm(inst.opcode, inst.function));
}

std::string_view NameOf(Role role) { return kRoles[static_cast<int>(role)]; }
std::optional<Role> ParseRole(std::string_view name) { return Find<Role>(kRoles, name); }
std::optional<BlockTag> ParseBlockTag(std::string_view name) { return Find<BlockTag>(kTags, name); }

}  // namespace spillway::visa
