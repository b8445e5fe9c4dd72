#include "tools/gen/body.h"

#include <algorithm>
#include <array>

#include "tools/gen/rare.h"
#include "tools/gen/statements.h"
#include "visa/support/limits.h"

namespace spillway::gen {
namespace {

constexpr int kMaxScalars = 20;
constexpr int kMaxPointers = 5;
constexpr int kMaxBlobs = 6;
constexpr int kRowsOverGoal = 12;
constexpr int kSmallestControl = 4;
constexpr int kSpareBlocks = 1000;

void LoadSome(Draft& draft) { draft.vectors.push_back(LoadVector(draft, draft.random.Between(1, 4))); }
void StoreSome(Draft& draft) { StoreVector(draft, draft.AnyVector()); }

constexpr std::array<WeightedStatement, 21> kCommonStatements = {
    {{18, DefineVector},  {22, UpdateVector},    {4, UpdateHalves},   {5, CopyVector},         {2, RestartVector},
     {4, DefineConstant}, {6, DefineScalar},     {2, UpdateScalar},   {2, UseAccumulator},     {6, DefineFlag},
     {3, UpdateFlag},     {3, WriteWithNoMask},  {4, WriteOddRegion}, {3, ReadAcrossChannels}, {1, MultiplyMatrices},
     {3, TakeAddress},    {4, AccessIndirectly}, {2, LoadSome},       {2, ReloadVector},       {3, StoreSome},
     {1, GatherNarrow}}};

constexpr std::array<WeightedStatement, 18> kRareStatements = {{{30, ComputeAnyhow},
                                                                {14, ComputeByChannel},
                                                                {10, ComputeConstant},
                                                                {6, DefineBlob},
                                                                {8, CopyBytes},
                                                                {5, MultiplyWide},
                                                                {4, MultiplyAnyMatrices},
                                                                {2, LookUp},
                                                                {14, SendAnyhow},
                                                                {8, UseOddFlag},
                                                                {8, MoveFlagBits},
                                                                {10, AccessThroughAnyAddress},
                                                                {6, EmitMarker},
                                                                {4, UseBuiltin},
                                                                {4, UsePlacedTemporary},
                                                                {3, ForbidSpill},
                                                                {3, UseMacroAccumulators},
                                                                {12, UseWrongBank}}};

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

// Each kernel has only some of the rare statements, so that those come often enough to meet each other.
BodyWriter::BodyWriter(Draft& draft, const Style& style)
    : draft_(draft), style_(style), statements_(kCommonStatements.begin(), kCommonStatements.end()) {
  for (const WeightedStatement& statement : kRareStatements) {
    if (draft_.Rarely(40)) statements_.push_back(statement);
  }
}

void BodyWriter::WriteMain(int end) {
  const auto room = [&] {
    return end - draft_.size() - 3 * Count(draft_.vectors) / 2 - Count(draft_.scalars) - Count(draft_.flags) -
           3 * Count(draft_.blobs);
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
  } else if (may_branch && style_.control_percent != 0 && joins_.empty() && draft_.Rarely(1)) {
    LeaveEarly();
  } else {
    WriteSimpleStatement();
  }
  Trim();
}

void BodyWriter::WriteSimpleStatement() {
  int total = 0;
  for (const WeightedStatement& choice : statements_) total += choice.weight;
  int ticket = draft_.random.Below(total);
  for (const WeightedStatement& choice : statements_) {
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
  if (Count(draft_.blobs) > kMaxBlobs) {
    RetireOne(draft_, draft_.blobs, [this](const Small& blob) { SendBytes(draft_, blob.operand.variable()); });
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
  Retire(draft_.blobs, ends, [this](const Small& blob) { SendBytes(draft_, blob.operand.variable()); });
  Retire(draft_.scalars, ends, [this](const Small& scalar) { Absorb(draft_, scalar.operand); });
  Retire(draft_.flags, ends, [this](const Small& flag) { AbsorbFlag(draft_, flag.operand); });
}

}  // namespace spillway::gen
