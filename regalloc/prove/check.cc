// host::Check: the rules first, because the proof trusts what they establish.
#include "regalloc/prove/claims.h"
#include "regalloc/prove/rules.h"
#include "regalloc/prove/spelled_answer.h"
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

}  // namespace

absl::Status Check(const Machine& machine, const Problem& problem, const Answer& answer) {
  const visa::Target& target = MachineAccess::Of(machine);
  SPILLWAY_RETURN_IF_ERROR(spill::ValidateProblem(target, problem));
  const prove::Layout layout(target, problem);
  if (!spill::HasShorthands(problem)) return ProvePlain(layout, answer);
  SPILLWAY_RETURN_IF_ERROR(prove::CheckForm(layout, answer));
  const spill::Expansion spelled = spill::SpellOutShorthands(target, problem);
  const prove::Layout plain(target, spelled.problem());
  SPILLWAY_ASSIGN_OR_RETURN(const Answer plain_answer, prove::SpellOutAnswer(spelled, plain, answer));
  return spelled.ForHost(ProvePlain(plain, plain_answer));
}

}  // namespace spillway::host
