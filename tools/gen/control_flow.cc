// The branches and loops of BodyWriter. A SIMD branch names two blocks: the nearest at which channels may be waiting,
// and then the one at which the channels that take it will wait.
#include "tools/gen/body.h"
#include "tools/gen/statements.h"

namespace spillway::gen {
namespace {

// The chances that a vector outlives the region that defines it.
constexpr int kLeakFromBranch = 8;
constexpr int kLeakFromLoop = 35;

}  // namespace

void BodyWriter::WriteControl(int size) {
  Random& random = draft_.random;
  if (random.Percent(style_.loop_percent)) return random.Percent(15) ? WriteIrreducibleLoop(size) : WriteLoop(size);
  return random.Percent(20) ? WriteUniformIf(size) : WriteIf(size);
}

Instruction BodyWriter::Conditional(Opcode opcode, std::initializer_list<Operand> labels) {
  const bool uniform = opcode == Opcode::kJmpi;
  const Operand flag = !uniform && draft_.random.Percent(30) ? draft_.AnyFlag() : Compare(draft_, uniform);
  Instruction branch = Predicated(draft_.Make(opcode, Operand(), labels), flag, draft_.random.Percent(50));
  branch.no_mask = uniform;
  if (uniform) branch.exec_size = 1;
  if (draft_.Rarely(8)) {
    branch.predicate = draft_.random.OneOf({Predicate::kAny, Predicate::kAll});
    branch.predicate_group = static_cast<uint8_t>(draft_.random.OneOf({draft_.simd(), 0}));
  }
  return branch;
}

void BodyWriter::NoteNesting() { draft_.set_nested(style_.function || routine_ != 0 || joins_.size() > 1); }

void BodyWriter::EndBlock(const Instruction& branch) {
  draft_.Emit(branch);
  NoteNesting();
  draft_.Place(draft_.NewLabel());
}

// Starts the block at which the channels of the innermost construct wait.
void BodyWriter::Join(Label label) {
  joins_.pop_back();
  NoteNesting();
  draft_.Place(label);
  Instruction join = draft_.Make(style_.structured ? Opcode::kEndif : Opcode::kJoin, Operand(), {});
  if (!style_.structured && !joins_.empty()) join.src(0) = Builder::To(joins_.back());
  draft_.Emit(join);
}

void BodyWriter::WriteIf(int size) {
  const bool has_else = draft_.random.Percent(55);
  const Label end = draft_.NewLabel();
  const Label other = has_else ? draft_.NewLabel() : end;
  const Operand to_end = Builder::To(end);
  const Operand to_other = Builder::To(other);
  joins_.push_back(end);
  if (has_else && !style_.structured) joins_.push_back(other);
  EndBlock(style_.structured ? Conditional(Opcode::kIf, {to_other, to_end})
                             : Conditional(Opcode::kGoto, {to_other, to_other}));
  WriteRegion(has_else ? size / 2 : size, kLeakFromBranch);
  if (has_else && style_.structured) {
    draft_.Emit(draft_.Make(Opcode::kElse, Operand(), {to_end, to_end}));
    draft_.Place(other);
  } else if (has_else) {
    draft_.Emit(draft_.Make(Opcode::kGoto, Operand(), {to_other, to_end}));
    Join(other);
  }
  if (has_else) WriteRegion(size / 2, kLeakFromBranch);
  Join(end);
}

void BodyWriter::WriteUniformIf(int size) {
  const Label other = draft_.NewLabel();
  EndBlock(Conditional(Opcode::kJmpi, {Builder::To(other)}));
  WriteRegion(size / 2, kLeakFromBranch);
  if (draft_.random.Percent(50)) return draft_.Place(other);
  const Label end = draft_.NewLabel();
  Instruction jump = draft_.Make(Opcode::kJmpi, Operand(), {Builder::To(end)});
  jump.exec_size = 1;
  jump.no_mask = true;
  draft_.Emit(jump);
  draft_.Place(other);
  WriteRegion(size / 2, kLeakFromBranch);
  draft_.Place(end);
}

void BodyWriter::WriteLoop(int size) {
  const Label head = draft_.NewLabel();
  const Loop loop{draft_.NewLabel(), draft_.NewLabel()};
  const Operand to_head = Builder::To(head);
  if (!style_.structured) joins_.push_back(loop.exit);
  joins_.push_back(loop.latch);
  loops_.push_back(loop);
  NoteNesting();
  draft_.Place(head);
  WriteRegion(size, kLeakFromLoop);
  loops_.pop_back();
  if (style_.structured) {
    // The hardware may run this block with no channel on, so it holds nothing else.
    draft_.Place(loop.latch);
    draft_.Emit(draft_.UnderAnyFlag(draft_.Make(Opcode::kWhile, Operand(), {to_head, to_head})));
    joins_.pop_back();
    NoteNesting();
    return draft_.Place(loop.exit);
  }
  Join(loop.latch);
  draft_.Emit(draft_.random.Percent(25) ? Conditional(Opcode::kJmpi, {to_head})
                                        : Conditional(Opcode::kGoto, {Builder::To(loop.exit), to_head}));
  Join(loop.exit);
}

// A loop with a second entry in its middle.
void BodyWriter::WriteIrreducibleLoop(int size) {
  const bool uniform = style_.structured || draft_.random.Percent(30);
  const Label head = draft_.NewLabel();
  const Label middle = draft_.NewLabel();
  const Label exit = draft_.NewLabel();
  const auto branch = [&](Label nearest, Label target) {
    draft_.Emit(uniform ? Conditional(Opcode::kJmpi, {Builder::To(target)})
                        : Conditional(Opcode::kGoto, {Builder::To(nearest), Builder::To(target)}));
  };
  const auto arrive = [&](Label label) { uniform ? draft_.Place(label) : Join(label); };
  if (!uniform) joins_.insert(joins_.end(), {exit, middle});
  branch(middle, middle);
  NoteNesting();
  draft_.Place(head);
  WriteRegion(size / 2, 0);
  arrive(middle);
  WriteRegion(size / 2, kLeakFromLoop);
  branch(exit, head);
  arrive(exit);
}

// A break or a continue. A goto can leave several loops at once.
void BodyWriter::LeaveLoop() {
  const bool leaves = draft_.random.Percent(70);
  const Operand nearest = Builder::To(joins_.back());
  if (style_.structured) {
    return EndBlock(Conditional(leaves ? Opcode::kBreak : Opcode::kCont, {nearest, Builder::To(loops_.back().latch)}));
  }
  const Loop loop = draft_.random.Percent(75) ? loops_.back() : draft_.Pick(loops_);
  EndBlock(Conditional(Opcode::kGoto, {nearest, Builder::To(leaves ? loop.exit : loop.latch)}));
}

// A second exit, sometimes followed by a block that nothing reaches.
void BodyWriter::LeaveEarly() {
  const Label rest = draft_.NewLabel();
  EndBlock(Conditional(Opcode::kJmpi, {Builder::To(rest)}));
  Leave();
  if (draft_.random.Percent(30)) {
    draft_.Place(draft_.NewLabel());
    UpdateVector(draft_);
  }
  draft_.Place(rest);
}

}  // namespace spillway::gen
