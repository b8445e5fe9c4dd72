// The page, as its reader uses it.
#include "absl/strings/str_replace.h"
#include "tests/report/browser.h"
#include "tests/support/reports.h"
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

Subject SubjectAt(std::string_view path) { return testing::SubjectsAt(testing::SourcePath(path))[0]; }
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
                " + 0.5 - state.first) / (state.last - state.first), r.y + 90])",
                "(byId('pressure').getBoundingClientRect())");
}

void Drag(Browser& page, std::string_view from, std::string_view to) {
  page.Mouse("mousePressed", OnPlot(from));
  page.Mouse("mouseMoved", OnPlot(to));
  page.Mouse("mouseReleased", OnPlot(to));
}

const char* const kShownGrfs = "shownValues.reduce((sum, { bytes }) => sum + bytes, 0) / state.view.grfBytes";
const char* const kPlace = "[state.first, state.last, state.cursor, state.chosen, state.liveOnly]";
const char* const kMiddleOfMap =
    "((e) => { e.scrollIntoView({block: 'nearest'}); const r = e.getBoundingClientRect();"
    "return [r.x + r.width / 2, r.y + 60]; })(byId('map'))";

class PageTest : public testing::ReportsTest {
 protected:
  void SetUp() override { REQUIRE_PROGRAM("chromium"); }

  std::string AttentionPage() const {
    Output("spillsim explain attention.cl --platform bmg -D HD=128 --html page.html");
    return File("page.html");
  }
};

TEST_F(PageTest, TheAnswerIsOnTheFirstScreen) {
  const testing::TempDir folder;
  const std::string text =
      absl::StrReplaceAll(testing::Slurp(testing::SourcePath(kListing)),
                          {{"scale.cpp", "a_file_with_a_name_that_is_far_too_long_for_its_column.cpp"},
                           {"Line 5:", "Line 7:"},
                           {"Line 3:", "Line 77:"}});
  Browser page(PageOf(testing::SubjectsAt(folder.Write("k.asm", text))));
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
  const std::string shown = "[byId('kernels').selectedIndex, byId('title').textContent, state.chosen]";
  const std::string moved = "new Promise((done) => addEventListener('hashchange', done))";
  page.Value("byId('kernels').selectedIndex = 3, byId('kernels').dispatchEvent(new Event('change')), " + moved);
  EXPECT_THAT(page.Value("byId('verdict').textContent").get<std::string>(), HasSubstr("IGC spills 192 bytes"));
  page.Value("history.back(), " + moved);
  EXPECT_EQ(page.Value(shown), json::array({2, "own-treewalk-dg2-simd16_f0", chosen}));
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

TEST_F(PageTest, IgcsTabHasOnePeakWhoseValuesAddUpAndHaveTheirOwnLives) {
  REQUIRE_TODAYS_DRIVER();
  Browser page(AttentionPage());
  const int peak = page.Value("Math.max(...state.view.pressure)");
  EXPECT_THAT(page.Value("byId('advice').innerText").get<std::string>(),
              HasSubstr(Concat(peak, " GRFs of values alive, and the mode has 128.\nShed about")));
  page.Click(OnPlot("state.view.peak"));
  for (const char* id : {"here", "variables-title"})
    EXPECT_THAT(page.Value(Concat("byId('", id, "').textContent")).get<std::string>(),
                HasSubstr(Concat(peak, " GRFs")));
  EXPECT_EQ(page.Value(kShownGrfs), peak);
  page.Screenshot("-peak");
  // One that the listing names by its register starts at its one write, and marks only rows within its life.
  page.Value(
      "window.unnamed = [...state.view.variables.keys()].filter((v) => /^r\\d+$/.test(state.view.variables[v].name) && "
      "state.view.variables[v].origin !== 'entry')");
  EXPECT_GT(page.Value("unnamed.length"), 10);
  EXPECT_EQ(
      page.Value("state.view.listing.filter(([at, , , values]) => values.some((v) => unnamed.includes(v) && "
                 "!state.view.variables[v].stays.some(([first, last]) => first - 1 <= at && at <= last))).length"),
      0);
  page.Value("choose(unnamed.at(-1))");
}

TEST_F(PageTest, AValueThatPassesThroughABlockKeepsItsWriter) {
  // The second value of r10 is written in a later block than the one that reads it.
  Browser page(PageOf(testing::SubjectsAt(dir().Write("k.asm", R"(//.kernel k
//.platform XE2
//.thread_config numGRF=128, numAcc=4, numSWSB=16
//.instCount 7
// B000: Preds:{},  Succs:{B002}
entry:
        mov (16|M0)  r10.0<1>:f  1.0:f
        mov (16|M0)  r11.0<1>:f  r10.0<1;1,0>:f
(W)     jmpi  writes
// B001: Preds:{B002},  Succs:{}
reads:
        add (16|M0)  r127.0<1>:f  r10.0<1;1,0>:f  r11.0<1;1,0>:f
(W)     send.gtwy (1|M0)  null  r127  null:0  0x0  0x02000010  {EOT} // wr:1+0, rd:0; end of thread
// B002: Preds:{B000},  Succs:{B001}
writes:
        mov (16|M0)  r10.0<1>:f  2.0:f
(W)     jmpi  reads
)"))));
  page.Value("choose(state.view.listing[5][3][0])");
  EXPECT_EQ(page.Value("[...document.querySelectorAll('#listing .chosen')].map((row) => row.dataset.row).join()"),
            "3,5");
}

TEST_F(PageTest, APeakAtACallListsTheSubroutinesValues) {
  Browser page(PageOf({OwnSubject("own-subcalls-dg2-simd16")}, 64));
  const json calls = page.Value("Object.keys(state.view.calls).map(Number)");
  ASSERT_FALSE(calls.empty());
  for (const json& call : calls) {
    page.Value(Concat("zoom(", call.dump(), " - 10, ", call.dump(), " + 10)"));
    page.Click(OnPlot(call.dump()));
    EXPECT_THAT(page.Value("byId('variables-title').textContent").get<std::string>(), HasSubstr("in its subroutine"));
    const double pressure = page.Value("state.view.pressure[state.cursor]");
    EXPECT_NEAR(page.Value(kShownGrfs).get<double>(), pressure, pressure / 10) << call;
  }
}

TEST_F(PageTest, AZoomTakesTheCursorAlongAndOutlastsAReload) {
  Browser page(PageOf({OwnSubject("own-interp-tgllp-simd16")}, 48));
  page.Value("goTo(400)");
  Drag(page, "20", "80");
  const std::string shown =
      "[state.first, state.last, state.cursor, byId('here').textContent, "
      "document.querySelector('#listing .current .index').textContent]";
  const json zoomed = page.Value(shown);
  EXPECT_THAT(zoomed[2].get<int>(), ::testing::AllOf(::testing::Ge(19), ::testing::Le(81)));
  EXPECT_EQ(zoomed[4], zoomed[2].dump());
  page.Reload();
  EXPECT_EQ(page.Value(shown), zoomed);
  page.Value("byId('pressure').focus()");
  page.Press("+");
  EXPECT_GE(page.Value("state.first"), zoomed[0]);
  EXPECT_LE(page.Value("state.last"), zoomed[1]);
  EXPECT_EQ(page.Value("state.cursor"), zoomed[2]);
}

TEST_F(PageTest, ALiveValueIsScrolledToAndNothingFades) {
  Browser page(PageOf({OwnSubject("own-interp-tgllp-simd16")}, 48));
  page.Click(OnPlot("state.view.peak"));
  const json cursor = page.Value("state.cursor");
  for (const char* row : {"#variables-0", "#variables-4"}) {
    page.Click(Middle(row));
    EXPECT_EQ(page.Value("[document.querySelectorAll('#listing .chosen.current').length, state.cursor]"),
              json::array({1, cursor}));
    EXPECT_EQ(
        page.Value("[...document.querySelectorAll('.row')].every((row) => getComputedStyle(row).opacity === '1')"),
        true);
  }
  page.Value("byId('listing').scrollIntoView({block: 'end'})");
}

TEST_F(PageTest, EachGestureDoesOneThing) {
  Browser page(PageOf({OwnSubject("own-interp-tgllp-simd16")}, 48));
  Drag(page, "20", "60");
  const json zoomed = page.Value(kPlace);
  page.Value("choose(state.view.listing.at(-3)[3][0])");
  ASSERT_NE(page.Value("state.first"), zoomed[0]);
  page.Press("Escape");
  EXPECT_EQ(page.Value(kPlace), zoomed);

  page.Click(Middle("#variables .row"));
  json expected = page.Value(kPlace);
  page.Click(kMiddleOfMap, 2);
  expected[0] = 0;
  expected[1] = page.Value("state.view.pressure.length");
  EXPECT_EQ(page.Value(kPlace), expected);

  const json point = page.Value("scrollTo(0, 0), " + OnPlot("100"));
  const std::string beside = json::array({point[0].get<double>() + 7, point[1]}).dump();
  page.Mouse("mousePressed", point.dump(), "right");
  page.Mouse("mouseMoved", OnPlot("200"), "none");
  EXPECT_EQ(page.Value("state.drag"), nullptr);
  page.Mouse("mouseReleased", OnPlot("200"), "right");
  EXPECT_EQ(page.Value(kPlace), expected);

  page.Mouse("mousePressed", point.dump());
  page.Mouse("mouseMoved", beside);
  page.Mouse("mouseReleased", beside);
  EXPECT_EQ(page.Value("[state.last - state.first, state.liveOnly]"), json::array({expected[1], true}));
}

TEST_F(PageTest, ReadsWellInSmallWindows) {
  REQUIRE_TODAYS_DRIVER();
  Browser page(AttentionPage());
  page.Value(
      "window.labels = [], CanvasRenderingContext2D.prototype.fillText = ((draw) => function (text, x, y) {"
      "const width = this.measureText(text).width, left = x - width * {left: 0, center: 0.5, right: 1}[this.textAlign];"
      "labels.push({id: this.canvas.id, left, right: left + width, y}); draw.call(this, text, x, y); })"
      "(CanvasRenderingContext2D.prototype.fillText)");
  const auto is_on_screen = [&](std::string_view selector) {
    return page.Value(Concat("((r) => r.height > 0 && r.top >= 0 && r.bottom <= innerHeight)(document.querySelector('",
                             selector, "').getBoundingClientRect())"));
  };
  for (const int width : {420, 940, 1366}) {
    SCOPED_TRACE(width);
    page.Resize(width, 650);
    page.Value("choose(-1), valueList.reset(), scrollTo(0, 0)");
    EXPECT_EQ(
        page.Value(
            "labels.length = 0, drawCharts(), labels.filter((a) => labels.some((b) => a !== b && a.id === b.id && "
            "Math.abs(a.y - b.y) < 11 && a.left < b.right && b.left < a.right)).length"),
        0);
    EXPECT_GT(page.Value("document.querySelector('#lines code').clientWidth"), 240);
    EXPECT_LE(page.Value("document.documentElement.scrollWidth"), width);
    page.Screenshot(Concat("-", width));
    page.Value("byId('here').scrollIntoView({block: 'nearest'})");
    page.Click(OnPlot("state.view.peak"));
    page.Value("new Promise((done) => setTimeout(done, DOUBLE_CLICK_MILLISECONDS))");
    EXPECT_EQ(is_on_screen("#variables-0"), true);
    page.Click(Middle("#variables-0"));
    EXPECT_EQ(is_on_screen("#detail"), true);
    page.Screenshot(Concat("-", width, "-chosen"));
    page.Click(kMiddleOfMap);
    EXPECT_EQ(page.Value("state.chosen < 0") == true || is_on_screen("#detail") == true, true);
  }
}

TEST_F(PageTest, KernelsOfOneTemplateAreToldApartAndOpenAfresh) {
  std::vector<Subject> subjects(12, OwnSubject("own-interp-tgllp-simd16"));
  for (int i = 0; i < Count(subjects); ++i) {
    subjects[i].name = Concat("file", i);
    subjects[i].kernel.name = Concat(
        "_ZTSN7library6detail20TiledMatrixOperationINS_22RowMajorLayoutInMemoryENS_24FusedBiasAndActivationOpELi",
        i + 1, "EEE");
  }
  Browser page(PageOf(subjects, 64));
  EXPECT_THAT(page.Value("byId('kernels').options[12].text").get<std::string>(),
              ::testing::MatchesRegex("TiledMatrixOperation<… 12>: spills [0-9,]+ B, hot"));
  page.Screenshot("-overview");
  page.Click(Middle("#overview tbody a"));
  page.Value("byId('variables').scrollTop = byId('listing').scrollLeft = 100, scrollTo(0, 300)");
  page.Value(
      "byId('kernels').selectedIndex = 5, byId('kernels').dispatchEvent(new Event('change')), "
      "new Promise((done) => addEventListener('hashchange', done))");
  EXPECT_EQ(page.Value("[scrollY, byId('variables').scrollTop, byId('listing').scrollLeft]"), json::array({0, 0, 0}));
}

TEST_F(PageTest, AHeldKeyDrawsOnceForEachFrameAndAnEmptyListSaysWhy) {
  Browser page(PageOf({OwnSubject("own-interp-tgllp-simd16")}, 48));
  page.Value("goTo(0), window.draws = 0, drawMap = ((draw) => () => (draws++, draw()))(drawMap)");
  page.Value(
      "draws = 0, Array.from({length: 300}, () => byId('pressure').dispatchEvent("
      "new KeyboardEvent('keydown', {key: 'ArrowRight', shiftKey: true, repeat: true, bubbles: true}))), "
      "dispatchEvent(new KeyboardEvent('keyup'))");
  EXPECT_EQ(page.Value("[draws, state.cursor, location.hash.includes('at=300')]"), json::array({1, 300, true}));
  page.Click(Middle("#filter"));
  page.Type("no such name");
  EXPECT_EQ(page.Value("byId('no-values').checkVisibility() && byId('no-values').textContent"),
            "No live value matches “no such name”.");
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
