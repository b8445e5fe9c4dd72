// Reads one attempt at a kernel from the files of a dump folder.
#pragma once

#include <span>
#include <vector>

#include "tools/cli/dump_name.h"
#include "tools/igc/dump_files.h"
#include "tools/igc/subject.h"
#include "visa/text/reader.h"

namespace spillway::tools {

// A listing, vISA text or kernel text, with what lies beside it. A listing is followed by its stack-call functions.
absl::StatusOr<std::vector<Subject>> LoadDumpFile(const std::string& path, const visa::ReadOptions& options,
                                                  DumpFiles& files);

// The driver adds this kernel to many programs. It only matters where it holds functions.
bool IsEmptySymbolTable(const std::vector<Subject>& family);

// One file for each kernel and device among these: the listing of the attempt that shipped, or else its vISA.
std::vector<std::string> ShippedFiles(const std::vector<DumpName>& names, DumpFiles& files);

}  // namespace spillway::tools
