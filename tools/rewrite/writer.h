// Writes an answer back into the statements of a program.
#pragma once

#include <string>

#include "tools/rewrite/problem.h"

namespace spillway::rewrite {

// The byte of scratch at which the spills start.
int SpillBase(const Program& program);

// The text lacks what the driver's own kernel round it has: its name, its width, and its first statement.
std::string WriteProgram(const Program& program, const Division& division, const Described& described,
                         const host::Answer& answer);

}  // namespace spillway::rewrite
