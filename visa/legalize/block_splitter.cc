#include "visa/legalize/block_splitter.h"

#include <utility>

#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

// Until Finish, a label names a block of the original kernel, or else a piece, counted from this.
int FirstPieceLabel(const Kernel& kernel) { return kernel.blocks.size(); }

uint8_t TagBits(std::initializer_list<BlockTag> tags) {
  Block block;
  for (const BlockTag tag : tags) block.Tag(tag);
  return block.tags;
}

}  // namespace

BlockSplitter::BlockSplitter(const Kernel& kernel) : kernel_(kernel), out_(kernel.WithoutInstructions()) {
  out_.blocks.Clear();
}

void BlockSplitter::CloseBlock() {
  if (!out_.blocks.empty()) out_.blocks.back().instructions.last = out_.instructions.next_id();
}

void BlockSplitter::Begin(BlockId original) {
  CloseBlock();
  const BlockId id = out_.StartBlock("");
  out_.blocks[id].label = kernel_.blocks[original].label;
  out_.blocks[id].builder_label = kernel_.blocks[original].builder_label;
  out_.blocks[id].tags = kernel_.blocks[original].tags;
  out_.blocks[id].frequency = kernel_.blocks[original].frequency;
  pieces_.Add({id, id.next()});
}

// Tags that describe how a block ends move to the new piece.
BlockId BlockSplitter::Split(std::string_view label_stem) {
  CloseBlock();
  const BlockId id = out_.StartBlock(Concat(label_stem, out_.blocks.size()));
  Block& before = out_.blocks[id.previous()];
  const uint8_t of_the_end = TagBits({BlockTag::kCall, BlockTag::kExit, BlockTag::kStackCall});
  out_.blocks[id].tags = before.tags & (of_the_end | TagBits({BlockTag::kNoMaskWa}));
  out_.blocks[id].frequency = before.frequency;
  before.tags &= static_cast<uint8_t>(~of_the_end);
  pieces_.back().last = id.next();
  return id;
}

Operand BlockSplitter::LabelAhead(int ahead) const {
  return Operand::Label(BlockId(FirstPieceLabel(kernel_) + out_.blocks.size() - 1 + ahead));
}

Kernel BlockSplitter::Finish() {
  CloseBlock();
  for (Instruction& inst : out_.instructions) {
    const Operand second = inst.src(1);
    for (Operand& operand : inst.operands) {
      if (operand.kind != OperandKind::kLabel) continue;
      if (operand.id >= FirstPieceLabel(kernel_)) {
        operand.id -= FirstPieceLabel(kernel_);
        continue;
      }
      // A break names its loop's `while`, which ends a block.
      const bool names_end = inst.opcode == Opcode::kBreak && operand == second;
      const IdRange<BlockId> pieces = pieces_[operand.label()];
      operand = Operand::Label(names_end ? pieces.last.previous() : pieces.first);
    }
  }
  return std::move(out_);
}

}  // namespace spillway::visa
