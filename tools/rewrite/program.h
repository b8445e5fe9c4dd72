// A vISA kernel as the statements of its text, each with the bytes that it reads and writes.
//
// Nothing is lowered. A statement keeps its text, and a *reference* marks each place in it that names a variable.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "spillway/problem.h"
#include "visa/flow/block_id.h"
#include "visa/ir/types.h"
#include "visa/support/id.h"
#include "visa/target/target.h"

namespace spillway::rewrite {

using VariableId = Id<struct VariableTag>;
using StatementId = Id<struct StatementTag>;
using visa::BlockId;

// A general variable that is no alias.
struct Variable {
  std::string name;
  int size_bytes = 0;  // with the padding that messages need
  int alignment_bytes = 1;
  int input_byte = host::kNone;  // where it arrives, in the register file
  // Only IGC can place it: its address is taken, or a statement that we cannot describe names it.
  bool opaque = false;
  // It has no name, and only we place it. IGC would see that it equals another variable, and keep that one instead.
  bool is_repeat = false;
};

// How a reference gives its position within the variable.
enum class Spelling : uint8_t {
  kRegion,    // `V1(0,2)`
  kBytes,     // `V1.64`
  kName,      // `V1`, where a position is optional
  kImplicit,  // the text stays: a name in a statement that is not described, or the target of an address
};

struct Reference {
  VariableId variable;
  host::Operand operand;  // without its variable
  visa::Type type = visa::Type::kUD;
  Spelling spelling = Spelling::kImplicit;
  // The name and the position, in the statement's text.
  int text_begin = 0;
  int text_end = 0;
  bool forwarded = false;  // the text names a copy of the variable, which is gone

  bool reads() const { return operand.effect == host::Effect::kRead; }
  int end() const { return operand.offset + operand.size; }
};

// A predicate that a statement names. IGC places these.
struct PredicateUse {
  std::string name;
  bool is_written = false;
};

struct Statement {
  std::string text;                   // empty if it is removed
  std::vector<Reference> references;  // the sources come first
  std::vector<PredicateUse> predicates;
  host::Instruction instruction;  // its kind and its timing
  int temporary_bytes = 0;        // about what IGC needs in order to expand it
  bool is_message = false;        // or a dpas
  bool copies_input = false;      // it is not in the text, and is needed only if we place that input
  bool keeps_place = false;       // no other statement may pass it, since its operands do not say all that it does
  bool is_dpas = false;
  bool marks_life = false;  // it is a `lifetime`, and so no instruction
};

struct Block {
  std::vector<std::string> heading;  // its `.function` line and its label
  IdRange<StatementId> statements;
  bool starts_subroutine = false;
  // Of its last statement.
  BlockId target;
  bool conditional = false;
  bool per_channel = false;
};

struct Program {
  std::shared_ptr<const visa::Target> target;
  bool sends_may_overlap = true;
  int private_bytes = 0;                  // of scratch, below the spills
  std::string float_mode;                 // the statement that sets cr0 at the entry, which is not among the others
  std::vector<std::string> declarations;  // with the inputs and the attributes
  IdVector<VariableId, Variable> variables;
  IdVector<StatementId, Statement> statements;
  IdVector<BlockId, Block> blocks;

  int grf_bytes() const { return target->grf_bytes(); }
};

}  // namespace spillway::rewrite
