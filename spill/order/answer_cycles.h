// The cycles of a problem's code with the places and the edits of an answer, by the one model of time.
#pragma once

#include "spill/problem/program.h"
#include "spillway/answer.h"

namespace spillway::spill {

// `program` is that of the problem, in any order of its instructions. The answer has no order of its own.
double CyclesOfAnswer(const Program& program, const host::Problem& problem, const host::Answer& answer);

}  // namespace spillway::spill
