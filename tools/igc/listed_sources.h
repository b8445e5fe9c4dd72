// Gives the instructions of IGC's code their lines of the source. IGC itself puts spill code on a function's last line.
#pragma once

#include <span>

#include "tools/igc/subject.h"

namespace spillway::tools {

// A store takes the line of the instruction that it saves the result of, and a fill that of the one that reads it.
void PlaceSpillCode(visa::Listing& listing);

// The listing of the first subject takes the lines of its vISA and of its functions', where those have any.
void ShareSourceLines(std::span<Subject> family);

}  // namespace spillway::tools
