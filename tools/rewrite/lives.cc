#include "tools/rewrite/lives.h"

#include <algorithm>
#include <vector>

namespace spillway::rewrite {
namespace {

enum class ByteState : uint8_t { kUntouched, kReadFirst, kWrittenFirst };

// False if it writes a byte that was read first, and so may carry a value round a loop.
bool Touch(const Reference& reference, std::vector<ByteState>& bytes) {
  const host::Operand& operand = reference.operand;
  bool fresh = true;
  for (int at = 0; at < operand.size; ++at) {
    if (operand.pattern != 0 && (operand.pattern >> (at % 64) & 1) == 0) continue;
    ByteState& state = bytes[operand.offset + at];
    if (state == ByteState::kUntouched) state = reference.reads() ? ByteState::kReadFirst : ByteState::kWrittenFirst;
    fresh &= reference.reads() || state == ByteState::kWrittenFirst;
  }
  return fresh;
}

// A value that crosses blocks may be wanted all round any loop that it meets, and during any subroutine that names it.
void Widen(const Program& program, Life& life) {
  for (const BlockId id : program.blocks.ids()) {
    const Block& block = program.blocks[id];
    if (block.starts_subroutine && life.last >= block.statements.first) {
      life.first = StatementId(0);
      life.last = program.statements.next_id().previous();
    }
    if (!block.target.valid() || block.target > id) continue;
    const StatementId head = program.blocks[block.target].statements.first;
    if (life.last < head || life.first >= block.statements.last) continue;
    life.first = std::min(life.first, head);
    life.last = std::max(life.last, block.statements.last.previous());
  }
}

}  // namespace

IdVector<VariableId, Life> FindLives(const Program& program) {
  IdVector<VariableId, Life> lives(program.variables.size());
  IdVector<VariableId, std::vector<ByteState>> bytes(program.variables.size());
  for (const Block& block : program.blocks) {
    for (const StatementId id : block.statements) {
      const Statement& statement = program.statements[id];
      if (statement.marks_life) continue;
      for (const Reference& reference : statement.references) {
        const Variable& variable = program.variables[reference.variable];
        Life& life = lives[reference.variable];
        if (!life.first.valid()) {
          life = {.first = id, .local = !reference.reads() || variable.opaque};
          bytes[reference.variable].resize(variable.size_bytes);
        }
        life.last = id;
        ++(reference.reads() ? life.reads : life.writes);
        life.in_message |= statement.is_message;
        life.local = life.local && block.statements.contains(life.first) &&
                     (variable.opaque || Touch(reference, bytes[reference.variable]));
      }
    }
  }
  for (const VariableId id : lives.ids()) {
    if (program.variables[id].opaque && lives[id].first.valid() && !lives[id].local) Widen(program, lives[id]);
  }
  return lives;
}

}  // namespace spillway::rewrite
