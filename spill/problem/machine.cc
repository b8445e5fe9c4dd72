#include "spillway/machine.h"

#include "spill/problem/machine_access.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"
#include "visa/target/target_json.h"

namespace spillway::host {

absl::StatusOr<Machine> Machine::Builtin(std::string_view name) {
  SPILLWAY_ASSIGN_OR_RETURN(std::shared_ptr<const visa::Target> target, visa::BuiltinTarget(name));
  return MachineAccess::Make(std::move(target));
}

absl::StatusOr<Machine> Machine::FromJson(std::string_view text) {
  SPILLWAY_ASSIGN_OR_RETURN(visa::TargetDescription description, visa::ReadTarget(text, "<target>"));
  SPILLWAY_ASSIGN_OR_RETURN(std::shared_ptr<const visa::Target> target, visa::Target::Create(std::move(description)));
  return MachineAccess::Make(std::move(target));
}

std::string_view Machine::name() const { return impl_->target->name(); }
std::string Machine::ToJson() const { return visa::PrintTarget(impl_->target->description()); }

int Machine::FindMode(std::string_view mode_name) const {
  return visa::IndexOfName(impl_->target->description().modes, mode_name);
}

int Machine::FindFile(std::string_view file_name) const {
  return visa::IndexOfName(impl_->target->description().files, file_name);
}

int Machine::FindClass(std::string_view class_name) const {
  return visa::IndexOfName(impl_->target->description().classes, class_name);
}

}  // namespace spillway::host
