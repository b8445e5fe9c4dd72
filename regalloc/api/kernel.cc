#include "spillway/kernel.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "regalloc/api/access.h"
#include "visa/lower/visa_reader.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"
#include "visa/target/target_json.h"
#include "visa/text/printer.h"
#include "visa/text/reader.h"

namespace spillway {
namespace {

absl::StatusOr<Target> PublishTarget(const absl::StatusOr<std::shared_ptr<const visa::Target>>& loaded) {
  SPILLWAY_ASSIGN_OR_RETURN(const std::shared_ptr<const visa::Target> machine, loaded);
  if (!machine->runs_kernels()) return BadInput(machine->name(), " only describes register banks, and runs no kernels");
  return api::Access::Make<Target>(machine);
}

}  // namespace

absl::StatusOr<Target> Target::Builtin(std::string_view name) { return PublishTarget(visa::BuiltinTarget(name)); }

absl::StatusOr<Target> Target::FromJson(std::string_view text) {
  SPILLWAY_ASSIGN_OR_RETURN(visa::TargetDescription description, visa::ReadTarget(text, "<target>"));
  return PublishTarget(visa::Target::Create(std::move(description)));
}

std::string_view Target::name() const { return impl_->target->name(); }
int Target::grf_bytes() const { return impl_->target->grf_bytes(); }

std::vector<int> Target::grf_counts() const {
  std::vector<int> counts = impl_->target->FileOf(visa::File::kGrf).registers;
  std::ranges::sort(counts);
  return counts;
}

absl::StatusOr<Kernel> Kernel::Parse(std::string_view text, const ParseOptions& options) {
  const visa::ReadOptions read{.path = options.path,
                               .target = options.target ? api::Access::Of(*options.target) : nullptr,
                               .grf_count = options.grf_count,
                               .finalizer_options = options.finalizer_options};
  SPILLWAY_ASSIGN_OR_RETURN(visa::Kernel kernel,
                            visa::LooksLikeVisa(text) ? visa::ReadVisa(text, read) : visa::ReadKernel(text, read));
  return api::Access::Make<Kernel>(std::move(kernel), api::ToOwner(absl::HashOf(text)));
}

std::string_view Kernel::name() const { return impl_->kernel.name; }
Target Kernel::target() const { return api::Access::Make<Target>(impl_->kernel.target); }
int Kernel::grf_count() const { return impl_->kernel.grf_count; }
int Kernel::simd_size() const { return impl_->kernel.simd_size; }

std::optional<Variable> Kernel::FindVariable(std::string_view variable_name) const {
  const std::optional<visa::VarId> id = impl_->kernel.FindVariable(variable_name);
  return id ? std::optional(Variable{id->index(), impl_->owner}) : std::nullopt;
}

std::string_view Kernel::NameOf(Variable variable) const {
  return api::Has(*this, variable) ? impl_->kernel.NameOf(visa::VarId(variable.id)) : std::string_view();
}

std::string Kernel::ToText() const { return visa::PrintKernel(impl_->kernel); }

}  // namespace spillway
