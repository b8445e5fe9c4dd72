#include "spillway/allocator.h"

#include <algorithm>

#include "regalloc/api/conversions.h"
#include "regalloc/check/checker.h"
#include "regalloc/driver/grf_modes.h"
#include "regalloc/driver/reorder.h"
#include "visa/ir/abi.h"
#include "visa/ir/validate.h"
#include "visa/legalize/legalize.h"
#include "visa/support/status.h"

namespace spillway {
namespace {

bool IsNamedByCode(const visa::Kernel& kernel, visa::VarId id) {
  const auto names = [id](const visa::Operand& operand) { return operand.is_variable() && operand.variable() == id; };
  return std::ranges::any_of(kernel.instructions,
                             [&](const visa::Instruction& inst) { return std::ranges::any_of(inst.operands, names); });
}

// Pre-assigned variables share the real registers, so a pin on top of another would change what the kernel does.
std::optional<visa::VarId> OccupantOf(const visa::Kernel& kernel, int begin, int end) {
  for (const visa::VarId id : kernel.variables.ids()) {
    const visa::Variable& other = kernel.variables[id];
    if (other.file != visa::File::kGrf || !other.placed() || other.alias.valid()) continue;
    if (other.location >= end || begin >= other.location + other.size_bytes) continue;
    // Every dump declares the argument area, whether it makes calls or not.
    if (other.builtin == visa::Builtin::kNone || IsNamedByCode(kernel, id)) return id;
  }
  return std::nullopt;
}

absl::Status ApplyPin(const Pin& pin, visa::Kernel& kernel) {
  const visa::VarId id(pin.variable.id);
  visa::Variable& variable = kernel.variables[id];
  const auto refuse = [&](std::string_view cause) {
    return BadInput(kernel.path, ": '", kernel.NameOf(id), "' cannot be pinned to r", pin.grf, ": ", cause);
  };
  if (variable.file != visa::File::kGrf || variable.alias.valid() || variable.builtin != visa::Builtin::kNone)
    return refuse("only a declared GRF variable can be, and no alias");
  if (pin.grf < 1 || pin.grf >= kernel.grf_count || pin.byte < 0 || pin.byte >= kernel.grf_bytes())
    return refuse("that place is r0 or outside the file");
  const int location = pin.grf * kernel.grf_bytes() + pin.byte;
  variable.no_spill = true;
  if (variable.placed()) return variable.location == location ? absl::OkStatus() : refuse("it has another place");
  if (pin.grf == 1 && kernel.options.withholds_r1) return refuse("preemption overwrites r1");
  const RegisterSet rows = RegisterSet::Range(pin.grf, CeilDiv(location + variable.size_bytes, kernel.grf_bytes()));
  const int null_grf = kernel.target->intel().null_grf;
  if ((rows & GrfsReservedByOptions(kernel)).Any() || (null_grf != 0 && rows.Test(null_grf)))
    return refuse("the options or the machine withhold that GRF");
  if (location % (2 * variable.align_words) != 0) return refuse("that breaks its alignment");
  const bool has_stack = kernel.IsFunction() || kernel.HasStackCalls();
  if (has_stack && location + variable.size_bytes > visa::Abi(kernel).first_reserved * kernel.grf_bytes())
    return refuse("the stack-call ABI keeps the last GRFs");
  if (const std::optional<visa::VarId> other = OccupantOf(kernel, location, location + variable.size_bytes))
    return refuse(Concat("'", kernel.NameOf(*other), "' is there"));
  variable.location = location;
  return absl::OkStatus();
}

// Copies the kernel only if the options change it.
absl::StatusOr<Kernel> ApplyPins(const Kernel& original, const Options& options) {
  if (options.pins.empty() && options.forbid_spill.empty()) return original;
  visa::Kernel kernel = api::Access::Of(original);
  for (const Variable variable : options.forbid_spill)
    kernel.variables[kernel.RootOf(visa::VarId(variable.id))].no_spill = true;
  for (const Pin& pin : options.pins) SPILLWAY_RETURN_IF_ERROR(ApplyPin(pin, kernel));
  if (!options.pins.empty()) SPILLWAY_RETURN_IF_ERROR(visa::Validate(kernel));
  return api::Access::Derive(original, std::move(kernel));
}

absl::StatusOr<Kernel> ApplyOptions(const Kernel& original, const Options& options) {
  if (api::Access::Of(original).allocated) return original;
  SPILLWAY_ASSIGN_OR_RETURN(Kernel pinned, ApplyPins(original, options));
  if (!options.legalize) return pinned;
  SPILLWAY_ASSIGN_OR_RETURN(visa::Kernel legal, visa::Legalize(api::Access::Of(pinned)));
  return api::Access::Derive(original, std::move(legal));
}

// `input` changes to the register mode that is chosen.
absl::StatusOr<regalloc::Allocation> AllocateInSomeMode(regalloc::Allocator& allocator, Kernel& input,
                                                        const Options& options) {
  if (!options.auto_grf_threshold) return allocator.Allocate(api::Access::Of(input), options);
  visa::Kernel chosen;
  absl::StatusOr<regalloc::Allocation> allocation =
      AllocateInSmallestMode(allocator, api::Access::Of(input), options, *options.auto_grf_threshold, chosen);
  if (allocation.ok()) input = api::Access::Derive(input, std::move(chosen));
  return allocation;
}

}  // namespace

struct Allocator::Impl {
  regalloc::Allocator allocator;
};

Allocator::Allocator() : impl_(std::make_unique<Impl>()) {}
Allocator::~Allocator() = default;
Allocator::Allocator(Allocator&&) noexcept = default;
Allocator& Allocator::operator=(Allocator&&) noexcept = default;

// An allocator that was moved from works like a new one.
Allocator::Impl& Allocator::impl() {
  if (!impl_) impl_ = std::make_unique<Impl>();
  return *impl_;
}

absl::StatusOr<Result> Allocator::Allocate(const Kernel& kernel, const Options& options) {
  SPILLWAY_RETURN_IF_ERROR(api::CheckOptions(kernel, options));
  SPILLWAY_ASSIGN_OR_RETURN(Kernel input, ApplyOptions(kernel, options));
  if (options.reorder) {
    if (options.auto_grf_threshold)
      return BadInput(api::Access::Of(input).path, ": an order suits one register mode, so give the mode to reorder");
    SPILLWAY_ASSIGN_OR_RETURN(visa::Kernel reordered, Reordered(impl().allocator, api::Access::Of(input), options));
    input = api::Access::Derive(input, std::move(reordered));
  }
  SPILLWAY_ASSIGN_OR_RETURN(regalloc::Allocation allocation, AllocateInSomeMode(impl().allocator, input, options));
  Result result = api::ToResult(input, options, std::move(allocation));
  if (options.verify) SPILLWAY_RETURN_IF_ERROR(result.Verify());
  return result;
}

absl::StatusOr<int> Allocator::EstimatePressure(const Kernel& kernel) {
  return impl().allocator.EstimatePressure(api::Access::Of(kernel));
}

absl::StatusOr<Result> Allocate(const Kernel& kernel, const Options& options) {
  return Allocator().Allocate(kernel, options);
}

absl::Status CheckAllocation(const Kernel& input, const Kernel& output, const CheckLimits& limits) {
  const visa::Kernel& before = api::Access::Of(input);
  const visa::Kernel& after = api::Access::Of(output);
  if (before.allocated || !after.allocated)
    return BadInput(before.path, ": the check takes a kernel from before allocation, then one from after it");
  if (before.target->name() != after.target->name() || before.grf_count != after.grf_count)
    return BadInput(before.path, ": the two kernels are for different machines or register modes");
  if (limits.budget < 0 || limits.spill_offset_bytes < 0 || limits.scratch_bytes.value_or(0) < 0)
    return BadInput(before.path, ": a limit cannot be negative");
  const int base = std::max({limits.spill_offset_bytes, before.private_bytes, after.private_bytes});
  const int area_bytes = limits.scratch_bytes ? std::max(0, *limits.scratch_bytes - base) : -1;
  const regalloc::CheckResult result = regalloc::Check(before, after, {limits.budget, base, area_bytes});
  if (result.verdict == regalloc::Verdict::kProved) return absl::OkStatus();
  return result.verdict == regalloc::Verdict::kWrong ? WrongResult(result.reason) : absl::UnknownError(result.reason);
}

}  // namespace spillway
