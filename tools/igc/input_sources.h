// Gives the instructions of a kernel's vISA their lines of the source, and the author's names.
#pragma once

#include "tools/igc/dump_files.h"
#include "tools/igc/subject.h"

namespace spillway::tools {

// From the LLVM text beside the vISA. Inlined code takes the line of its call. What the compiler has moved, and left
// with no line, takes that of its next reader.
void AddSources(const DumpName& name, DumpFiles& files, Subject& subject);

// With -gline-tables-only, today's driver calls the source file `1`. Such a path becomes that of the folder's copy.
std::string SourcePathIn(const DumpName& name, std::string_view stated);

}  // namespace spillway::tools
