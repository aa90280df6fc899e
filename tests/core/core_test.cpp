#include <atomic>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/json.h"
#include "heliocast/core/output.h"
#include "heliocast/core/parallel.h"
#include "heliocast/core/text.h"
#include "heliocast/core/time.h"
#include "support/files.h"

namespace heliocast {
namespace {

using namespace std::chrono_literals;
using testing::contents;
using testing::refuses;
using testing::TempDir;

TEST(Time, IsWrittenAsIso8601) {
  EXPECT_EQ(format_time(Time{1717243200s}), "2024-06-01T12:00:00Z");
  EXPECT_EQ(format_time(Time{-1s}), "1969-12-31T23:59:59Z");
  EXPECT_EQ(day_of_year(Time{1735689599s}), 366);
}

TEST(Time, DurationsNeedAUnit) {
  EXPECT_EQ(parse_duration("15 Min"), 900s);
  EXPECT_EQ(format_duration(5400s), "90min");
  EXPECT_THAT([] { parse_duration("15"); }, refuses("'15'", "15min"));
}

RC_GTEST_PROP(Grid, RowsBeforeCountsTheRowsThatStartEarlier, ()) {
  const Grid grid{Time{1800s}, kHour, 10};
  const Time moment{Seconds{*rc::gen::inRange(-8, 50) * 900}};
  std::size_t count = 0;
  for (std::size_t row = 0; row < grid.size; ++row) {
    count += grid.time(row) < moment ? 1 : 0;
  }
  RC_ASSERT(grid.rows_before(moment) == count);
}

TEST(ParallelInOrder, FinishesInOrderAndStopsAtAnError) {
  set_thread_budget(4);
  std::vector<std::size_t> finished;
  const auto job = [&](std::size_t index) {
    if (index == 50) {
      throw InputError("fifty");
    }
    return [&finished, index] { finished.push_back(index); };
  };
  EXPECT_THAT([&] { parallel_in_order(100, job); }, refuses("fifty"));
  EXPECT_EQ(finished.size(), 50);
  EXPECT_TRUE(std::ranges::is_sorted(finished));
}

TEST(Json, ErrorsNameTheSourceAndTheLine) {
  EXPECT_THAT([] { return parse_json("{\n\"a\": }", "c.json"); }, refuses("c.json", "line 2"));
  EXPECT_THAT([] { return parse_json(std::string(100000, '['), "c.json"); }, refuses("32 levels"));
}

TEST(Output, KeepsTheOldFileUntilItCommits) {
  using std::filesystem::perms;
  const TempDir dir;
  const auto path = dir.write("out", "old");
  std::filesystem::permissions(path, perms::owner_read | perms::owner_write);
  Output(path).write("abandoned");
  EXPECT_EQ(contents(path), "old");
  write_output(path, "new");
  EXPECT_EQ(contents(path), "new");
  EXPECT_EQ(std::filesystem::status(path).permissions() & perms::others_read, perms::none);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dir / ""), {}), 1);
}

TEST(Output, ReportsAFullDisk) { EXPECT_THROW(write_output("/dev/full", "x"), std::system_error); }

TEST(Output, RefusesAnInputByAnyName) {
  const TempDir dir;
  const std::vector<std::filesystem::path> inputs{dir.write("in", "x")};
  std::filesystem::create_symlink(inputs[0], dir / "link");
  EXPECT_THAT([&] { refuse_overwrite(dir / "link", inputs); }, refuses("also an input"));
  EXPECT_NO_THROW(refuse_overwrite(dir / "other", inputs));
}

TEST(Output, TextStaysText) {
  EXPECT_EQ(csv_text("=1+1"), "'=1+1");
  EXPECT_EQ(csv_text("a,\"b\""), "\"a,\"\"b\"\"\"");
  EXPECT_EQ(file_name_for("plain-1.0"), "plain-1.0");
  EXPECT_THAT(file_name_for("../a b"), ::testing::MatchesRegex("_._a_b-[0-9a-f]{8}"));
  EXPECT_NE(file_name_for("a b"), file_name_for("a/b"));
}

RC_GTEST_PROP(Output, NumbersReadBackWithinTheirLastDecimal, (int whole)) {
  const double value = whole / 777.0;
  const int decimals = *rc::gen::inRange(0, 7);
  std::string text;
  append_number(text, value, decimals);
  RC_ASSERT(std::abs(std::stod(text) - value) <= 0.501 * std::pow(10, -decimals));
  RC_ASSERT(text != "-0");
}

TEST(Parallel, RunsEachJobOnceAndRethrowsTheFirstError) {
  set_thread_budget(4);
  std::atomic<std::size_t> sum = 0;
  parallel_for(100, [&](std::size_t index) { sum += index * thread_budget(); });
  EXPECT_EQ(sum, 4950);
  EXPECT_EQ(thread_budget(), 4);
  EXPECT_THAT([] { parallel_for(9, [](std::size_t index) { throw InputError("job {}", index); }); },
              refuses("job 0"));
}

}  // namespace
}  // namespace heliocast
