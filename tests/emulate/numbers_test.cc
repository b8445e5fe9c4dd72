// The driver's code for each platform gives the numbers that plain C++ gives.
#include <algorithm>
#include <bit>
#include <cmath>

#include "tests/support/compile.h"
#include "tests/support/driver.h"
#include "tools/emulate/launch.h"
#include "tools/emulate/machine/numbers.h"
#include "tools/emulate/machine/run.h"
#include "tools/emulate/rules.h"
#include "tools/emulate/spills.h"

namespace spillway::tools::emulate {
namespace {

using testing::Must;

Filling Scalar(int value) { return {.kind = Filling::Kind::kInts, .least = static_cast<uint16_t>(value)}; }
Filling Floats(int exponent, Filling::Kind kind = Filling::Kind::kFloats) {
  return {.kind = kind, .negatives = true, .exponent = static_cast<int8_t>(exponent), .seed = 5};
}

// One thread of a kernel, run to its end.
class Ran {
 public:
  Ran(const ElfFile& file, const std::string& device, const std::string& name, std::vector<Filling> arguments,
      int missing_channels = 0)
      : kernel_(Must(LoadKernel(file, name, device, "iga64"))), thread_(std::make_unique<Thread>(kernel_.program)) {
    const ScratchSlot scratch = kernel_.interface.scratch[0];
    MarkSpills(kernel_.program, scratch.private_bytes);
    EXPECT_OK(CheckRules(kernel_.program, scratch.size)) << name;
    const int simd = kernel_.interface.contract.simd;
    channels = simd - missing_channels;
    const Input input{.arguments = std::move(arguments), .group_size = {simd, 1, 1}, .channels = channels};
    const InstructionId entry = Launch(kernel_, input, 1, *thread_);
    before_ = thread_->memory;
    Run(*thread_, entry, {.work = 10'000'000});
    EXPECT_EQ(thread_->fault, "") << name;
  }

  template <typename T>
  T In(int argument, int index) const {
    return ElementOf<T>(before_, argument, index);
  }
  template <typename T>
  T Out(int argument, int index) const {
    return ElementOf<T>(thread_->memory, argument, index);
  }

  int channels = 0;

 private:
  template <typename T>
  static T ElementOf(const Memory& memory, int argument, int index) {
    const uint64_t bits = memory.Load(BaseOf(RegionOfArgument(argument)) + index * sizeof(T), sizeof(T));
    T value;
    std::memcpy(&value, &bits, sizeof(T));
    return value;
  }

  Kernel kernel_;
  std::unique_ptr<Thread> thread_;
  Memory before_;
};

// The compiler may fuse a product and a sum, and its functions may be a few units off.
void ExpectClose(float actual, double expected) { ASSERT_NEAR(actual, expected, 2e-5 * (1 + std::fabs(expected))); }

void CheckAddresses(const ElfFile& file, const std::string& device) {
  constexpr int kN = 3;
  const Ran ran(file, device, "addresses", {Floats(-1), Scalar(kN), Scalar(0)}, 32 - kN);
  for (int g = 0; g < kN; ++g) {
    std::array<double, 48> v;
    for (int i = 0; i < 48; ++i) v[i] = ran.In<float>(0, g + i * kN);
    for (int step = 0; step < kN * 48; ++step) v[step % 48] = v[step % 48] * v[(step + 1) % 48] + 1;
    for (int i = 0; i < 48; ++i) ExpectClose(ran.Out<float>(0, g + i * kN), v[i]);
  }
  EXPECT_EQ(ran.Out<float>(0, 48 * kN), ran.In<float>(0, 48 * kN));
}

void CheckInterpreter(const ElfFile& file, const std::string& device) {
  constexpr int kSteps = 24;
  const Ran ran(file, device, "interp",
                {Floats(-2), {.kind = Filling::Kind::kBytes, .count = 6, .seed = 3}, Scalar(kSteps)});
  for (int g = 0; g < ran.channels; ++g) {
    std::array<float, 48> values;  // r, then acc
    for (int i = 0; i < 48; ++i) values[i] = ran.In<float>(0, g * 64 + i);
    std::array<int16_t, 8> stack = {};
    int top = 0;
    for (int pc = 0; pc < kSteps; ++pc) {
      const auto code = ran.In<std::array<uint8_t, 4>>(1, pc);
      const float a = values[code[2]];
      const float b = values[code[3]];
      float x = code[0] == 0 ? a + b : code[0] == 1 ? a * b : code[0] == 2 ? a : b;
      if (code[0] == 2 && a > b) stack[top++ & 7] = static_cast<int16_t>(a);
      if (code[0] == 3 && top != 0) x = stack[--top & 7];
      if (code[0] == 4) x = values[static_cast<int>(a) & 7];
      for (int i = 8; i < 48 && code[0] == 5; ++i) x = values[i] = std::fma(values[i], a, x);
      values[code[1]] = x;
    }
    for (int i = 0; i < 40; ++i) ExpectClose(ran.Out<float>(0, g * 64 + i), values[8 + i] + values[i & 7]);
  }
}

using Four = std::array<double, 4>;

Four Well(Four x, int n) {
  Four sum = {};
  Four term = x;
  for (int i = 1; i < n && term[0] > 1e-6F; ++i) {
    for (int c = 0; c < 4; ++c) {
      sum[c] += term[c];
      term[c] *= x[c] / i;
    }
  }
  return sum;
}

void CheckSubroutines(const ElfFile& file, const std::string& device) {
  const Filling step = Floats(-2);
  const double h = std::bit_cast<float>(static_cast<uint32_t>(step.Word(0)));
  const Ran ran(file, device, "subcalls", {Floats(1), Scalar(2), Scalar(5), step}, 3);
  for (int g = 0; g < ran.channels; ++g) {
    std::array<Four, 6> x;
    for (int i = 0; i < 24; ++i) x[i / 4][i % 4] = ran.In<float>(0, g * 24 + i);
    for (int i = 0; i < 2 * 6; ++i) {
      Four& a = x[i % 6];
      const Four b = x[(i + 1) % 6];
      const bool above = a[3] > b[3];
      Four d;
      for (int c = 0; c < 4; ++c) d[c] = above ? a[c] - b[c] : b[c] - a[c];
      const Four well = Well(d, above ? 5 : 7);
      for (int c = 0; c < 4; ++c) a[c] += h * (above ? well[c] * a[c] : well[c] + b[c]);
      if (i % 6 == 5 && x[0][0] > 1) x[0] = Well(x[5], 5);
    }
    for (int i = 0; i < 24; ++i) ExpectClose(ran.Out<float>(0, g * 24 + i), x[i / 4][i % 4]);
  }
}

void CheckIntegers(const ElfFile& file, const std::string& device) {
  const Ran ran(file, device, "integers", {{.seed = 9}, {}});
  for (int g = 0; g < ran.channels; ++g) {
    const auto a = ran.In<int64_t>(0, 2 * g);
    const auto b = ran.In<int64_t>(0, 2 * g + 1);
    const uint64_t ua = a;
    const uint64_t ub = b;
    const auto x = static_cast<int32_t>(a);
    const auto y = static_cast<int32_t>(b);
    const uint32_t ux = x;
    const uint32_t uy = y;
    auto cut = static_cast<float>(x);
    if (std::fabs(double{cut}) > std::fabs(static_cast<double>(x))) cut = std::nextafter(cut, 0.0F);
    const auto expected = std::to_array<int64_t>(
        {static_cast<int64_t>(ua * ub), a / (b >> 20), static_cast<int64_t>(ua - ub + (a >> (y & 63))), x / (y >> 12),
         ux % (uy >> 9), int64_t{x} * y >> 32, static_cast<int64_t>(uint64_t{ux} * uy >> 32),
         std::countl_zero(ux >> (y & 31)) + 100 * std::popcount(uy), std::rotl(ux, y & 31),
         std::clamp<int64_t>(int64_t{x} + y, INT32_MIN, INT32_MAX), std::clamp(x >> 22, 0, 255),
         static_cast<int16_t>(static_cast<int16_t>(x) * static_cast<int8_t>(y)), (x & y) | (~x & g),
         static_cast<int64_t>(std::min(ua, ub)), std::bit_cast<int32_t>(cut),
         std::bit_cast<int32_t>(static_cast<float>(a))});
    for (int i = 0; i < 16; ++i) ASSERT_EQ(ran.Out<int64_t>(1, 16 * g + i), expected[i]) << "result " << i;
  }
}

void CheckFloats(const ElfFile& file, const std::string& device) {
  const Ran ran(file, device, "floats", {Floats(2), {}});
  for (int g = 0; g < ran.channels; ++g) {
    const auto x = ran.In<float>(0, 2 * g);
    const auto y = ran.In<float>(0, 2 * g + 1);
    const auto out = [&](int index) { return ran.Out<float>(1, 8 * g + index); };
    EXPECT_EQ(out(0), std::fma(x, y, x));
    EXPECT_NEAR(FloatValue(ran.Out<uint16_t>(1, 16 * g + 2), Type::kHf), x + y, 0x1p-8);
    EXPECT_EQ(out(2), std::floor(8 * x) + std::rint(16 * y) + std::trunc(100 * x));
    EXPECT_EQ(out(3), std::clamp(x, 0.0F, 1.0F) + std::min(x, y));
    ExpectClose(out(4), x / y);
    ExpectClose(out(5), std::sqrt(std::fabs(x)) + std::exp(y) + std::log(std::fabs(x)));
    ExpectClose(out(6), std::sin(x));
    ExpectClose(out(7), std::pow(std::fabs(x), y));
  }
}

void CheckDoubles(const ElfFile& file, const std::string& device) {
  const Ran ran(file, device, "doubles", {Floats(2, Filling::Kind::kDoubles), {}});
  for (int g = 0; g < ran.channels; ++g) {
    const auto x = ran.In<double>(0, 2 * g);
    const auto y = ran.In<double>(0, 2 * g + 1);
    const Four expected = {x / y, std::sqrt(std::fabs(x)), std::fma(x, y, x), static_cast<float>(y)};
    for (int i = 0; i < 4; ++i) ASSERT_EQ(ran.Out<double>(1, 4 * g + i), expected[i]) << "result " << i;
  }
}

void CheckTogether(const ElfFile& file, const std::string& device) {
  const Ran ran(file, device, "together", {{.seed = 2}, Scalar(1), {}});
  const auto in = [&](uint32_t index) { return ran.In<uint32_t>(0, static_cast<int>(index)); };
  uint32_t sum = 0;
  uint32_t most = 0;
  for (int g = 0; g < 16; ++g) {
    sum += in(g);
    most = std::max(most, in(g));
  }
  for (int g = 0; g < 16; ++g)
    EXPECT_EQ(ran.Out<uint32_t>(1, g), in(15 - g) + sum + in(in(g)&15) + in(g) * (in(g) % 200));
  EXPECT_EQ(ran.Out<uint32_t>(1, 16), sum + 1);
  EXPECT_EQ(ran.Out<uint32_t>(1, 17), most);
}

void CheckProduct(const ElfFile& file, const std::string& device) {
  const Ran ran(file, device, "product", {{.seed = 1}, {.seed = 2}, {}});
  const int lanes = ran.channels;
  for (int at = 0; at < 8 * lanes; ++at) {
    const int row = at / lanes;
    int sum = 7;
    for (int k = 0; k < 32; ++k) {
      // With 16 lanes, each dword that a lane loads holds its part of two rows.
      const int left = lanes == 8 ? 32 * row + k : row / 2 * 64 + k / 2 * 4 + row % 2 * 2 + k % 2;
      sum += ran.In<int8_t>(0, left) * ran.In<int8_t>(1, (k / 4 * lanes + at % lanes) * 4 + k % 4);
    }
    ASSERT_EQ(ran.Out<int32_t>(2, at), sum);
  }
}

void CheckTiles(const ElfFile& file, const std::string& device) {
  const Filling halves = Floats(0, Filling::Kind::kHalves);
  const Ran ran(file, device, "tiles", {halves, halves, {}});
  const auto in = [&](int matrix, int y, int x) {
    return FloatValue(ran.In<uint16_t>(matrix, 64 * (y + 1) + 16 + x), Type::kHf);
  };
  for (int at = 0; at < 8 * 16; ++at) {
    const int y = at / 16;
    const int x = at % 16;
    double sum = 0;
    for (int k = 0; k < 16; ++k) sum += in(0, y, k) * (in(1, k, x) + in(1, x, k));
    ExpectClose(ran.Out<float>(2, 32 * (y + 1) + 16 + x), sum);
  }
}

struct Device {
  const char* name;
  int dpas_lanes;
  bool has_doubles;
};

class NumbersTest : public ::testing::TestWithParam<Device> {};

TEST_P(NumbersTest, AreThoseOfPlainCode) {
  REQUIRE_TODAYS_DRIVER();
  const auto [device, dpas_lanes, has_doubles] = GetParam();
  const ElfFile file =
      CompileZebin("tests/emulate/numbers.cl", device, dpas_lanes == 0 ? "" : "-DSG=" + std::to_string(dpas_lanes));
  for (const auto check :
       {CheckAddresses, CheckInterpreter, CheckSubroutines, CheckIntegers, CheckFloats, CheckTogether})
    check(file, device);
  if (has_doubles) CheckDoubles(file, device);
  if (dpas_lanes != 0) CheckProduct(file, device);
  if (dpas_lanes == 16) CheckTiles(file, device);
}

void PrintTo(const Device& device, std::ostream* out) { *out << device.name; }

INSTANTIATE_TEST_SUITE_P(Platforms, NumbersTest,
                         ::testing::Values(Device{"tgllp", 0, false}, Device{"dg2", 8, false}, Device{"mtl", 0, true},
                                           Device{"arl-h", 8, true}, Device{"pvc", 16, true}, Device{"bmg", 16, true},
                                           Device{"ptl", 16, true}, Device{"cri", 16, true},
                                           Device{"nvl-p", 16, true}));

TEST(FloatsTest, RoundInEachMode) {
  const double above_one = 1 + 0x1p-30;
  EXPECT_EQ(FloatBits(above_one, Type::kF), 0x3F800000U);
  EXPECT_EQ(FloatBits(above_one, Type::kF, Rounding::kUp), 0x3F800001U);
  EXPECT_EQ(FloatBits(-above_one, Type::kF, Rounding::kUp), 0xBF800000U);
  EXPECT_EQ(FloatBits(1, Type::kF, Rounding::kToZero, -0x1p-90), 0x3F7FFFFFU);
  EXPECT_EQ(FloatBits(1, Type::kDf, Rounding::kDown, -0x1p-90), 0x3FEFFFFFFFFFFFFFU);
  EXPECT_EQ(FloatBits(1 + 0x1p-24, Type::kF), 0x3F800000U);
  EXPECT_EQ(FloatBits(1 + 0x1p-24, Type::kF, Rounding::kNearest, 0x1p-90), 0x3F800001U);
  EXPECT_EQ(FloatBits(1e6, Type::kHf), 0x7C00U);
  EXPECT_EQ(FloatBits(1e6, Type::kHf, Rounding::kToZero), 0x7BFFU);
  EXPECT_EQ(FloatBits(1.5, Type::kBf), 0x3FC0U);
  for (uint64_t bits = 0; bits <= 0x7C00; ++bits) ASSERT_EQ(FloatBits(FloatValue(bits, Type::kHf), Type::kHf), bits);
}

}  // namespace
}  // namespace spillway::tools::emulate
