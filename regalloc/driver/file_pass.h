// Allocates one register file of the working kernel, and rewrites the kernel with the result.
#pragma once

#include "absl/status/statusor.h"
#include "regalloc/color/coloring.h"
#include "regalloc/driver/allocate.h"
#include "regalloc/driver/prepare.h"
#include "regalloc/driver/recorder.h"

namespace spillway::regalloc {

// The large buffers, which outlive a pass so that the next one need not grow them again.
struct Workspace {
  visa::Steps steps;
  spill::Values values;
  spill::Pieces pieces;
  spill::LinkIndex links;
  spill::Pressure pressure;
  spill::Occupancy occupancy;
  Constraints constraints;
  Webs webs;
};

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
