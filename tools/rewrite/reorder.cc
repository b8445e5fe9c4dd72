#include "tools/rewrite/reorder.h"

#include "tools/rewrite/problem.h"
#include "visa/support/status.h"

namespace spillway::rewrite {

absl::StatusOr<std::optional<Program>> Reordered(const Program& program, int grf_count) {
  const IdVector<VariableId, Life> lives = FindLives(program);
  const Plan plan{.threads = visa::ThreadsPerEu(*program.target, grf_count), .grf_count = grf_count};
  SPILLWAY_ASSIGN_OR_RETURN(const Described whole, DescribeWhole(program, lives, plan));
  absl::StatusOr<host::Answer> allocated = host::Allocate(whole.machine, whole.problem, {.reorder = true});
  // A plan leaves some variables to IGC, and so may be taken where the whole is not.
  if (!allocated.ok() && !absl::IsInternal(allocated.status())) return std::nullopt;
  SPILLWAY_ASSIGN_OR_RETURN(const host::Answer answer, std::move(allocated));
  if (answer.order.empty()) return std::nullopt;
  SPILLWAY_RETURN_IF_ERROR(host::Check(whole.machine, whole.problem, answer));

  // The statements that are not in the problem do nothing, and go.
  Program reordered = program;
  reordered.statements.Clear();
  for (const BlockId block : program.blocks.ids()) {
    const StatementId first = reordered.statements.next_id();
    const int end = block.next() < program.blocks.next_id()
                        ? whole.problem.blocks[block.next().index()].first_instruction
                        : Count(answer.order);
    for (int position = whole.problem.blocks[block.index()].first_instruction; position < end; ++position) {
      if (const StatementId id = whole.statements[answer.order[position]]; id.valid())
        reordered.statements.Add(program.statements[id]);
    }
    reordered.blocks[block].statements = {first, reordered.statements.next_id()};
  }
  return reordered;
}

}  // namespace spillway::rewrite
