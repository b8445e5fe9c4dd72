#include "visa/lower/control_flow.h"

#include <utility>

#include "visa/ir/abi.h"
#include "visa/ir/kernel_attributes.h"
#include "visa/ir/validate.h"
#include "visa/lower/instructions.h"
#include "visa/lower/operands.h"
#include "visa/support/limits.h"
#include "visa/support/status.h"

namespace spillway::visa {
namespace {

// The address of a function, in the size that the ABI has for it.
Operand CallTarget(const Operand& address, Lowering& in) {
  if (Abi(in.kernel).target_bytes() == 4) return address.As(Type::kUD);
  if (SizeOf(address.type) == 8) return address;
  const Operand wide = in.Temporary(File::kGrf, Type::kUQ, 8);
  in.Emit(MakeNoMask(Opcode::kMov, 1, wide, address));
  return wide.AsSource(Region::Scalar());
}

}  // namespace

Operand ControlFlow::LabelNamed(std::string_view name) {
  const auto [known, added] = label_index_.try_emplace(name, Count(labels_));
  if (added) labels_.push_back({name, BlockId()});
  return Operand::Label(BlockId(known->second));
}

void ControlFlow::StartRoutine() {
  EndRoutine();
  in_subroutine_ = starts_subroutine_ = !in_.kernel.instructions.empty();
}

void ControlFlow::DefineLabel(std::string_view name) {
  Kernel& kernel = in_.kernel;
  const int index = LabelNamed(name).id;
  if (labels_[index].block.valid()) in_.Fail(name, Concat("label '", name, "' is defined twice"));
  if (kernel.blocks.size() >= kMaxBlocks) in_.Fail(name, Concat("more than ", kMaxBlocks, " blocks"));
  labels_[index].block = kernel.StartBlock(name);
  in_.constant_states.clear();
  if (std::exchange(starts_subroutine_, false)) kernel.blocks.back().Tag(BlockTag::kInit);
}

// One channel stands for all: the branch is uniform.
void ControlFlow::EmitJump(const Operand& target) {
  const Statement& statement = in_.statement;
  Instruction jump = in_.Start(statement.exec_size == 1 || statement.no_mask ? Opcode::kJmpi : Opcode::kGoto);
  jump.src(0) = target;
  if (jump.opcode == Opcode::kJmpi) {
    jump.exec_size = 1;
    jump.no_mask = true;
  }
  in_.Emit(jump);
}

// switchjmp (M1, 1) index (label0, label1, ...), as a chain of comparisons in place of a table.
void ControlFlow::LowerSwitch() {
  in_.ExpectOperands(2);
  in_.MarkInexact();
  const Operand index = ReadSource(in_.Word(0), in_);
  const std::vector<std::string_view> cases = Split(in_.Word(1), "(, )");
  for (int i = 0; i < Count(cases); ++i) {
    Instruction jump = in_.StartUnpredicated(Opcode::kJmpi);
    jump.no_mask = true;
    jump.src(0) = LabelNamed(cases[i]);
    if (i + 1 < Count(cases)) {
      Instruction test = MakeNoMask(Opcode::kCmp, 1, Operand::Null(), index, Operand::Immediate(i, Type::kUD));
      test.condition = Condition::kEq;
      jump.flag() = test.flag() = in_.Temporary(File::kFlag, Type::kUW, 2);
      jump.predicate = Predicate::kPerChannel;
      in_.Emit(test);
    }
    in_.Emit(jump);
  }
}

// The sizes after a stack call's target are not kept: the IR finds them from the uses of %arg and %retval.
void ControlFlow::LowerCall() {
  const std::string_view name = in_.statement.name;
  Instruction call = in_.Start(name == "call" ? Opcode::kCall : Opcode::kStackCall);
  if (name == "call") {
    call.src(0) = LabelNamed(in_.Word(0));
  } else if (name == "ifcall") {
    call.src(0) = CallTarget(ReadSource(in_.Word(0), in_).AsSource(Region::Scalar()), in_);
    in_.MarkInexact();
  } else {
    call.src(0).kind = OperandKind::kSymbol;
    call.src(0).id = in_.kernel.text.Add(in_.Word(0)).index();
  }
  if (call.opcode == Opcode::kStackCall) {
    const auto rows = [this](int word) {
      return word < Count(in_.statement.operands) ? ParseNumber(in_.Word(word), 0, RegisterSet::kSize) : std::nullopt;
    };
    call.note = in_.kernel.text.Add(NameOf(CallSizes{rows(1), rows(2)}));
  }
  in_.Emit(call);
  in_.constant_states.clear();
}

void ControlFlow::LowerReturn() {
  if (returns_++ == 0) {
    exit_ = Operand::Label(BlockId(Count(labels_)));
    labels_.emplace_back();
  }
  EmitJump(exit_);
}

bool ControlFlow::LowerBranch() {
  const std::string_view name = in_.statement.name;
  if (name == "goto" || name == "jmp") {
    in_.ExpectOperands(1);
    EmitJump(LabelNamed(in_.Word(0)));
  } else if (name == "switchjmp") {
    LowerSwitch();
  } else if (name == "call" || name == "fcall" || name == "ifcall") {
    LowerCall();
  } else if (name == "ret" || name == "fret") {
    LowerReturn();
  } else {
    return false;
  }
  return true;
}

void ControlFlow::EmitExit() {
  in_.statement = {};
  in_.statement.mnemonic = "ret";
  if (!in_subroutine_ && !is_function_) return EmitEndOfThread(in_);
  Instruction exit;
  exit.opcode = in_subroutine_ ? Opcode::kReturn : Opcode::kStackReturn;
  exit.exec_size = static_cast<uint8_t>(std::max(in_.kernel.simd_size, 1));
  in_.Emit(exit);
}

// The compiler leaves the labels of deleted blocks after a routine's last instruction.
void ControlFlow::DropTrailingLabels() {
  Kernel& kernel = in_.kernel;
  while (kernel.blocks.back().instructions.empty()) {
    labels_[LabelNamed(kernel.text[kernel.blocks.back().label]).id].block = BlockId();
    kernel.blocks.Resize(kernel.blocks.size() - 1);
  }
}

void ControlFlow::EndRoutine() {
  Kernel& kernel = in_.kernel;
  if (kernel.instructions.empty()) return;
  DropTrailingLabels();
  const Instruction last = kernel.instructions.back();
  if (in_.InOpenBlock() || last.predicated() || IsCall(last.opcode)) {
    in_.Fail({}, "the code ends without ret: is the file truncated?");
  }
  if (in_.failed() || returns_ == 0) return;
  if (last.src(0) == exit_) {
    kernel.instructions.Resize(kernel.instructions.size() - 1);
    kernel.blocks.back().instructions.last = kernel.instructions.next_id();
    --returns_;
  }
  if (std::exchange(returns_, 0) > 0) labels_[exit_.id].block = kernel.StartBlock({});
  const InstId first = kernel.instructions.next_id();
  EmitExit();
  for (const InstId id : IdRange<InstId>{first, kernel.instructions.next_id()}) {
    kernel.instructions[id] = Serving(last, Role::kSource, kernel.instructions[id]);
  }
}

absl::Status ControlFlow::Finish() {
  EndRoutine();
  SPILLWAY_RETURN_IF_ERROR(in_.error);
  for (Instruction& inst : in_.kernel.instructions) {
    if (inst.src(0).kind != OperandKind::kLabel) continue;
    const Label& label = labels_[inst.src(0).id];
    if (!label.block.valid()) {
      return BadInput(Where(in_.kernel, inst), ": label '", label.name, "' is not defined: is the file truncated?");
    }
    inst.src(0) = Operand::Label(label.block);
  }
  return absl::OkStatus();
}

}  // namespace spillway::visa
