// Over which statements each variable needs a register, roughly. The allocator finds exact lives by itself.
#pragma once

#include "tools/rewrite/program.h"

namespace spillway::rewrite {

struct Life {
  StatementId first;  // invalid if nothing names the variable
  StatementId last;
  // One block writes it and then reads it, so that it brings no value into the block.
  bool local = false;
  int writes = 0;
  int reads = 0;
  bool in_message = false;

  int length() const { return last.index() - first.index(); }
};

IdVector<VariableId, Life> FindLives(const Program& program);

}  // namespace spillway::rewrite
