// Fills a routine with statements, branches, loops and calls, while it holds register pressure near a goal.
#pragma once

#include <vector>

#include "tools/gen/draft.h"

namespace spillway::gen {

inline constexpr int kMaxSubroutines = 3;

struct Style {
  int rows = 0;  // of live vectors
  int flags = 0;
  // The chances that a statement is a branch or a loop, a subroutine call, or a stack call.
  int control_percent = 0;
  int subroutine_percent = 0;
  int stack_call_percent = 0;
  int loop_percent = 0;  // of the branches and loops
  int max_depth = 0;
  int max_region = 0;       // instructions
  bool structured = false;  // if, else and while in place of goto
  bool function = false;
};

struct WeightedStatement {
  int weight;
  void (*write)(Draft&);
};

class BodyWriter {
 public:
  BodyWriter(Draft& draft, const Style& style);

  // Stops so that the kernel has about `end` instructions once every value that is not pinned has been sent out.
  void WriteMain(int end);
  void EndMain();
  // The subroutines that have been called, which only use pinned values and their own.
  void WriteSubroutines();

 private:
  struct Loop {
    Label latch;
    Label exit;
  };

  // body.cc
  void WriteStatement(int room);
  void WriteSimpleStatement();
  void Trim();
  // A region of about `size` instructions. Its values end with it, except those that leak by that chance.
  void WriteRegion(int size, int leak_percent);
  void CloseRegion(int leak_percent);

  // calls.cc
  void CallSubroutine();
  void CallFunction();
  // Ends the routine that is being written.
  void Leave();

  // control_flow.cc
  void WriteControl(int size);
  void WriteIf(int size);
  void WriteUniformIf(int size);
  void WriteLoop(int size);
  void WriteIrreducibleLoop(int size);
  void LeaveLoop();
  void LeaveEarly();
  Instruction Conditional(Opcode opcode, std::initializer_list<Operand> labels);
  void EndBlock(const Instruction& branch);
  void Join(Label label);
  void NoteNesting();

  Draft& draft_;
  Style style_;
  std::vector<WeightedStatement> statements_;
  std::vector<Label> joins_;  // where channels may be waiting, nearest last
  std::vector<Loop> loops_;
  std::vector<Label> subroutines_;
  int routine_ = 0;  // 0 is the main one. A routine only calls later ones.
};

}  // namespace spillway::gen
