// The advice of the reports, tried on today's driver. The expected lines are model-labelled, from the sources.
#include <set>

#include "tests/support/reports.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

using Advice = testing::ReportsTest;

TEST_F(Advice, PlacesEachMessageAtTheLineThatItServes) {
  REQUIRE_TODAYS_DRIVER();
  Dump("brace.cl", "bmg", "-g");
  const json igc = Explained("d").at(0)["igc"];
  std::set<int> lines;
  for (const json& message : igc["messages"]) lines.insert(message["at"]["source_line"].get<int>());
  EXPECT_THAT(lines, AllOf(::testing::IsSupersetOf({10, 11}), Not(::testing::Contains(14))));
  EXPECT_EQ(igc["spilled_by_line"][0]["source_names"], json::array({"o"}));
  EXPECT_EQ(igc["spilled_by_line"][0]["kind"], "accumulator");
  Dump("attention.cl", "bmg", "-g -DHD=128");
  EXPECT_THAT(Explained("d").at(0)["igc"]["spilled_by_line"][0]["text"].get<std::string>(), HasSubstr("="));
}

TEST_F(Advice, TellsAddressesFromData) {
  REQUIRE_TODAYS_DRIVER();
  EXPECT_THAT(Output("spillsim explain addresses.cl --platform bmg -D STRIDE=n"),
              AllOf(HasSubstr("addresses.cl:7 computes addresses"), HasSubstr("last use is at addresses.cl:10"),
                    HasSubstr("from another argument"), HasSubstr("spillsim optimize"),
                    Not(HasSubstr("Spillway's allocation"))));
  EXPECT_THAT(Output("spillsim explain addresses.cl --platform bmg -D STRIDE=m"), HasSubstr("IGC does not spill."));
}

TEST_F(Advice, TellsAccumulatorsFromWhatIsMadeOfThem) {
  REQUIRE_TODAYS_DRIVER();
  const auto kind_of = [&](std::string_view body) {
    dir().Write("k.cl", Concat("#define EACH __attribute__((opencl_unroll_hint)) for (int i = 0; i < 150; i++)\n"
                               "__attribute__((intel_reqd_sub_group_size(16)))\n"
                               "kernel void k(global uint* x, global uint* y, int n) {\nint g = get_global_id(0);\n",
                               body, "}\n"));
    return Explained("k.cl --platform bmg").at(0)["igc"]["spilled_by_line"].at(0)["kind"];
  };
  EXPECT_EQ(kind_of("uint c[150], h = 0;\nEACH c[i] = i;\nfor (int t = 0; t < n; t++) { uint v = x[t * n + g];\n"
                    "EACH c[i] = c[i] * v + i; }\nEACH h = h * 3 ^ c[i];\ny[h & 1023] = g;\n"),
            "accumulator");
  EXPECT_EQ(kind_of("float s = 0, w[150], h = 0;\nfor (int t = 0; t < n; t++) s = s * 3 + x[t * n + g];\n"
                    "EACH w[i] = s = native_sin(s);\nEACH h = h * s + w[149 - i];\ny[g] = h;\n"),
            "intermediate");
}

TEST_F(Advice, MovesAnEarlyLoad) {
  REQUIRE_TODAYS_DRIVER();
  const std::string command = "spillsim explain gemm.cl --platform bmg --cl-options=-cl-std=CL3.0";
  EXPECT_THAT(Output(command),
              ContainsRegex("gemm.cl:21 computes early loads.*: res. Their last use is at gemm.cl:40"));
  EXPECT_THAT(Output(command + " -D LATE"), HasSubstr("IGC does not spill."));
}

TEST_F(Advice, NamesTheCallOfAnInlinedFunction) {
  REQUIRE_TODAYS_DRIVER();
  Dump("fft_double.cl", "bmg", "-g -I .");
  const json igc = Explained("d --kernel fft32").at(0)["igc"];
  const json& line = igc["spilled_by_line"][0];
  EXPECT_EQ(line["source_line"], 20);
  EXPECT_LE(line["size_bytes"], igc["spill_bytes"]);
  EXPECT_THAT(Output("spillsim explain d --kernel fft32"),
              ContainsRegex("fft_double.cl:20 computes .* its call of c(add|sub), at cplx.h"));
}

TEST_F(Advice, GivesCodeWithoutALineToItsReader) {
  REQUIRE_TODAYS_DRIVER();
  Dump("grid.cl", "bmg", "-g");
  const json lines = Explained("d").at(0)["live_at_peak_by_line"];
  ASSERT_FALSE(lines.empty());
  for (const json& line : lines) EXPECT_NE(line["source_line"], 4);
  const json hoisted =
      Explained("hoisted.cl --platform bmg -D N=80 --cl-options=\"-igc_opts 'DisableRecompilation=1'\"")
          .at(0)["igc"]["spilled_by_line"][0];
  EXPECT_EQ(json::array({hoisted["source_line"], hoisted["kind"], hoisted["source_names"]}),
            json::array({11, "invariant", json::array()}));
}

TEST_F(Advice, CoversAKernelThatOutgrowsScratch) {
  REQUIRE_TODAYS_DRIVER();
  Dump("big.cl", "pvc", "-g -DN=80", "", 1);
  for (const char* input : {"d --all", "big.cl --platform pvc -D N=80"}) {
    EXPECT_THAT(
        Output(Concat("spillsim explain ", input), 1),
        AllOf(HasSubstr("big.cl:6 computes early loads"), HasSubstr("Peak pressure is 5,"), HasSubstr("small")));
  }
}

// A source with one macro, at a size that spills, the largest that does not, and one between.
struct Shrinking {
  const char* source;
  const char* options;
  const char* macro;
  int spills;
  int still_spills;
  int fits;
};

TEST_F(Advice, OnWhatToShedIsRightWithinAThird) {
  REQUIRE_TODAYS_DRIVER();
  for (const Shrinking& each : std::to_array<Shrinking>({
           {"fa.cl", "-cl-std=CL3.0 -DQR=1", "HD", 128, 80, 64},
           {"interp.cl", "-cl-std=CL2.0", "N", 112, 100, 96},
           {"kinetics.cl", "-cl-fast-relaxed-math", "SPECIES", 72, 56, 54},
           {"dpas_gemm.cl", "-cl-std=CL2.0 -DSG=16 -DTM=4", "TN", 5, 4, 3},
           {"bvh_packet.cl", "-cl-fast-relaxed-math", "RAYS", 16, 11, 10},
           {"q4.cl", "-cl-std=CL3.0", "ROWS", 8, 7, 6},
           {"hoisted.cl", "-igc_opts 'DisableRecompilation=1'", "N", 80, 52, 48},
           {"flags.cl", "-cl-std=CL2.0", "N", 128, 80, 72},
       })) {
    SCOPED_TRACE(each.source);
    const auto built = [&](int size) {
      return Explained(Concat(each.source, " --platform bmg --cl-options=\"-g ", each.options, "\" -D ", each.macro,
                              "=", size))
          .at(0);
    };
    const json before = built(each.spills);
    const json after = built(each.fits);
    EXPECT_GT(built(each.still_spills)["igc_spill_bytes"], 0);
    EXPECT_EQ(after["igc_spill_bytes"], 0);
    EXPECT_EQ(after["igc_private_bytes"], before["igc_private_bytes"]);
    const double shed = before["peak_pressure_grfs"].get<int>() - after["peak_pressure_grfs"].get<int>();
    EXPECT_NEAR(before["igc"]["shed_grfs"].get<double>(), shed, shed / 3);
  }
}

using Sweeping = testing::ReportsTest;

TEST_F(Sweeping, BuildsEveryModeAndWarnsOfAWorkGroupThatIsTooLarge) {
  REQUIRE_TODAYS_DRIVER();
  const json sweep = JsonLines("spillsim sweep wide_group.cl --platform ptl").at(0);
  ASSERT_EQ(sweep["modes"].size(), 7);
  for (const json& mode : sweep["modes"]) {
    EXPECT_EQ(mode["igc"]["mode_grfs"], mode["mode_grfs"]);
    EXPECT_GT(mode["igc"]["estimated_cycles"], 0);
  }
  EXPECT_THAT(Output("spillsim sweep wide_group.cl --platform bmg"),
              AllOf(ContainsRegex("512 +-cl-intel-256-GRF-per-thread +cannot run: it requires a work-group of 1,024"),
                    HasSubstr("The source requires SIMD16")));
}

TEST_F(Sweeping, NamesTheLargestTileAndItsOptionsBuildIt) {
  REQUIRE_TODAYS_DRIVER();
  const std::string command = "spillsim sweep dpas_gemm.cl --platform bmg -D SG=16 -D TM=2,4 -D TN=3,5";
  EXPECT_THAT(Output(command),
              AllOf(HasSubstr("With 128 GRFs, the largest tile that does not spill is -D TM=4 -D TN=3"),
                    HasSubstr("With 256 GRFs, the largest tile that does not spill is -D TM=4 -D TN=5")));
  const std::vector<json> tiles = JsonLines(command + " -j 1");
  ASSERT_EQ(tiles.size(), 4);
  for (const json& mode : tiles[3]["modes"]) {
    Dump("dpas_gemm.cl", "bmg", mode["igc"]["build_options"].get<std::string>());
    const json built = Explained("d").at(0)["igc"];
    for (const char* key : {"mode_grfs", "spill_bytes", "instructions"}) EXPECT_EQ(built[key], mode["igc"][key]) << key;
  }
}

TEST_F(Sweeping, GoesOnPastATileThatDoesNotBuild) {
  REQUIRE_TODAYS_DRIVER();
  EXPECT_THAT(Output("spillsim sweep spill.cl --platform bmg -D 'N=8,oops'"),
              AllOf(HasSubstr("-D N=oops is not built"), HasSubstr("does not spill is -D N=8")));
}

}  // namespace
}  // namespace spillway::tools
