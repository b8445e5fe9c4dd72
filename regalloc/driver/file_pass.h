// Allocates one register file of the working kernel, and rewrites the kernel with the result.
#pragma once

#include "absl/status/statusor.h"
#include "regalloc/driver/allocate.h"
#include "regalloc/driver/prepare.h"
#include "regalloc/driver/recorder.h"
#include "regalloc/driver/workspace.h"

namespace spillway::regalloc {

struct FilePassInput {
  const AllocOptions& options;
  const visa::AccessContext& context;
  const spill::Program& program;
  Recorder* recorder;  // null unless insight is wanted
};

struct FileResult {
  int peak_pressure = 0;
  RegisterSet used;
  Bytes spill_end;
};

absl::StatusOr<FileResult> AllocateFile(const FilePassInput& input, visa::File file, Layout& layout,
                                        Workspace& workspace, visa::Kernel& kernel);

// The peak of the GRFs that the kernel wants.
int MeasureGrfPressure(const FilePassInput& input, const Layout& layout, Workspace& workspace);

}  // namespace spillway::regalloc
