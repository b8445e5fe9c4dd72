#include "tools/rewrite/rewrite.h"

#include "tools/rewrite/spill_code.h"
#include "tools/rewrite/writer.h"
#include "visa/support/status.h"

namespace spillway::rewrite {

absl::StatusOr<Rewritten> Rewrite(const Program& program, const Plan& plan) {
  const IdVector<VariableId, Life> lives = FindLives(program);
  const Division division = Divide(program, lives, plan);
  SPILLWAY_ASSIGN_OR_RETURN(const Described described, Describe(program, lives, division, plan));
  SPILLWAY_ASSIGN_OR_RETURN(const host::Answer answer, host::Allocate(described.machine, described.problem));
  SPILLWAY_RETURN_IF_ERROR(host::Check(described.machine, described.problem, answer));
  const int scratch_bytes = answer.spill_bytes == 0 ? program.private_bytes : SpillBase(program) + answer.spill_bytes;
  if (answer.spill_bytes != 0 && scratch_bytes > SpillReach(*program.target))
    return BadInput("its spills would lie beyond ", SpillReach(*program.target), " bytes of scratch");
  return Rewritten{WriteProgram(program, division, described, answer), division.our_grfs, answer.spill_bytes,
                   scratch_bytes};
}

}  // namespace spillway::rewrite
