// host::Check: the rules first, because the proof trusts what they establish.
#include "regalloc/prove/claims.h"
#include "regalloc/prove/rules.h"
#include "spill/problem/machine_access.h"
#include "spill/problem/validate.h"
#include "spillway/host.h"
#include "visa/support/status.h"

namespace spillway::host {

absl::Status Check(const Machine& machine, const Problem& problem, const Answer& answer) {
  namespace prove = regalloc::prove;
  const visa::Target& target = MachineAccess::Of(machine);
  SPILLWAY_RETURN_IF_ERROR(spill::ValidateProblem(target, problem));
  const prove::Layout layout(target, problem);
  SPILLWAY_RETURN_IF_ERROR(prove::CheckForm(layout, answer));
  SPILLWAY_RETURN_IF_ERROR(prove::CheckPlaces(layout, answer));
  SPILLWAY_RETURN_IF_ERROR(prove::CheckEdits(layout, answer));
  const prove::Paths paths(layout);
  return prove::ProveReads(layout, paths, prove::WriteScript(layout, paths, answer));
}

}  // namespace spillway::host
