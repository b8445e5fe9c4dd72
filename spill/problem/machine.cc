#include "spillway/machine.h"

#include "spill/problem/classes.h"
#include "spill/problem/machine_access.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"
#include "visa/target/message_sizes.h"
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

absl::StatusOr<Machine::Shape> Machine::ShapeOf(const Variable& variable, int mode) const {
  const visa::Target& target = *impl_->target;
  const visa::TargetDescription& machine = target.description();
  const int id = variable.register_class;
  if (mode < kNone || mode >= Count(machine.modes)) return BadInput(name(), " has no mode ", mode);
  if (id < 0 || id >= Count(machine.classes)) return BadInput(name(), " has no class ", id);
  const visa::ClassBankId bank = target.FactsOf(visa::ClassId(id)).bank;
  if (!bank.valid()) return BadInput("the class ", machine.classes[id].name, " does not resolve to one bank");
  if (machine.files[target.FactsOf(bank).file].register_bits < 8)
    return BadInput("the registers of the class ", machine.classes[id].name, " are smaller than a byte");
  if (variable.size_bytes < 0) return BadInput("a size cannot be negative");
  if (variable.alignment_bytes != 0 && !IsPowerOfTwo(variable.alignment_bytes))
    return BadInput("an alignment must be a power of two");
  const spill::VariableFacts facts = spill::FactsOf(target, mode == kNone ? machine.default_mode : mode, variable);
  return Shape{facts.file, facts.size_bytes, facts.align_bytes};
}

std::vector<int> Machine::SpillSizes(int file) const {
  const visa::Target& target = *impl_->target;
  std::vector<int> sizes;
  if (!target.runs_kernels() || file != target.StorageOf(visa::File::kGrf).file_index) return sizes;
  for (int size = 1; size <= visa::WidestSpill(target); size *= 2) sizes.push_back(size);
  return sizes;
}

}  // namespace spillway::host
