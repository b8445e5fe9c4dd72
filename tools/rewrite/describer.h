// Turns the operands of one statement into references.
#pragma once

#include <optional>
#include <string_view>

#include "tools/rewrite/names.h"
#include "tools/rewrite/program.h"
#include "visa/ir/instruction.h"
#include "visa/lower/statement.h"

namespace spillway::rewrite {

// Whole GRFs of a message or a dpas: `components` vectors that each give every channel `lane_bytes`, or a block.
struct Payload {
  int bytes = 0;
  int lane_bytes = 0;
  int component_bytes = 0;
};

// Every word that is passed in is a part of the statement's text. A word that names no general variable adds nothing.
class Describer {
 public:
  Describer(Program& program, const Names& names, const visa::Statement& parsed, Statement& statement)
      : program_(program), names_(names), parsed_(parsed), statement_(statement) {}

  const Program& program() const { return program_; }
  const visa::Statement& parsed() const { return parsed_; }
  Statement& statement() { return statement_; }
  // Empty if there is no such operand.
  std::string_view Word(int index) const;
  // What the word starts with, after any modifier.
  Named NamedBy(std::string_view word) const;

  // Each gives the reference that it adds, or null. That is valid until the next is added.
  // `V1(0,2)<8;8,1>` or `V1(0,2)<1>`
  Reference* AddRegion(std::string_view word, host::Effect effect);
  // One element that the thread reads, whatever its channels.
  Reference* AddScalar(std::string_view word);
  Reference* AddPayload(std::string_view word, const Payload& payload, host::Effect effect);

  // The effect of a result under the statement's predicate.
  host::Effect ResultEffect() const;
  // Vectors with room for at least `least_channels`, each padded to whole GRFs.
  Payload Vectors(int components, int lane_bytes, int least_channels) const;
  void Reserve(const Reference& reference, int alignment_bytes, int end);
  void SetTiming(const visa::Instruction& like);

  // Leaves to IGC every variable that the statement names outside a reference, and puts the sources first.
  void Finish();

 private:
  // Reads the name and the position.
  std::optional<Reference> Start(visa::Cursor& text, host::Effect effect) const;
  Reference* Add(const Reference& reference);

  Program& program_;
  const Names& names_;
  const visa::Statement& parsed_;
  Statement& statement_;
};

}  // namespace spillway::rewrite
