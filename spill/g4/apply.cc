#include "spill/g4/apply.h"

#include <algorithm>
#include <array>
#include <bit>

#include "spill/g4/messages.h"
#include "spill/g4/settings.h"
#include "visa/ir/edits.h"
#include "visa/ir/footprint.h"
#include "visa/support/strings.h"

namespace spillway::g4 {
namespace {

using host::EditKind;
using host::PlaceKind;
using visa::File;
using visa::InstId;
using visa::Instruction;
using visa::Opcode;
using visa::Operand;
using visa::Role;
using visa::Type;
using visa::VarId;

class Applier {
 public:
  Applier(const host::Answer& answer, Lowered& lowered, ScratchAccess& scratch, visa::Kernel& kernel,
          std::vector<MovedBytes>* moved)
      : answer_(answer),
        lowered_(lowered),
        problem_(lowered.problem),
        scratch_(scratch),
        kernel_(kernel),
        moved_(moved) {
    for (const File file : {File::kGrf, File::kFlag, File::kAddress})
      row_bytes_[static_cast<int>(file)] = RowBytesOf(kernel, file);
  }

  void Run() {
    AddTemporaries();
    for (const host::Edit& edit : answer_.edits) Emit(edit);
    for (const InstId id : kernel_.instructions.ids())
      Place(id, answer_.places.data() + problem_.instructions[id.index()].first_operand, kernel_.instructions[id]);
    edits_.Apply(kernel_);
    for (int index = 0; index < Count(answer_.homes); ++index)
      NoteHome(lowered_.variables[index], answer_.homes[index]);
  }

 private:
  int ByteOf(const host::Place& place, File file) const {
    return place.kind == PlaceKind::kRegister ? place.number * row_bytes_[static_cast<int>(file)] + place.byte
                                              : place.byte;
  }

  // Each is named after a variable that it stands in for.
  void AddTemporaries() {
    if (answer_.temporaries.empty()) return;
    const int first = Count(problem_.variables);
    std::vector<VarId> originals(answer_.temporaries.size());
    const auto note = [&](const host::Place& place, int variable) {
      if (place.kind == PlaceKind::kVariable && place.number >= first)
        originals[place.number - first] = lowered_.variables[variable];
    };
    for (const host::Edit& edit : answer_.edits) {
      for (const host::Part& part : PartsOf(edit)) note(edit.to, part.variable);
    }
    for (int index = 0; index < Count(problem_.operands); ++index)
      note(answer_.places[index], problem_.operands[index].variable);
    for (int index = 0; index < Count(originals); ++index) AddTemporary(answer_.temporaries[index], originals[index]);
  }

  void AddTemporary(const host::Variable& temporary, VarId original) {
    const visa::Target& target = *kernel_.target;
    const File file =
        FileNumbered(kernel_, target.FactsOf(target.FactsOf(visa::ClassId(temporary.register_class)).bank).file);
    const bool is_alike = original.valid() && kernel_.variables[original].file == file;
    const std::string name =
        Concat("SP_", original.valid() ? kernel_.NameOf(original) : NameOf(file), "_t", kernel_.variables.size());
    const Type type = is_alike ? kernel_.variables[original].type : Type::kUW;
    lowered_.variables.push_back(kernel_.AddVariable(name, file,
                                                     temporary.size_bytes % SizeOf(type) == 0 ? type : Type::kUW,
                                                     temporary.size_bytes, CeilDiv(temporary.alignment_bytes, 2)));
  }

  void NoteHome(VarId id, const host::Home& home) {
    if (!id.valid() || kernel_.variables[id].placed()) return;
    visa::Variable& variable = kernel_.variables[id];
    variable.spilled |= home.wanders;
    if (home.place.kind == PlaceKind::kRegister) variable.location = ByteOf(home.place, variable.file);
  }

  // `places` are those of the instruction's operands in the problem.
  void Place(InstId id, const host::Place* places, Instruction& inst) const {
    const int first = problem_.instructions[id.index()].first_operand;
    const int end = id.next() < kernel_.instructions.next_id() ? problem_.instructions[id.index() + 1].first_operand
                                                               : Count(problem_.operands);
    const std::optional<visa::Port>* const ports = lowered_.ports.data() + first;
    const host::Operand* const operands = problem_.operands.data() + first;
    for (int i = 0; i < end - first; ++i) {
      if (ports[i]) Place(operands[i], places[i], inst[*ports[i]]);
    }
  }

  void Place(const host::Operand& lowered, const host::Place& place, Operand& operand) const {
    const int fixed_byte = problem_.variables[lowered.variable].fixed_byte;
    if (fixed_byte == host::kNone && place.kind == PlaceKind::kRegister && operand.file == File::kGrf) {
      operand.offset += ByteOf(place, File::kGrf) - lowered.offset;
      operand.kind = visa::OperandKind::kRegister;
      operand.id = 0;
      return;
    }
    const int byte_in_variable = operand.file == File::kFlag ? lowered.offset / 8 : lowered.offset;
    const int base = ByteOf(place, operand.file) - byte_in_variable;
    // A pre-assigned variable that has not moved keeps its name for now.
    if (place.kind == PlaceKind::kRegister && base == fixed_byte && fixed_byte != host::kNone) return;
    operand.offset += operand.is_variable() ? base : base - fixed_byte;
    const bool is_register = place.kind == PlaceKind::kRegister;
    operand.kind = is_register ? visa::OperandKind::kRegister : visa::OperandKind::kVariable;
    operand.id = is_register ? 0 : lowered_.variables[place.number].index();
  }

  // Spill code moves whole rows, so a variable that it names has to have them.
  Operand OperandOf(const host::Place& place, int bytes) {
    const File file = FileNumbered(kernel_, place.file);
    if (place.kind == PlaceKind::kRegister) return Operand::Register(file, ByteOf(place, file), Type::kUD);
    const VarId id = lowered_.variables[place.number];
    visa::Variable& variable = kernel_.variables[id];
    variable.size_bytes = std::max(variable.size_bytes, place.byte + bytes);
    if (file == File::kFlag) variable.flag_bits = static_cast<uint8_t>(8 * variable.size_bytes);
    return Operand::Variable(id, file, place.byte, Type::kUD);
  }

  std::span<const host::Part> PartsOf(const host::Edit& edit) const {
    return std::span(answer_.parts).subspan(edit.first_part, edit.part_count);
  }

  // For an instruction that moves some of the edit's bytes.
  visa::TextId NoteFor(const host::Edit& edit, int begin, int end) {
    const size_t first = moved_->size();
    std::string text;
    for (const host::Part& part : PartsOf(edit)) {
      const VarId id = lowered_.variables[part.variable];
      if (!id.valid()) continue;
      const int at = std::max(begin, part.at);
      const int offset = part.offset + at - part.at;
      const int size = std::min(std::min(end, part.at + part.size) - at, kernel_.variables[id].size_bytes - offset);
      if (size <= 0) continue;
      moved_->push_back({{}, id, offset, size, at - begin});
      Append(text, text.empty() ? "" : " ", kernel_.NameOf(id), "+", offset, ":", size);
    }
    const visa::TextId note = text.empty() ? visa::TextId() : kernel_.text.Add(text);
    for (MovedBytes& bytes : std::span(*moved_).subspan(first)) bytes.note = note;
    return note;
  }

  void Insert(const host::Edit& edit, Instruction inst, int begin, int end) {
    inst.note = moved_ == nullptr ? visa::TextId() : NoteFor(edit, begin, end);
    edits_.Insert(visa::BlockId(edit.block), InstId(edit.before), inst);
  }

  void Emit(const host::Edit& edit) {
    const Instruction& served = kernel_.instructions[InstId(edit.instruction)];
    if (edit.kind == EditKind::kRepeat) return EmitRepeat(edit, served);
    // A copy onto itself in the input is there for a reason of its own, such as a hardware workaround.
    if (edit.kind == EditKind::kDropCopy && (served.inserted() || CopiesOntoItself(served))) return;
    if (edit.kind == EditKind::kDropCopy || edit.kind == EditKind::kDropDefinition)
      return edits_.Delete(InstId(edit.instruction));
    if (edit.from.kind == PlaceKind::kMemory || edit.to.kind == PlaceKind::kMemory) return EmitIntrinsic(edit, served);
    EmitCopy(edit, served);
  }

  static bool CopiesOntoItself(const Instruction& copy) {
    const Operand& from = copy.src(0);
    return copy.dst().kind == from.kind && copy.dst().id == from.id && copy.dst().offset == from.offset;
  }

  // Copies in the largest parts that a mov allows, in the order that is safe if the two sides overlap.
  void EmitCopy(const host::Edit& edit, const Instruction& served) {
    const int bytes = edit.size_bytes;
    const Operand to = OperandOf(edit.to, bytes);
    const Operand from = OperandOf(edit.from, bytes);
    const Role role = edit.kind == EditKind::kSpill  ? Role::kSpill
                      : edit.kind == EditKind::kFill ? Role::kFill
                                                     : Role::kMove;
    const File file = role == Role::kSpill ? from.file : to.file;
    const int row_bytes = row_bytes_[static_cast<int>(file)];
    const bool overlap = role == Role::kMove && std::abs(to.offset - from.offset) < bytes;
    const int widest = file == File::kGrf    ? (overlap ? 1 : 2) * row_bytes
                       : file == File::kFlag ? row_bytes
                                             : kernel_.grf_bytes();
    for (int done = 0; done < bytes;) {
      const int part = std::min(widest, static_cast<int>(std::bit_floor(static_cast<unsigned>(bytes - done))));
      const int at = overlap && to.offset > from.offset ? bytes - done - part : done;
      const Type type = file == File::kGrf || (file == File::kFlag && part == 4) ? Type::kUD : Type::kUW;
      const Instruction copy =
          MakeNoMask(Opcode::kMov, part / SizeOf(type), to.Plus(at).As(type), from.Plus(at).As(type));
      Insert(edit, Serving(served, role, copy), at, at + part);
      done += part;
    }
  }

  void EmitIntrinsic(const host::Edit& edit, const Instruction& served) {
    const bool store = edit.kind == EditKind::kSpill;
    Instruction inst =
        MakeIntrinsic(store ? Opcode::kSpill : Opcode::kFill, OperandOf(store ? edit.from : edit.to, edit.size_bytes),
                      edit.size_bytes / kernel_.grf_bytes(), scratch_.base.count + (store ? edit.to : edit.from).byte);
    inst.frame_relative = scratch_.frame_relative;
    if (edit.masked) {
      inst.no_mask = false;
      inst.exec_size = served.exec_size;
      inst.mask_offset = served.mask_offset;
    }
    if (edit.address_register != host::kNone) scratch_.address_grfs.push_back(edit.address_register);
    Insert(edit, Serving(served, inst.role, inst), 0, edit.size_bytes);
  }

  void EmitRepeat(const host::Edit& edit, Instruction inst) {
    inst.role = Role::kRemat;
    inst.no_mask = true;
    if (inst.dst().file == File::kGrf) inst.mask_offset = 0;
    Place(InstId(edit.instruction), answer_.repeat_places.data() + edit.first_place, inst);
    Insert(edit, inst, 0, edit.size_bytes);
  }

  const host::Answer& answer_;
  Lowered& lowered_;
  const host::Problem& problem_;
  ScratchAccess& scratch_;
  visa::Kernel& kernel_;
  std::vector<MovedBytes>* moved_;
  std::array<int, visa::kAllocatedFiles> row_bytes_{};
  visa::Edits edits_;
};

}  // namespace

void Apply(const host::Answer& answer, Lowered& lowered, ScratchAccess& scratch, visa::Kernel& kernel,
           std::vector<MovedBytes>* moved) {
  Applier(answer, lowered, scratch, kernel, moved).Run();
}

}  // namespace spillway::g4
