#include "tests/support/kernels.h"

#include <algorithm>

#include "regalloc/driver/verify.h"
#include "visa/support/strings.h"

namespace spillway::testing {

std::string SmallKernelText(std::string_view variables, std::string_view body, std::string_view platform) {
  std::string text =
      Concat("//.platform ", platform, "\n.kernel small\n", ".declare X size=32 type=d align=16 (r2.0)\n",
             ".declare OUT size=32 align=16 (r3.0)\n.declare END size=32 align=16\n.declare P rf=f16 size=2 type=uw\n");
  for (const std::string_view variable : Split(variables, " ")) {
    const std::vector<std::string_view> parts = Split(variable, ":");
    const std::string_view size = parts.size() == 1 ? "32" : parts[1];
    Append(text, ".declare ", parts[0], " size=", size, " type=d", size.size() > 1 ? " align=16\n" : "\n");
  }
  for (const std::string_view each : Split(body, "\n")) {
    const std::string_view line = Trim(each);
    if (line.starts_with("out ")) {
      Append(text, "sends.ugm (8) null:ud OUT(0,0) ", line.substr(4), Contains(line, "(") ? "" : "(0,0)",
             " 0x40:ud 0x2000504:ud\n");
    } else if (line == "end") {
      Append(text,
             "(W) mov (8) END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud\n(W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud "
             "{EOT}\n");
    } else {
      Append(text, line, "\n");
    }
  }
  return text;
}

visa::Kernel SmallKernel(std::string_view variables, std::string_view body, std::string_view platform) {
  return Parse(SmallKernelText(variables, body, platform));
}

regalloc::Allocation AllocateVerified(const visa::Kernel& kernel, Options options) {
  options.verify = true;
  regalloc::Allocation allocation = Must(regalloc::Allocator().Allocate(kernel, options));
  if (const absl::Status verdict = Verify(kernel, allocation, options); !verdict.ok())
    throw std::runtime_error(ErrorOf(verdict));
  return allocation;
}

int CountRole(const visa::Kernel& kernel, visa::Role role) {
  return static_cast<int>(std::count_if(kernel.instructions.begin(), kernel.instructions.end(),
                                        [role](const visa::Instruction& inst) { return inst.role == role; }));
}

visa::Kernel OwnKernel(std::string_view name) {
  return Load(SourcePath(Concat("tests/kernels/own/own-", name, ".g4")));
}

}  // namespace spillway::testing
