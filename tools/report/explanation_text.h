// An explanation for people, on one screen.
#pragma once

#include <string>

#include "tools/report/explanation.h"

namespace spillway::tools {

inline constexpr const char* kAssumedNote = " (assumed; --platform sets it)";
inline constexpr const char* kEstimateNote = " From vISA: an estimate of what IGC will see.";

// Long lists end with a count of what is left out, unless `everything` is set.
std::string ExplanationText(const Explanation& facts, bool everything);

// `gemm.cl:12` where the source is known, and otherwise `line 340` of the input.
std::string PlaceText(const Place& place);

// The platform, the widths, and whether the figures are an estimate.
std::string MachineText(const Explanation& facts);

}  // namespace spillway::tools
