// Finds the kernels that a report is about in whatever the author has. docs/igc-input.md lists the kinds.
#pragma once

#include <string>
#include <vector>

#include "tools/cli/inputs.h"
#include "tools/igc/dump_files.h"
#include "tools/igc/subject.h"
#include "tools/opencl/ocloc.h"

namespace spillway::tools {

// One of several builds of a source. What is 0 or empty stays as the flags have it.
struct BuildVariant {
  std::string build_options;
  std::vector<std::string> defines;
  int grf_count = 0;
  int simd_width = 0;
  bool want_lines = true;
  bool want_estimates = false;
  bool for_gate = false;  // then what was not read as the flags say is a failure too
};

struct Subjects {
  std::vector<Subject> all;
  std::vector<absl::Status> failures;  // of the files that had to be left out
  bool from_many_files = false;        // or from a binary with several kernels
};

// OpenCL C or SPIR-V, which ocloc compiles.
bool IsSource(const std::string& path);

class SubjectFlags {
 public:
  void Declare(Arguments& arguments);
  // Has a subject or a failure.
  absl::StatusOr<Subjects> Load(const std::vector<std::string>& paths, const BuildVariant& variant = {}) const;
  const std::string& target_file() const { return machine_.target_file; }
  const std::vector<std::string>& defines() const { return ocloc_.defines; }
  bool takes_every_kernel() const { return only_.empty(); }
  bool fixes_width() const { return simd_ != "auto"; }

 private:
  absl::Status CheckFlags(const std::vector<std::string>& paths, const BuildVariant& variant) const;
  absl::StatusOr<std::vector<Subject>> LoadFile(const std::string& path, const visa::ReadOptions& options,
                                                const BuildVariant& variant, DumpFiles& files) const;
  absl::StatusOr<std::vector<Subject>> Compile(const std::string& path, visa::ReadOptions options,
                                               const BuildVariant& variant) const;
  absl::Status KeepChosen(const std::string& path, Subjects& subjects) const;

  MachineFlags machine_;
  OclocOptions ocloc_;
  std::vector<std::string> build_options_;
  std::string simd_ = "auto";
  std::string only_;
};

// The files that `paths` stand for: of a dump, only the attempts that shipped, unless one file is given alone.
absl::StatusOr<std::vector<std::string>> FilesToRead(const std::vector<std::string>& paths, DumpFiles& dump_files);

}  // namespace spillway::tools
