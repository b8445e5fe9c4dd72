#include "spillway/kernel.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "regalloc/api/conversions.h"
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

absl::StatusOr<Target> Target::FromJson(std::string_view text) { return FromNamedJson(text, "<target>"); }

absl::StatusOr<Target> Target::FromNamedJson(std::string_view text, std::string_view path) {
  SPILLWAY_ASSIGN_OR_RETURN(visa::TargetDescription description, visa::ReadTarget(text, path));
  return PublishTarget(visa::Target::Create(std::move(description)));
}

std::string_view Target::name() const { return impl_->target->name(); }
std::string_view Target::driver_options() const { return impl_->target->intel().driver_options; }
int Target::grf_bytes() const { return impl_->target->grf_bytes(); }

std::vector<int> Target::grf_counts() const {
  std::vector<int> counts = impl_->target->FileOf(visa::File::kGrf).registers;
  std::ranges::sort(counts);
  return counts;
}

absl::StatusOr<Kernel> Kernel::Parse(std::string_view text, const ParseOptions& options) {
  if (options.target && !options.platform.empty())
    return BadInput(options.path, ": give a platform or a target, not both");
  const visa::ReadOptions read = api::ToReadOptions(options);
  SPILLWAY_ASSIGN_OR_RETURN(visa::Kernel kernel,
                            visa::LooksLikeVisa(text) ? visa::ReadVisa(text, read) : visa::ReadKernel(text, read));
  return api::Access::Make<Kernel>(std::move(kernel), api::ToOwner(absl::HashOf(text)));
}

std::string_view Kernel::name() const { return impl_->kernel.name; }
Target Kernel::target() const { return api::Access::Make<Target>(impl_->kernel.target); }
int Kernel::grf_count() const { return impl_->kernel.grf_count; }
int Kernel::simd_size() const { return impl_->kernel.simd_size; }
int Kernel::instruction_count() const { return impl_->kernel.instructions.size(); }
bool Kernel::from_visa() const { return impl_->kernel.from_visa; }

std::vector<Variable> Kernel::Variables() const {
  std::vector<Variable> variables;
  for (const visa::VarId id : impl_->kernel.variables.ids()) {
    if (!impl_->kernel.variables[id].alias.valid()) variables.push_back({id.index(), impl_->owner});
  }
  return variables;
}

std::optional<Variable> Kernel::FindVariable(std::string_view variable_name) const {
  const std::optional<visa::VarId> id = impl_->kernel.FindVariable(variable_name);
  return id ? std::optional(Variable{id->index(), impl_->owner}) : std::nullopt;
}

std::string_view Kernel::NameOf(Variable variable) const {
  return api::Has(*this, variable) ? impl_->kernel.NameOf(visa::VarId(variable.id)) : std::string_view();
}

int Kernel::SizeOf(Variable variable) const {
  return api::Has(*this, variable) ? impl_->kernel.variables[visa::VarId(variable.id)].size_bytes : 0;
}

std::string Kernel::ToText() const { return visa::PrintKernel(impl_->kernel); }

}  // namespace spillway
