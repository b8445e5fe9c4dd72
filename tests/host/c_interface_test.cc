// spillway_c.h, against the C++ interface. tests/api/packaging.sh uses it from C.
#include <cstring>

#include "spillway/host.h"
#include "spillway/spillway_c.h"
#include "tests/host/every_key.h"
#include "tests/spill/small_problem.h"
#include "tests/support/fixtures.h"
#include "visa/support/id.h"

namespace spillway::testing {
namespace {

// A struct may only grow, and then needs capi::kFirstSize. Padding at its end would hide a new field.
static_assert(sizeof(spillway_problem) == 12 && sizeof(spillway_block) == 8 && sizeof(spillway_edge) == 12 &&
              sizeof(spillway_variable) == 32 && sizeof(spillway_instruction) == 44 && sizeof(spillway_operand) == 88 &&
              sizeof(spillway_file_settings) == 360 + 2 * sizeof(void*) && sizeof(spillway_options) == 24 &&
              sizeof(spillway_answer) == 24 && sizeof(spillway_edit) == 72 && sizeof(spillway_part) == 16 &&
              sizeof(spillway_home) == 20 && sizeof(spillway_file_answer) == 144);
static_assert(std::has_unique_object_representations_v<spillway_operand> &&
              std::has_unique_object_representations_v<spillway_file_settings> &&
              std::has_unique_object_representations_v<spillway_file_answer>);

class CInterface : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(spillway_create(&context_), SPILLWAY_OK);
    ASSERT_EQ(spillway_machine_builtin(context_, "GFX10", &machine_), SPILLWAY_OK);
  }
  void TearDown() override {
    spillway_machine_destroy(machine_);
    spillway_destroy(context_);
  }

  template <typename T>
  spillway_status Add(spillway_status (*add)(spillway_context*, const T*, size_t), std::type_identity_t<T> item) {
    return add(context_, &item, sizeof item);
  }
  template <typename T>
  T Get(spillway_status (*get)(spillway_context*, int32_t, T*, size_t), int index) {
    T item = {};
    EXPECT_EQ(get(context_, index, &item, sizeof item), SPILLWAY_OK);
    return item;
  }
  spillway_status Begin() { return spillway_begin(context_, machine_, nullptr, 0); }
  spillway_status Solve() { return spillway_allocate(context_, nullptr, 0); }
  spillway_status Read(const std::string& text) { return spillway_from_text(context_, text.data(), text.size()); }
  std::string Message() const { return spillway_error_message(context_); }
  std::string Text() {
    const char* text = "";
    EXPECT_EQ(spillway_to_text(context_, &text), SPILLWAY_OK);
    return text;
  }

  // Six pairs and a constant are alive in six VGPRs.
  host::Problem Crowded() const {
    host::Problem problem;
    problem.files = {{.file = gfx10_.FindFile("vgpr"), .reserved = host::RegisterMask::Range(6, 250)}};
    problem.AddBlock();
    for (int i = 0; i < 7; ++i) {
      problem.AddVariable({gfx10_.FindClass(i == 0 ? "VReg_32" : "VReg_64")});
      problem.AddInstruction(host::InstructionKind::kOrdinary, {host::Operand::Write(i)});
    }
    problem.instructions[0].repeatable = true;
    for (int i = 6; i >= 0; --i) problem.AddInstruction(host::InstructionKind::kOrdinary, {host::Operand::Read(i)});
    return problem;
  }

  static void ExpectSame(const spillway_place& got, const host::Place& place) {
    EXPECT_THAT(got, ::testing::FieldsAre(static_cast<int>(place.kind), place.file, place.number, place.byte));
  }

  const host::Machine gfx10_ = Must(host::Machine::Builtin("GFX10"));
  spillway_context* context_ = nullptr;
  spillway_machine* machine_ = nullptr;
};

TEST_F(CInterface, SaysAllThatAProblemCan) {
  const spillway_problem whole = {.has_mode = 1, .mode = 1, .skips_empty_blocks = 1};
  spillway_begin(context_, machine_, &whole, sizeof whole);
  const std::array<int32_t, 2> sizes = {1, 4};
  spillway_file_settings settings = {
      {{7}}, {{uint64_t{1} << 63, 1}}, {}, {{128, 6}}, {}, sizes.data(), "\"odd\" ones", 2, 2, 1, 64, 128, 1, 2, 1, 1,
      4};
  settings.kept_by_calls.words[7] = uint64_t{1} << 63;
  std::memset(&settings.overwritten_by_subroutines, 0xFF, sizeof(spillway_mask));
  Add(spillway_add_file_settings, settings);
  for (const spillway_edge edge :
       {spillway_edge{}, {1, 2, SPILLWAY_EDGE_CHANNELS}, {3, 4, SPILLWAY_EDGE_THREAD}, {-5, 6, SPILLWAY_EDGE_SKIP}})
    Add(spillway_add_edge, edge);
  Add(spillway_add_variable, {});
  Add(spillway_add_variable,
      {3, 8, 16, 1, 0, SPILLWAY_INPUT_FOR_ALL, SPILLWAY_SPILLING_ONLY_AT_CALLS, SPILLWAY_CHANNELS_ACTIVE});
  Add(spillway_add_variable,
      {.input = SPILLWAY_INPUT_FOR_ACTIVE, .spilling = SPILLWAY_SPILLING_NEVER, .channels = SPILLWAY_CHANNELS_ALL});
  Add(spillway_add_variable, {.spilling = SPILLWAY_SPILLING_ALWAYS});
  Add(spillway_add_block, {});
  Add(spillway_add_instruction, {});
  Add(spillway_add_instruction,
      {.kind = SPILLWAY_INSTRUCTION_COPY, .repeatable = 1, .callee = 5, .has_latency = 1, .has_issue = 1, .issue = 3});
  Add(spillway_add_instruction,
      {.kind = SPILLWAY_INSTRUCTION_JOIN, .conditional = 1, .memory = SPILLWAY_MEMORY_UPDATE});
  Add(spillway_add_instruction,
      {.kind = SPILLWAY_INSTRUCTION_BRANCH, .bypasses_read_ports = 1, .memory = SPILLWAY_MEMORY_BARRIER});
  Add(spillway_add_instruction,
      {.kind = SPILLWAY_INSTRUCTION_CALL, .memory = SPILLWAY_MEMORY_LOAD, .address_space = 9});
  Add(spillway_add_instruction, {.kind = SPILLWAY_INSTRUCTION_SUBROUTINE_CALL, .memory = SPILLWAY_MEMORY_STORE});
  Add(spillway_add_operand, {});
  Add(spillway_add_instruction, {SPILLWAY_INSTRUCTION_SUBROUTINE_RETURN});
  Add(spillway_add_operand, {1,
                             2,
                             3,
                             SPILLWAY_EFFECT_WRITE,
                             SPILLWAY_REACH_INDIRECT,
                             SPILLWAY_CHANNELS_ACTIVE,
                             SPILLWAY_OVERLAP_APART,
                             1,
                             0,
                             32767,
                             65535,
                             7,
                             255,
                             9,
                             1,
                             0,
                             1,
                             0,
                             0,
                             0,
                             0xF00000000000000F});
  Add(spillway_add_operand, {.effect = SPILLWAY_EFFECT_MAY_WRITE,
                             .reach = SPILLWAY_REACH_IMPLIED,
                             .overlap = SPILLWAY_OVERLAP_EXACT,
                             .stays = 1});
  Add(spillway_add_operand,
      {.effect = SPILLWAY_EFFECT_KILL, .overlap = SPILLWAY_OVERLAP_IN_PLACE, .may_spill_masked = 1});
  Add(spillway_add_operand, {.overlap = SPILLWAY_OVERLAP_HALVES});
  Add(spillway_add_block, {0.1F, 1});
  EXPECT_EQ(Text(), ToText(gfx10_, ProblemWithEveryKey()));
}

TEST_F(CInterface, GivesTheWholeAnswer) {
  const host::Answer answer = Must(host::Allocate(gfx10_, Crowded()));
  ASSERT_FALSE(answer.parts.empty() || answer.repeat_places.empty());
  ASSERT_EQ(Read(ToText(gfx10_, Crowded())), SPILLWAY_OK);
  ASSERT_EQ(Solve(), SPILLWAY_OK);
  EXPECT_EQ(spillway_check(context_), SPILLWAY_OK) << Message();
  spillway_answer counts;
  ASSERT_EQ(spillway_get_answer(context_, &counts, sizeof counts), SPILLWAY_OK);
  EXPECT_THAT(counts, ::testing::FieldsAre(14, Count(answer.edits), 7, 3, answer.spill_bytes, 0));
  spillway_place place;
  for (int i = 0; i < counts.operand_count; ++i) {
    ASSERT_EQ(spillway_get_place(context_, i, &place), SPILLWAY_OK);
    ExpectSame(place, answer.places[i]);
  }
  ASSERT_EQ(spillway_get_repeat_place(context_, 0, &place), SPILLWAY_OK);
  ExpectSame(place, answer.repeat_places[0]);
  for (int i = 0; i < counts.edit_count; ++i) {
    const spillway_edit got = Get(spillway_get_edit, i);
    const host::Edit& edit = answer.edits[i];
    EXPECT_THAT(got, ::testing::FieldsAre(static_cast<int>(edit.kind), edit.masked, edit.block, edit.before,
                                          edit.instruction, ::testing::_, ::testing::_, edit.size_bytes,
                                          edit.first_part, edit.part_count, edit.first_place, edit.address_register));
    ExpectSame(got.from, edit.from);
    ExpectSame(got.to, edit.to);
  }
  for (int i = 0; i < Count(answer.parts); ++i) {
    const host::Part& part = answer.parts[i];
    EXPECT_THAT(Get(spillway_get_part, i), ::testing::FieldsAre(part.variable, part.offset, part.size, part.at));
  }
  for (int i = 0; i < counts.variable_count; ++i) {
    ExpectSame(Get(spillway_get_home, i).place, answer.homes[i].place);
    EXPECT_EQ(Get(spillway_get_home, i).wanders, answer.homes[i].wanders);
  }
  const spillway_file_answer vgprs = Get(spillway_get_file, spillway_find_file(machine_, "vgpr"));
  EXPECT_EQ(vgprs.used.words[0], answer.files[0].used.words[0]);
  EXPECT_EQ(vgprs.reserved.words[0], ~uint64_t{63});
  EXPECT_THAT(vgprs, ::testing::FieldsAre(::testing::_, ::testing::_, SPILLWAY_NONE, 6, 13, 0));
  for (const int index : {-1, 14}) EXPECT_EQ(spillway_get_place(context_, index, &place), SPILLWAY_INVALID_ARGUMENT);
  EXPECT_EQ(Message(), "the answer has no operand 14");
}

TEST_F(CInterface, HasACodeForEachFailure) {
  EXPECT_EQ(Solve(), SPILLWAY_OUT_OF_ORDER);
  EXPECT_EQ(Add(spillway_add_block, {}), SPILLWAY_OUT_OF_ORDER);
  host::Problem problem = Crowded();
  ASSERT_EQ(Read(ToText(gfx10_, problem)), SPILLWAY_OK);
  EXPECT_EQ(Read("{"), SPILLWAY_INVALID_ARGUMENT);
  EXPECT_EQ(spillway_check(context_), SPILLWAY_OUT_OF_ORDER);
  const spillway_options impatient = {.has_give_up_above = 1};
  EXPECT_EQ(spillway_allocate(context_, &impatient, sizeof impatient), SPILLWAY_GAVE_UP);
  ASSERT_EQ(Solve(), SPILLWAY_OK);

  Add(spillway_add_operand, {.variable = 7});
  EXPECT_EQ(spillway_check(context_), SPILLWAY_OUT_OF_ORDER);
  EXPECT_EQ(Solve(), SPILLWAY_INVALID_ARGUMENT);
  EXPECT_EQ(spillway_error_instruction(context_), 13);
  EXPECT_THAT(Message(), ::testing::HasSubstr("its variable does not exist"));
  Add(spillway_add_variable, {.register_class = -1});
  EXPECT_EQ(Solve(), SPILLWAY_INVALID_ARGUMENT);
  EXPECT_EQ(spillway_error_variable(context_), 7);

  for (host::Variable& variable : problem.variables) variable.spilling = host::Spilling::kNever;
  ASSERT_EQ(Read(ToText(gfx10_, problem)), SPILLWAY_OK);
  EXPECT_EQ(Solve(), SPILLWAY_DOES_NOT_FIT);
}

TEST_F(CInterface, AFailureToAddLastsUntilTheNextProblem) {
  const auto outcome = [&](auto add, auto item) {
    Begin();
    EXPECT_EQ(Add(add, item), SPILLWAY_INVALID_ARGUMENT);
    EXPECT_EQ(Add(spillway_add_block, {}), SPILLWAY_INVALID_ARGUMENT);
    EXPECT_EQ(Solve(), SPILLWAY_INVALID_ARGUMENT);
    return Message();
  };
  EXPECT_EQ(outcome(spillway_add_edge, spillway_edge{.kind = 256}), "edge 0: kind cannot be 256");
  EXPECT_EQ(outcome(spillway_add_block, spillway_block{0, 2}), "block 0: starts_subroutine cannot be 2");
  EXPECT_EQ(outcome(spillway_add_operand, spillway_operand{.pitch = -1}), "operand 0: pitch cannot be -1");
  EXPECT_EQ(outcome(spillway_add_operand, spillway_operand{}), "operand 0: it needs an instruction before it");
  EXPECT_EQ(outcome(spillway_add_instruction, spillway_instruction{}), "instruction 0: it needs a block before it");
  EXPECT_EQ(outcome(spillway_add_variable, spillway_variable{.fixed_byte = 4}),
            "variable 0: fixed_byte is set without its has_ flag");
  EXPECT_THAT(outcome(spillway_add_file_settings, spillway_file_settings{.spill_size_count = 1}),
              ::testing::HasSubstr("spill_sizes"));
  Begin();
  Add(spillway_add_block, {});
  Add(spillway_add_instruction, {});
  EXPECT_EQ(Solve(), SPILLWAY_OK) << Message();
}

TEST_F(CInterface, TakesTheStructsOfALaterRelease) {
  struct {
    spillway_options known;
    int64_t added;
  } options = {};
  ASSERT_EQ(Read(ToText(gfx10_, Crowded())), SPILLWAY_OK);
  EXPECT_EQ(spillway_allocate(context_, &options.known, 8), SPILLWAY_INVALID_ARGUMENT);
  options.added = 1;
  EXPECT_EQ(spillway_allocate(context_, &options.known, sizeof options), SPILLWAY_INVALID_ARGUMENT);
  EXPECT_THAT(Message(), ::testing::HasSubstr("does not know"));
  options.added = 0;
  ASSERT_EQ(spillway_allocate(context_, &options.known, sizeof options), SPILLWAY_OK);
  struct {
    spillway_answer known;
    int32_t added;
  } answer = {{}, 5};
  ASSERT_EQ(spillway_get_answer(context_, &answer.known, sizeof answer), SPILLWAY_OK);
  EXPECT_EQ(answer.known.variable_count, 7);
  EXPECT_EQ(answer.added, 0);
}

TEST_F(CInterface, AProblemOutlivesItsMachine) {
  const std::string json = gfx10_.ToJson();
  spillway_machine* machine = nullptr;
  ASSERT_EQ(spillway_machine_from_json(context_, json.data(), json.size(), &machine), SPILLWAY_OK);
  EXPECT_EQ(spillway_find_mode(machine, "wave64"), 1);
  EXPECT_EQ(spillway_find_class(machine, "VReg_33"), SPILLWAY_NONE);
  spillway_begin(context_, machine, nullptr, 0);
  spillway_machine_destroy(machine);
  EXPECT_EQ(Text(), ToText(gfx10_, {}));
  EXPECT_EQ(spillway_machine_builtin(context_, "GFX9", &machine), SPILLWAY_INVALID_ARGUMENT);
  EXPECT_EQ(machine, nullptr);
}

TEST_F(CInterface, NullIsAnError) {
  ASSERT_EQ(Read(ToText(gfx10_, Crowded())), SPILLWAY_OK);
  ASSERT_EQ(Solve(), SPILLWAY_OK);
  spillway_machine* machine = nullptr;
  for (spillway_context* context : {static_cast<spillway_context*>(nullptr), context_}) {
    for (const spillway_status status :
         {spillway_machine_builtin(context, nullptr, &machine), spillway_machine_builtin(context, "DG2", nullptr),
          spillway_machine_from_json(context, nullptr, 1, &machine), spillway_to_text(context, nullptr),
          spillway_from_text(context, nullptr, 1), spillway_get_answer(context, nullptr, 100),
          spillway_get_place(context, 0, nullptr), spillway_get_edit(context, 0, nullptr, 100),
          spillway_add_block(context, nullptr, 100), spillway_begin(context, nullptr, nullptr, 0),
          spillway_allocate(context, nullptr, 0), spillway_create(nullptr), spillway_check(nullptr)})
      EXPECT_EQ(status, SPILLWAY_INVALID_ARGUMENT);
  }
  EXPECT_EQ(spillway_find_class(nullptr, "VReg_32"), SPILLWAY_NONE);
  EXPECT_EQ(spillway_find_file(machine_, nullptr), SPILLWAY_NONE);
  EXPECT_EQ(spillway_error_instruction(nullptr), SPILLWAY_NONE);
  EXPECT_STREQ(spillway_error_message(nullptr), "the context is null");
  spillway_destroy(nullptr);
  spillway_machine_destroy(nullptr);
}

TEST_F(CInterface, GivesTheOrderAndTakesTheSizesOfTheFirstRelease) {
  SmallProblem small(3);
  small.Add("a= b= c= d= e=ab f=ec g=fd =g");
  ASSERT_EQ(Read(ToText(gfx10_, small.problem)), SPILLWAY_OK);
  const spillway_options options{.reorder = 1};
  int32_t instruction = 0;
  ASSERT_EQ(spillway_allocate(context_, &options, sizeof options), SPILLWAY_OK);
  EXPECT_EQ(spillway_check(context_), SPILLWAY_OK) << Message();
  EXPECT_EQ(spillway_get_order(context_, 2, &instruction), SPILLWAY_OK);
  EXPECT_EQ(instruction, 4);
  spillway_answer counts{.order_count = -1};
  ASSERT_EQ(spillway_allocate(context_, &options, 16), SPILLWAY_OK);
  EXPECT_EQ(spillway_get_order(context_, 2, &instruction), SPILLWAY_INVALID_ARGUMENT);
  EXPECT_EQ(spillway_get_answer(context_, &counts, 20), SPILLWAY_OK);
  EXPECT_EQ(counts.order_count, -1);
}

TEST_F(CInterface, TakesTheSideLists) {
  host::Problem problem;
  problem.AddBlock();
  problem.AddInstruction(host::InstructionKind::kParallelCopy);
  problem.ties = {{1, 2}};
  problem.clobbers = {{3, 4, host::RegisterMask::Range(5, 1)}};
  problem.preferences = {{6, 7}};
  problem.orderings = {{8, 9, true}};
  Begin();
  Add(spillway_add_block, {});
  Add(spillway_add_instruction, {.kind = SPILLWAY_INSTRUCTION_PARALLEL_COPY});
  Add(spillway_add_tie, {1, 2});
  Add(spillway_add_clobber, {{{32}}, 3, 4});
  Add(spillway_add_preference, {6, 7});
  Add(spillway_add_ordering, {8, 9, 1});
  const std::string text = ToText(gfx10_, problem);
  EXPECT_EQ(Text(), text);
  EXPECT_THAT(text, ::testing::HasSubstr(R"({"instruction": 3, "file": 4, "registers": [[5, 5]]})"));
  ASSERT_EQ(Read(text), SPILLWAY_OK);
  EXPECT_EQ(Text(), text);
}

}  // namespace
}  // namespace spillway::testing
