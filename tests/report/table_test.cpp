#include "heliocast/report/table.h"

#include <cmath>

#include <gmock/gmock.h>

#include "heliocast/report/summary.h"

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

TEST(Summary, PutsEachVerdictInWords) {
  verify::Findings findings;
  findings.comparisons = {
      {.a = "x",
       .b = "y",
       .baseline = 50,
       .difference = 1,
       .p_value = 0.01,
       .verdict = verify::Verdict::kWorse},
      {.a = "x", .b = "z", .baseline = 50, .difference = 1, .p_value = 0.5, .detectable = 2},
      {.a = "x", .b = "w"}};
  EXPECT_THAT(
      answers(findings),
      ElementsAre("\"y\" is worse than \"x\": its daytime RMSE is 1.00 W/m² (2.0%) higher, p = 0.010.",
                  HasSubstr("reliably find only one of 2.00 W/m² (4.0%)"), HasSubstr("at least 2 seeds")));
}

TEST(Summary, AnswersWhetherOneFactorHelps) {
  verify::Comparison comparison{.baseline = 50,
                                .difference = 1,
                                .p_value = 0.01,
                                .verdict = verify::Verdict::kWorse,
                                .change = {"dry", "wet", "cold"}};
  EXPECT_THAT(answer(comparison),
              HasSubstr(R"(Does "wet" help, given "cold"? No, it is worse than "dry": )"));
  comparison.verdict = verify::Verdict::kBetter;
  EXPECT_THAT(answer(comparison), HasSubstr("? Yes, it is better"));
}

}  // namespace
}  // namespace heliocast::report
