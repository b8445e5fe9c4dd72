#include "visa/gen/body.h"

#include <algorithm>
#include <array>

#include "visa/gen/statements.h"
#include "visa/ir/limits.h"
#include "visa/support/strings.h"

namespace spillway::visa::gen {
namespace {

constexpr int kMaxSubroutines = 3;
constexpr int kMaxScalars = 20;
constexpr int kMaxPointers = 5;
constexpr int kRowsOverGoal = 12;
constexpr int kSmallestControl = 4;
constexpr int kSpareBlocks = 1000;

void LoadSome(Draft& draft) { draft.vectors.push_back(LoadVector(draft, draft.random.Between(1, 4))); }
void StoreSome(Draft& draft) { StoreVector(draft, draft.AnyVector()); }

struct Choice {
  int weight;
  void (*write)(Draft&);
};

constexpr std::array<Choice, 21> kChoices = {
    {{18, DefineVector},  {22, UpdateVector},    {4, UpdateHalves},   {5, CopyVector},         {2, RestartVector},
     {4, DefineConstant}, {6, DefineScalar},     {2, UpdateScalar},   {2, UseAccumulator},     {6, DefineFlag},
     {3, UpdateFlag},     {3, WriteWithNoMask},  {4, WriteOddRegion}, {3, ReadAcrossChannels}, {1, MultiplyMatrices},
     {3, TakeAddress},    {4, AccessIndirectly}, {2, LoadSome},       {2, ReloadVector},       {3, StoreSome},
     {1, GatherNarrow}}};

// Takes the items that `leaves` picks off offer, and gives each its last use.
template <typename T, typename Leaves, typename Use>
void Retire(std::vector<T>& items, Leaves leaves, Use use) {
  std::vector<T> staying;
  std::vector<T> leaving;
  for (T& item : items) (leaves(item) ? leaving : staying).push_back(item);
  items = staying;
  for (const T& item : leaving) use(item);
}

// The same for one item of the current region.
template <typename T, typename Use>
void RetireOne(Draft& draft, std::vector<T>& items, Use use) {
  const int own = static_cast<int>(std::ranges::count(items, draft.depth, &T::depth));
  if (own == 0) return;
  int countdown = draft.random.Below(own);
  Retire(
      items, [&](const T& item) { return item.depth == draft.depth && countdown-- == 0; }, use);
}

}  // namespace

void BodyWriter::WriteMain(int end) {
  const auto room = [&] {
    return end - draft_.size() - 3 * Count(draft_.vectors) / 2 - Count(draft_.scalars) - Count(draft_.flags);
  };
  while (room() > 0) {
    if (draft_.LiveRows() < style_.rows) {
      draft_.vectors.push_back(LoadVector(draft_, draft_.random.OneOf({2, 4, 6, 8, 8, 8, 16})));
    } else {
      WriteStatement(room());
    }
  }
  CloseRegion(0);
}

void BodyWriter::WriteSubroutines() {
  style_.max_depth = std::min(style_.max_depth, 2);
  for (routine_ = 1; routine_ <= Count(subroutines_); ++routine_) {
    NoteNesting();
    draft_.Place(subroutines_[routine_ - 1]);
    WriteRegion(draft_.random.Between(3, 15), 0);
    draft_.Emit(draft_.Make(Opcode::kReturn, Operand(), {}));
  }
}

void BodyWriter::WriteStatement(int room) {
  Random& random = draft_.random;
  const bool may_branch = draft_.kernel().blocks.size() < kMaxBlocks - kSpareBlocks;
  const bool may_nest = may_branch && room >= kSmallestControl && draft_.depth < style_.max_depth;
  if (may_nest && random.Percent(style_.control_percent)) {
    const int most = std::min(room, style_.max_region);
    WriteControl(random.Between(most / 2, most));
  } else if (may_branch && !loops_.empty() && random.Percent(7)) {
    LeaveLoop();
  } else if (may_branch && routine_ < kMaxSubroutines && random.Percent(style_.subroutine_percent)) {
    CallSubroutine();
  } else if (may_branch && random.Percent(style_.stack_call_percent)) {
    CallFunction();
  } else {
    WriteSimpleStatement();
  }
  Trim();
}

void BodyWriter::WriteSimpleStatement() {
  int total = 0;
  for (const Choice& choice : kChoices) total += choice.weight;
  int ticket = draft_.random.Below(total);
  for (const Choice& choice : kChoices) {
    ticket -= choice.weight;
    if (ticket < 0) return choice.write(draft_);
  }
}

void BodyWriter::Trim() {
  if (draft_.LiveRows() > style_.rows + kRowsOverGoal) {
    RetireOne(draft_, draft_.vectors, [this](const Vector& vector) { StoreVector(draft_, vector); });
  }
  if (Count(draft_.scalars) > kMaxScalars) {
    RetireOne(draft_, draft_.scalars, [this](const Small& scalar) { Absorb(draft_, scalar.operand); });
  }
  if (Count(draft_.flags) > style_.flags) {
    RetireOne(draft_, draft_.flags, [this](const Small& flag) { AbsorbFlag(draft_, flag.operand); });
  }
  if (Count(draft_.pointers) > kMaxPointers) RetireOne(draft_, draft_.pointers, [](const Pointer&) {});
}

void BodyWriter::WriteRegion(int size, int leak_percent) {
  ++draft_.depth;
  const int end = draft_.size() + size;
  const auto room = [&] {
    return end - draft_.size() - static_cast<int>(std::ranges::count(draft_.vectors, draft_.depth, &Vector::depth));
  };
  do {
    WriteStatement(room());
  } while (room() > 0);
  CloseRegion(leak_percent);
  --draft_.depth;
}

void BodyWriter::CloseRegion(int leak_percent) {
  const auto ends = [this](const auto& item) { return item.depth >= draft_.depth; };
  for (Vector& vector : draft_.vectors) {
    if (ends(vector) && draft_.random.Percent(leak_percent)) --vector.depth;
  }
  std::erase_if(draft_.pointers, ends);
  Retire(draft_.vectors, ends, [this](const Vector& vector) { StoreVector(draft_, vector); });
  Retire(draft_.scalars, ends, [this](const Small& scalar) { Absorb(draft_, scalar.operand); });
  Retire(draft_.flags, ends, [this](const Small& flag) { AbsorbFlag(draft_, flag.operand); });
}

void BodyWriter::CallSubroutine() {
  const int callee = draft_.random.Between(routine_, std::min(Count(subroutines_), kMaxSubroutines - 1));
  if (callee == Count(subroutines_)) subroutines_.push_back(draft_.NewLabel());
  const Operand target = Builder::To(subroutines_[callee]);
  EndBlock(draft_.random.Percent(20) ? Conditional(Opcode::kCall, {target})
                                     : draft_.Make(Opcode::kCall, Operand(), {target}));
}

void BodyWriter::CallFunction() {
  Kernel& kernel = draft_.kernel();
  Random& random = draft_.random;
  const auto slot = [&](Builtin area, int index) {
    return PerChannel(draft_.Name(kernel.RequireBuiltin(area))).Plus(index * draft_.simd() * SizeOf(Type::kUD));
  };
  for (int i = 0, count = random.Below(4); i < count; ++i) {
    draft_.EmitInPieces(
        draft_.Make(Opcode::kMov, slot(Builtin::kArg, i), {draft_.AnyComponent(draft_.AnyDwords()).As(Type::kUD)}));
  }
  // The first scalar is a pinned dword.
  Operand target = draft_.scalars.front().operand;
  if (random.Percent(75)) {
    target = Operand();
    target.kind = OperandKind::kSymbol;
    target.id = kernel.text.Add(Concat("callee", random.Below(3))).index();
  }
  EndBlock(draft_.Make(Opcode::kStackCall, Operand(), {target}));
  if (random.Percent(20)) return;
  const Vector result = draft_.NewVector(Type::kUD, random.Between(1, 2));
  for (int i = 0; i < result.components; ++i) {
    draft_.EmitInPieces(draft_.Make(Opcode::kMov, draft_.Component(result, i), {slot(Builtin::kRetval, i)}));
  }
  draft_.vectors.push_back(result);
}

}  // namespace spillway::visa::gen
