#include "tools/optimize/candidates.h"

#include <algorithm>

#include "tools/optimize/finalize.h"
#include "tools/rewrite/reader.h"
#include "tools/rewrite/rewrite.h"
#include "visa/support/status.h"

namespace spillway::tools {

absl::StatusOr<std::vector<Candidate>> FindCandidates(const ShippedKernel& kernel, const SearchOptions& options) {
  SPILLWAY_ASSIGN_OR_RETURN(const rewrite::Program program, rewrite::ReadProgram(kernel.visa, kernel.target));
  rewrite::Plan plan{.grf_count = kernel.metadata.grf_count, .most_grfs = options.fewest_registers ? 4 : 0};
  for (int step = 1;; plan.margin += step, step *= 2) {
    absl::StatusOr<rewrite::Rewritten> text = Rewrite(program, plan);
    while (absl::IsResourceExhausted(text.status()) && options.fewest_registers && ++plan.most_grfs < plan.grf_count)
      text = Rewrite(program, plan);
    SPILLWAY_RETURN_IF_ERROR(text.status());
    absl::StatusOr<Finalized> code = Finalize(kernel, text->text, program.float_mode, options.time_limit);
    if (absl::IsResourceExhausted(code.status()) && step < 32) continue;
    SPILLWAY_RETURN_IF_ERROR(code.status());
    if (!options.fewest_registers && code->cycles * 100 > kernel.cycles * 98) return BadInput("no plan gains 2%");
    return std::vector<Candidate>{{std::move(text->text), std::move(code->listing), std::move(code->binary),
                                   code->cycles, text->spill_bytes, text->scratch_bytes}};
  }
}

}  // namespace spillway::tools
