// Reads one attempt at a kernel from the files of a dump folder.
#pragma once

#include <span>
#include <vector>

#include "tools/cli/dump_name.h"
#include "tools/igc/subject.h"
#include "visa/text/reader.h"

namespace spillway::tools {

// A listing, vISA text or kernel text, with what lies beside it. A listing is followed by its stack-call functions.
absl::StatusOr<std::vector<Subject>> LoadDumpFile(const std::string& path, const visa::ReadOptions& options);

// One file for each kernel among these: the listing of the attempt that shipped, or else its vISA.
std::vector<std::string> ShippedFiles(const std::vector<DumpName>& names);

// Gives the listing of the first subject the source lines of its vISA and of its functions', unless it has its own.
void ShareSourceLines(std::span<Subject> family);

}  // namespace spillway::tools
