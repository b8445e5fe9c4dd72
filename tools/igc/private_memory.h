// Private memory that is not in scratch. The listing does not state it, but the binary's description does.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/cli/dump_name.h"
#include "tools/igc/metadata.h"

namespace spillway::tools {

// From the program's `.zeinfo`, or from its binary if that is a zebin. Empty without either.
std::vector<KernelMetadata> MetadataBeside(const DumpName& name);

// For one thread of the attempt that shipped. Nothing if no file of the dump says.
std::optional<int> StatedPrivateBytes(const DumpName& shipped, const std::string& kernel);

}  // namespace spillway::tools
