// Problems of a few instructions, on a file of a few registers, with their edits as text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spillway/host.h"
#include "tests/support/fixtures.h"

namespace spillway::testing {

// Variables are letters. Unless declared otherwise, each is one VGPR of GFX10.
class SmallProblem {
 public:
  explicit SmallProblem(int vgprs);

  host::Variable& Declare(char name, std::string_view register_class);
  // Instructions apart by spaces. `a=bc` writes a and reads b and c, so `a=` only writes and `=b` only reads.
  // `a:=b` is a copy, and `a~b` may be repeated. `{` and `}` go round a loop.
  void Add(std::string_view code);
  host::FileSettings& Limit(std::string_view file, int registers);

  host::Answer Allocate(const host::Options& options = {}) const {
    return Must(host::Allocate(machine, problem, options));
  }
  // Such as "spill a@1, fill a@4", with the instruction that each goes before.
  std::string Describe(const host::Answer& answer) const;
  // Of the `operand`th operand of the instruction. Its reads come first.
  int RegisterOf(const host::Answer& answer, int instruction, int operand = 0) const {
    return answer.places[problem.instructions[instruction].first_operand + operand].number;
  }

  host::Machine machine = Must(host::Machine::Builtin("GFX10"));
  host::Problem problem;

 private:
  int IndexOf(char name);
  void AddInstruction(std::string_view text);

  std::string names_;
};

}  // namespace spillway::testing
