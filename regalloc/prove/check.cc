// host::Check: the rules first, because the proof trusts what they establish.
#include "regalloc/prove/claims.h"
#include "regalloc/prove/rules.h"
#include "regalloc/prove/spelled_answer.h"
#include "spill/order/permutation.h"
#include "spill/problem/culprit.h"
#include "spill/problem/machine_access.h"
#include "spill/problem/shorthands.h"
#include "spill/problem/validate.h"
#include "spillway/host.h"
#include "visa/support/status.h"

namespace spillway::host {
namespace {

namespace prove = regalloc::prove;

absl::Status ProvePlain(const prove::Layout& layout, const Answer& answer) {
  SPILLWAY_RETURN_IF_ERROR(prove::CheckForm(layout, answer));
  SPILLWAY_RETURN_IF_ERROR(prove::CheckPlaces(layout, answer));
  SPILLWAY_RETURN_IF_ERROR(prove::CheckEdits(layout, answer));
  const prove::Paths paths(layout);
  return prove::ProveReads(layout, paths, prove::WriteScript(layout, paths, answer));
}

absl::Status ProveInOrder(const visa::Target& target, const Problem& problem, const Answer& answer) {
  const prove::Layout layout(target, problem);
  if (!spill::HasShorthands(problem)) return ProvePlain(layout, answer);
  SPILLWAY_RETURN_IF_ERROR(prove::CheckForm(layout, answer));
  const spill::Expansion spelled = spill::SpellOutShorthands(target, problem);
  const prove::Layout plain(target, spelled.problem());
  SPILLWAY_ASSIGN_OR_RETURN(const Answer plain_answer, prove::SpellOutAnswer(spelled, plain, answer));
  return spelled.ForHost(ProvePlain(plain, plain_answer));
}

// As far as a permutation has to trust it.
bool CanBeRenumbered(const Problem& problem, const Answer& answer) {
  return answer.places.size() == problem.operands.size() && std::ranges::all_of(answer.edits, [&](const Edit& edit) {
           return edit.block >= 0 && edit.block < Count(problem.blocks) && edit.before >= 0;
         });
}

}  // namespace

absl::Status Check(const Machine& machine, const Problem& problem, const Answer& answer) {
  const visa::Target& target = MachineAccess::Of(machine);
  SPILLWAY_RETURN_IF_ERROR(spill::ValidateProblem(target, problem));
  if (answer.order.empty()) return ProveInOrder(target, problem, answer);
  SPILLWAY_RETURN_IF_ERROR(prove::CheckOrder(target, problem, answer.order));
  if (!CanBeRenumbered(problem, answer)) return WrongResult("the places or the edits are not those of this problem");
  const spill::Permutation permuted(problem, answer.order);
  absl::Status proof = ProveInOrder(target, permuted.problem(), permuted.FromHost(answer));
  if (proof.ok()) return proof;
  auto [blame, cause] = spill::BlameOf(proof);
  if (blame.instruction >= 0 && blame.instruction < Count(answer.order))
    blame.instruction = answer.order[blame.instruction];
  return spill::Blamed(blame, WrongResult("counting by positions in the new order, ", cause));
}

}  // namespace spillway::host
