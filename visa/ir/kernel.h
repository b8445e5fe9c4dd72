// A kernel or a stack-call function, before or after allocation.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "visa/ir/instruction.h"
#include "visa/ir/options.h"
#include "visa/support/id.h"
#include "visa/target/target.h"

namespace spillway::visa {

// Variables that exist without a declare.
enum class Builtin : uint8_t { kNone, kR0Copy, kSamplerHeader, kThreadId, kArg, kRetval, kFp, kSp };

struct Variable {
  static constexpr int kUnplaced = -1;

  TextId name;
  int32_t number = -1;  // the id in the declare
  int32_t size_bytes = 0;
  // An alias names bytes of another variable. Operands always name the root.
  VarId alias;
  int32_t alias_offset = 0;
  // The byte of the file at which it starts: fixed before allocation, a result after it.
  int32_t location = kUnplaced;
  uint8_t align_words = 1;
  uint8_t flag_bits = 0;
  File file = File::kGrf;
  Type type = Type::kUD;
  Builtin builtin = Builtin::kNone;
  bool input : 1 = false;   // holds a value at entry
  bool output : 1 = false;  // is read at every exit
  bool no_spill : 1 = false;
  bool spilled : 1 = false;
  // It has no value, and only keeps a place for the code of the fused-EU workaround. FinishKernel derives this.
  bool reserved_space : 1 = false;
  // It is meant for the flag that this code borrows. Derived in the same way.
  bool for_guard_flag : 1 = false;

  bool placed() const { return location != kUnplaced; }
};

enum class BlockTag : uint8_t { kCall, kReturn, kInit, kExit, kStackCall, kKeep, kNoMaskWa };

struct Block {
  TextId label;
  int32_t number = 0;  // the N of `BBN`
  IdRange<InstId> instructions;
  uint8_t tags = 0;
  float frequency = 0;         // how often it runs, if the author knows; otherwise 0
  int32_t builder_label = -1;  // the Label that a KernelBuilder placed here

  void SetFrequency(float runs) { frequency = std::max(runs, std::numeric_limits<float>::epsilon()); }
  bool Has(BlockTag tag) const { return ((tags >> static_cast<int>(tag)) & 1) != 0; }
  void Tag(BlockTag tag) { tags |= static_cast<uint8_t>(1 << static_cast<int>(tag)); }
};

// Where in the author's source an instruction comes from.
struct SourceLine {
  TextId file;
  int line = 0;
};

// The names, notes and symbols of a kernel, in one buffer.
class TextPool {
 public:
  TextId Add(std::string_view text);
  // Valid until the next Add. An invalid id reads as empty.
  std::string_view operator[](TextId id) const;

 private:
  std::string buffer_;
  std::vector<uint32_t> ends_;
};

struct Kernel {
  std::string name;
  std::string path;  // for messages
  std::shared_ptr<const Target> target;
  int grf_count = 0;
  int simd_size = 0;
  std::string options_text;
  FinalizerOptions options;
  KernelAttributes attributes;
  bool allocated = false;
  // The lowering from vISA is an estimate, and cannot be assembled. Names the first instruction that makes it so.
  std::string inexact_lowering;
  bool from_visa = false;
  int private_bytes = 0;  // scratch that the program itself uses, below the spills

  IdVector<VarId, Variable> variables;
  IdVector<BlockId, Block> blocks;
  IdVector<InstId, Instruction> instructions;  // in layout order
  std::vector<SourceLine> source_lines;        // by source id; empty without debug information
  TextPool text;
  // If the instructions have changed places: where each was before. In an allocated kernel, that goes for its origins.
  std::vector<int> order;

  int grf_bytes() const { return target->grf_bytes(); }
  bool sends_may_overlap() const { return target->intel().send_may_overlap && !options.no_send_overlap; }
  bool needs_lsc_spills() const {
    return options.lsc_spills || options.efficient_64b || attributes.separate_spill_surface;
  }
  std::string_view NameOf(VarId id) const { return text[variables[id].name]; }
  // The block's label, or `BBN` if it has none.
  std::string NameOf(BlockId id) const;
  // The instruction that ends the block, or null if the block falls through.
  const Instruction* TerminatorOf(BlockId id) const;

  VarId AddVariable(std::string_view variable_name, File file, Type type, int size_bytes, int align_words);
  std::optional<VarId> FindVariable(std::string_view variable_name) const;
  std::optional<VarId> FindBuiltin(Builtin builtin) const;
  // Finds the built-in variable or adds it.
  VarId RequireBuiltin(Builtin builtin);
  VarId RootOf(VarId id) const;
  // For a dpas. Words that name no precisions become its note.
  void SetPrecisions(std::string_view words, Instruction& dpas);
  // The other way round.
  std::string PrecisionsOf(const Instruction& dpas) const;

  // Starts a block at the end of the kernel. Append adds to the last block.
  BlockId StartBlock(std::string_view label);
  InstId Append(const Instruction& inst);

  // A copy with the same variables and blocks, but no instructions: the start of a rewritten kernel.
  Kernel WithoutInstructions() const;

  bool IsFunction() const;
  bool HasStackCalls() const;
  // Whether some source takes an address for each channel, or for each group of them.
  bool HasAddressVectors() const;
};

std::string_view NameOf(Builtin builtin);
std::optional<Builtin> ParseBuiltin(std::string_view name);

// Builds the kernel that has, for each instruction, whatever `rewrite(block, inst, out)` appends to
// `out.instructions`.
template <typename Rewrite>
Kernel RewriteInstructions(const Kernel& kernel, int expected_growth, Rewrite rewrite) {
  Kernel out = kernel.WithoutInstructions();
  out.instructions.Reserve(kernel.instructions.size() + expected_growth);
  for (const BlockId block : kernel.blocks.ids()) {
    const InstId first = out.instructions.next_id();
    for (const InstId inst : kernel.blocks[block].instructions) rewrite(block, inst, out);
    out.blocks[block].instructions = {first, out.instructions.next_id()};
  }
  return out;
}

}  // namespace spillway::visa
