// How reports name places, loops, values, kernels and machines.
#pragma once

#include <string>
#include <string_view>

#include "tools/report/igc_facts.h"

namespace spillway::tools {

inline constexpr const char* kAssumedNote = " (assumed; --platform sets it)";
inline constexpr const char* kEstimateNote = " From vISA: an estimate of what IGC will see.";

// `file.cl:12`, or a line of the input.
std::string PlaceText(const CodePoint& place);
std::string LoopText(const LoopFacts& loop);
// `sum[3] (V0042)`, or only the compiler's name.
std::string ValueText(const std::string& name, const std::string& source_name);
std::string NamesText(const SpilledLine& line);
// A C++ name is demangled, and loses its parameters.
std::string KernelText(const std::string& name);
// `csub, at cplx.h:2`
std::string InlinedText(const SourceFrame& frame);
// A sentence after a blank, or nothing without IGC's result.
std::string DriverText(const IgcBuild& build);
std::string DriverText(const Subject& subject);

std::string MachineText(const Explanation& facts);
std::string MachineText(const IgcFacts& facts);

}  // namespace spillway::tools
