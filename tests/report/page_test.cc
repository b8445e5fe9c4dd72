// The page, as its reader uses it.
#include "absl/strings/str_replace.h"
#include "tests/report/browser.h"
#include "tools/igc/dump_loader.h"
#include "tools/opencl/process.h"
#include "tools/report/explanation_page.h"
#include "tools/report/timeline.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

using nlohmann::json;
using testing::Browser;
using ::testing::HasSubstr;
using testing::Must;

const char* const kListing = "tests/kernels/listings/OCL_asm00000000000000aa_simd16_entry_0001.asm";

Subject SubjectAt(std::string_view path) { return Must(LoadDumpFile(testing::SourcePath(path).string(), {}))[0]; }
Subject OwnSubject(std::string_view name) { return SubjectAt(Concat("tests/kernels/own/", name, ".g4")); }

std::string PageOf(const std::vector<Subject>& subjects, int budget = 0) {
  std::vector<KernelReport> reports;
  reports.reserve(subjects.size());
  for (const Subject& subject : subjects) reports.push_back(Must(MakeReport(subject, budget)));
  return Must(ExplanationPage(reports));
}

// These give expressions for a point of the window.
std::string Middle(std::string_view selector) {
  return Concat("((e) => { e.scrollIntoView({block: 'nearest'}); const r = e.getBoundingClientRect();",
                "return [r.x + Math.min(r.width / 2, 40), r.y + r.height / 2]; })(document.querySelector('", selector,
                "'))");
}
std::string OnPlot(std::string_view instruction) {
  return Concat("((r) => [r.x + AXIS_WIDTH + (r.width - AXIS_WIDTH) * (", instruction,
                " + 0.5) / state.last, r.y + 90])", "(byId('pressure').getBoundingClientRect())");
}

class PageTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!RunProcess({"chromium", "--version"}, {}, testing::TempDir().path()).ok())
      GTEST_SKIP() << "chromium is absent";
  }
};

TEST_F(PageTest, TheAnswerIsOnTheFirstScreen) {
  const testing::TempDir folder;
  const std::string text =
      absl::StrReplaceAll(testing::Slurp(testing::SourcePath(kListing)),
                          {{"scale.cpp", "a_file_with_a_name_that_is_far_too_long_for_its_column.cpp"},
                           {"Line 5:", "Line 7:"},
                           {"Line 3:", "Line 77:"}});
  Browser page(PageOf(Must(LoadDumpFile(folder.Write("k.asm", text), {}))));
  EXPECT_THAT(page.Value("byId('verdict').textContent").get<std::string>(),
              ::testing::ContainsRegex("is hot.* the loop at .*:4"));
  EXPECT_EQ(page.Value("document.querySelector('#lines code').textContent"), "sum = sum * x + 1;");
  EXPECT_LT(page.Value("byId('pressure').getBoundingClientRect().bottom"), 650);
  EXPECT_EQ(page.Value("[...document.querySelectorAll('.line')].filter((line) => line.getBoundingClientRect().right > "
                       "line.parentNode.getBoundingClientRect().right + 1).length"),
            0);
  page.Click(Middle("#filter"));
  page.Type("line 7");
  EXPECT_EQ(page.Value("[...new Set([...document.querySelectorAll('#variables .line')].map((e) => e.textContent))]"),
            json::array({":7"}));
}

TEST_F(PageTest, AClickOnASpikeFindsItsTopAndListsItsValues) {
  Browser page(PageOf({OwnSubject("own-interp-tgllp-simd16")}, 48));
  // Many instructions to a pixel, with one spike among them.
  page.Value(
      "(state.view.pressure = Array(20000).fill(21), state.view.excess = Array(20000).fill(0), "
      "state.view.pressure[207] = 223, state.view.peak = 207, state.cursor = 0, zoom(0, 20000))");
  page.Click(OnPlot("207"));
  EXPECT_EQ(page.Value("state.cursor"), 207);
  EXPECT_THAT(page.Value("byId('variables-title').textContent").get<std::string>(), HasSubstr("223 GRFs"));
  EXPECT_THAT(page.Value("document.querySelector('#variables .row').textContent").get<std::string>(),
              ::testing::ContainsRegex("line [0-9]+.*[0-9] B"));
}

TEST_F(PageTest, AChosenValueLeadsThroughItsOwnTraffic) {
  Browser page(PageOf({OwnSubject("own-subcalls-dg2-simd16")}, 64));
  const json before = page.Value("byId('map').toDataURL()");
  page.Click(Middle("#variables .row"));
  EXPECT_NE(page.Value("byId('map').toDataURL()"), before);
  EXPECT_GT(page.Value("document.querySelectorAll('#listing .faded').length"), 0);
  const std::string row = "document.querySelector('#listing .current.chosen:is(.spill, .fill)').id";
  const json first = page.Value(row);
  page.Click(Middle("#next"));
  EXPECT_NE(page.Value(row), first);
  page.Click(Middle("#previous"));
  EXPECT_EQ(page.Value(row), first);
}

TEST_F(PageTest, AllOfItWorksByKeyboard) {
  Browser page(PageOf({OwnSubject("own-interp-tgllp-simd16")}, 48));
  std::vector<std::string> stops;
  for (int i = 0; i < 6; ++i) {
    page.Press("Tab");
    stops.push_back(page.Value("document.activeElement.id"));
  }
  EXPECT_THAT(stops, ::testing::ElementsAre("", "pressure", "map", "listing", "filter", "variables"));
  page.Press("ArrowDown", 2);
  page.Press("Enter");
  EXPECT_EQ(page.Value("[document.activeElement.id, state.chosen === shownValues[2].number]"),
            json::array({"variables", true}));
  page.Press("Escape");
  EXPECT_EQ(page.Value("state.chosen"), -1);
  const int cursor = page.Value("byId('pressure').focus(), state.cursor");
  page.Press("ArrowRight");
  page.Press("+");
  EXPECT_GT(page.Value("state.cursor"), cursor);
  EXPECT_EQ(page.Value("[state.liveOnly, byId('unzoom').hidden]"), json::array({true, false}));
  page.Press("Escape", 2);
  EXPECT_EQ(page.Value("[state.liveOnly, byId('unzoom').hidden]"), json::array({false, true}));
}

TEST_F(PageTest, ADragShowsWhatItCoversAndLoopsHaveLabels) {
  Browser page(PageOf({OwnSubject("own-interp-tgllp-simd16")}, 48));
  page.Value(
      "(window.labels = [], CanvasRenderingContext2D.prototype.fillText = ((draw) => function (...all) {"
      "labels.push(all[0]); draw.apply(this, all); })(CanvasRenderingContext2D.prototype.fillText), drawCharts())");
  EXPECT_THAT(page.Value("labels.join('|')").get<std::string>(),
              ::testing::ContainsRegex("lines [0-9]+-[0-9]+, [0-9,]+ rows"));
  const json before = page.Value("byId('pressure').toDataURL()");
  page.Mouse("mousePressed", OnPlot("50"));
  page.Mouse("mouseMoved", OnPlot("120"));
  EXPECT_NE(page.Value("byId('pressure').toDataURL()"), before);
  page.Mouse("mouseReleased", OnPlot("120"));
  EXPECT_NEAR(page.Value("state.first"), 50, 1);
  EXPECT_NEAR(page.Value("state.last"), 121, 1);
}

TEST_F(PageTest, TheUrlHoldsTheStateAndAnOverviewComesFirst) {
  Browser page(
      PageOf({OwnSubject("own-treewalk-dg2-simd16"), OwnSubject("own-treewalk-dg2-simd16_f0"), SubjectAt(kListing)}));
  EXPECT_EQ(page.Value("document.querySelectorAll('#overview tbody tr').length"), 3);
  page.Click(Middle("#overview tbody tr:nth-child(2) a"));
  page.Click(Middle("#variables .row"));
  const json chosen = page.Value("state.chosen");
  const std::string shown = "[byId('kernels').value, byId('title').textContent, state.chosen]";
  const std::string moved = "new Promise((done) => addEventListener('hashchange', done))";
  page.Value("byId('kernels').selectedIndex = 3, byId('kernels').dispatchEvent(new Event('change')), " + moved);
  EXPECT_THAT(page.Value("byId('verdict').textContent").get<std::string>(), HasSubstr("IGC spills 192 bytes"));
  page.Value("history.back(), " + moved);
  EXPECT_EQ(page.Value(shown), json::array({"own-treewalk-dg2-simd16_f0", "own-treewalk-dg2-simd16_f0", chosen}));
  page.Value("history.back(), " + moved);
  EXPECT_EQ(page.Value("[byId('kernels').value, byId('overview').hidden]"), json::array({"Overview", false}));
}

TEST_F(PageTest, NamesStayText) {
  const std::string markup = "</script><!--<b id=made>{{script}}&amp;\"'</b>";
  Subject subject = OwnSubject("own-interp-tgllp-simd16");
  subject.name = subject.kernel.name = markup;
  for (visa::Variable& variable : subject.kernel.variables) variable.name = subject.kernel.text.Add(markup + "\xFF");
  Browser page(PageOf({subject}));
  page.Click(Middle("#variables .row"));
  EXPECT_EQ(page.Value("[byId('title').textContent, document.querySelector('#listing .value').textContent, "
                       "document.querySelectorAll('b').length]"),
            json::array({markup, markup + "\uFFFD", 0}));
}

TEST(Timeline, AgreesWithTheFactsOfItsReport) {
  for (const char* name : {"own-subcalls-dg2-simd16", "own-interp-pvc-simd32", "own-attention-tgllp-simd16"}) {
    const Subject subject = OwnSubject(name);
    const Explained explained = Must(Explain(subject, 64));
    const Timeline timeline = MakeTimeline(subject, explained);
    EXPECT_EQ(timeline.pressure[explained.facts.peak.instruction], explained.facts.peak_grfs) << name;
    for (const ListingLine& line : timeline.listing) {
      if (line.role != visa::Role::kSpill && line.role != visa::Role::kFill) continue;
      EXPECT_FALSE(line.variables.empty()) << name << ": " << line.code;
      for (const int variable : line.variables)
        EXPECT_GT(timeline.variables[variable].traffic_rows, 0) << name << ": " << line.code;
    }
  }
}

TEST(Timeline, ShowsEveryLiveValueEvenIfItIsParked) {
  const Subject subject = OwnSubject("own-interp-tgllp-simd16");
  const Explained explained = Must(Explain(subject, 0));
  std::vector<int> shown(subject.kernel.instructions.size());
  std::vector<int> live(shown.size());
  int parked = 0;
  for (const VariableLife& life : MakeTimeline(subject, explained).variables) {
    for (const Stay& stay : life.stays) {
      parked += stay.parked ? 1 : 0;
      for (int at = stay.first; at <= stay.last; ++at) shown[at] += stay.bytes;
    }
  }
  for (const regalloc::Span& life : explained.allocation.insight.lives) {
    for (const visa::InstId id : life.instructions) live[id.index()] += life.size_bytes;
  }
  EXPECT_GT(parked, 0);
  EXPECT_THAT(shown, ::testing::Pointwise(::testing::Ge(), live));
}

}  // namespace
}  // namespace spillway::tools
