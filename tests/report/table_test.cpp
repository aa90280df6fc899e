#include "heliocast/report/table.h"

#include <cmath>

#include <gmock/gmock.h>

#include "heliocast/report/summary.h"
#include "heliocast/report/verdicts.h"

namespace heliocast::report {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

Table with_name(const std::string& name) { return {"T", {{"arm", false}, {"R²"}}, {{name, "-1.5"}}}; }

TEST(Table, AlignsCharactersAndNotBytes) {
  EXPECT_EQ(to_terminal(with_name("Köln")), "T\n  arm     R²\n  Köln  -1.5\n");
}

TEST(Table, KeepsUsersTextAsTextInEveryFormat) {
  EXPECT_THAT(to_terminal(with_name("a\033[2J\nb")), HasSubstr("a [2J b"));
  EXPECT_EQ(to_csv(with_name("=1+1,\"x\"")), "arm,R²\n\"'=1+1,\"\"x\"\"\",-1.5\n");
  EXPECT_THAT(to_markdown(with_name("a|<b>*c*")), HasSubstr("| --- | ---: |\n| a\\|\\<b\\>\\*c\\* | -1.5 |"));
  EXPECT_THAT(to_latex(with_name("[5%] \\x_&")),
              HasSubstr("{[}5\\%] \\textbackslash{}x\\_\\& & $-$1.5 \\\\"));
  EXPECT_THAT(to_html(with_name("<b a='&'>")),
              AllOf(HasSubstr("<td>&lt;b a=&#39;&amp;&#39;&gt;</td>"), Not(HasSubstr("<b "))));
}

TEST(Table, WritesNoNanAndNoNegativeZero) {
  EXPECT_EQ(fixed(NAN, 1), "");
  EXPECT_EQ(fixed(-0.04, 1), "0.0");
  EXPECT_EQ(fixed(-0.06, 1), "-0.1");
}

TEST(Summary, ShowsAFewOfManyLeads) {
  verify::Evaluation evaluation;
  for (std::size_t lead = 1; lead <= 24; ++lead) {
    evaluation.scores.push_back({"a", "model", lead, verify::ScoredHours::kAll, 9});
  }
  std::vector<std::string> leads;
  for (const auto& row : score_table(evaluation, Leads::kFew).rows) {
    leads.push_back(row[1]);
  }
  EXPECT_THAT(leads, ElementsAre("1", "3", "6", "12", "24"));
  EXPECT_EQ(score_table(evaluation, Leads::kAll).rows.size(), 24);
}

TEST(Verdicts, GiveTheFactorTheEstimateAndItsInterval) {
  verify::Effect effect{"x", "y", {}, 2, 0.5, 3.5, 0.01, verify::Verdict::kWorse, 1};
  EXPECT_EQ(answer(effect), R"("y" against "x": worse. RMSE +2.0% (+0.5 to +3.5), or +1.00 W/m².)");
  effect.verdict = verify::Verdict::kNoDetectableDifference;
  EXPECT_THAT(answer(effect), HasSubstr("difference, allowing for the other comparisons. RMSE +2.0% (+0.5"));
  effect.low = -1;
  effect.change = {"24", "window 12", "attention"};
  EXPECT_THAT(
      answer(effect),
      HasSubstr(
          R"("window 12" against "24", with attention: no detectable difference. RMSE +2.0% (-1.0 to +3.5))"));
  effect.low = effect.high = effect.p_value = NAN;
  EXPECT_THAT(answer(effect), HasSubstr("needs 2 seeds and 4 days with daylight. RMSE +2.0%, or"));
}

}  // namespace
}  // namespace heliocast::report
