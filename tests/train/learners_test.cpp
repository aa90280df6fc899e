#include <gtest/gtest.h>

#include "heliocast/dataset/batch.h"
#include "heliocast/model/array_file.h"
#include "heliocast/model/forecasters/forest.h"
#include "heliocast/model/forecasters/linear.h"
#include "heliocast/model/forecasters/references.h"
#include "support/files.h"
#include "support/weather.h"
#include "train/learners.h"

namespace heliocast::train {
namespace {

using namespace model;
using dataset::Frame;
using dataset::Role;
using testing::refuses;
using testing::weather;

TEST(References, FollowTheirDefinitions) {
  const Frame frame(weather(3), {}, {.leads = 2});
  const model::Climate climate{0.6F, {0.9F, 0.8F}, {}};
  const std::vector<float>& ghi = frame.series.ghi().values;
  const std::vector<float>& sky = frame.clear_sky.ghi;
  const auto second_lead = [&](model::Reference reference, std::size_t issue) {
    return model::reference_forecasts(reference, frame, climate, std::vector{issue}).values[1];
  };
  EXPECT_FLOAT_EQ(second_lead(model::Reference::kPersistence, 34), ghi[34]);
  EXPECT_FLOAT_EQ(second_lead(model::Reference::kSmartPersistence, 34), ghi[34] / sky[34] * sky[36]);
  EXPECT_FLOAT_EQ(second_lead(model::Reference::kClimatology, 34), 0.6F * sky[36]);
  EXPECT_FLOAT_EQ(second_lead(model::Reference::kCliper, 34),
                  (0.8F * ghi[34] / sky[34] + 0.2F * 0.6F) * sky[36]);
  EXPECT_FLOAT_EQ(second_lead(model::Reference::kCliper, 29),
                  0.6F * sky[31]);  // Before dawn there is no index.
}

TEST(References, RecoverTheWeathersOwnConstants) {
  const std::vector<double> levels{0.1587, 0.5};  // A standard deviation under the mean, and the median.
  const model::Climate climate = model::fit_climate(Frame(weather(1500), {}, {}), {}, levels);
  EXPECT_NEAR(climate.mean_index, 0.69, 0.015);
  EXPECT_NEAR(climate.correlations[0], 0.9, 0.015);
  EXPECT_NEAR(climate.correlations[2], 0.729, 0.03);
  EXPECT_NEAR(climate.hourly_quantiles[12 * 2], 0.45, 0.03);
  EXPECT_NEAR(climate.hourly_quantiles[12 * 2 + 1], 0.7, 0.03);
}

/// Windows whose next level is a known function of their last temperature.
dataset::WindowSet planted(float (*rule)(float)) {
  TimeSeries series = weather(120);
  const dataset::FeatureOptions options{.target = dataset::TargetScale::kGhi, .inputs = {"temp_air"}};
  for (std::size_t row = 1; row < series.grid.size; ++row) {
    series.columns["ghi"].values[row] = rule(series.columns["temp_air"].values[row - 1]);
  }
  const std::vector<dataset::TrainingFrame> sites{
      {{series, {}, options}, dataset::split_rows(series, {}, {0.2, 0.2, false})}};
  dataset::WindowSet windows(dataset::fit_layout(sites), options);
  windows.append(sites[0].frame, sites[0].frame.usable_issues(), sites[0].roles);
  return windows;
}

double test_rmse(const model::Learner& forecaster, const dataset::WindowSet& windows) {
  std::mt19937_64 random(1);
  const std::vector<dataset::IssueLead> pairs =
      dataset::examples(windows, windows.issues, Role::kTest, 1, random);
  const std::vector<float> outputs = model::predict_all(forecaster, windows, pairs);
  double squares = 0;
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    squares += std::pow(
        (outputs[index] - windows.wanted_output(pairs[index])) * windows.target(pairs[index]).scale, 2);
  }
  return std::sqrt(squares / pairs.size());
}

TEST(Learners, TheLinearModelFindsALine) {
  const auto windows = planted([](float temp) { return 400 + 10 * temp; });
  EXPECT_LT(test_rmse(model::Linear(train_linear(windows, {}), windows), windows), 0.1);
}

TEST(Learners, TreesFindWhatALineCannot) {
  const auto windows = planted([](float temp) { return 100 + 40 * std::min(std::abs(temp - 4), 5.0F); });
  const model::Arrays trees = train_trees(windows, {300, 31, 10, 0.1}, {});
  EXPECT_LT(test_rmse(model::Forest(trees, windows), windows), 15);
  EXPECT_GT(test_rmse(model::Linear(train_linear(windows, {}), windows), windows), 50);
}

// With leaves this large, most random thresholds leave too few examples on one side, and the round finds no
// split.
TEST(Learners, BoostingGoesOnPastARoundWithNoSplit) {
  const auto windows = planted([](float temp) { return 400 + 10 * temp; });
  const model::Arrays trees = train_trees(windows, {300, 2, 400, 0.1}, {});
  EXPECT_GT(trees.at("group0").shape[0], 20);
  EXPECT_LT(trees.at("group0").shape[0], 300);
}

TEST(Learners, TreesThatReadPastTheirRowAreRefused) {
  const auto windows = planted([](float temp) { return 400 + temp; });
  model::Tree tree;
  tree.columns[1] = 500;
  EXPECT_THAT([&] { return model::Forest({{"group0", to_array({tree})}}, windows); }, refuses("column"));
}

class File : public ::testing::Test {
 protected:
  /// The file with one piece of text replaced by another as long, and a right checksum.
  [[nodiscard]] std::string edited(std::string_view from, std::string_view to) const {
    std::string bytes = bytes_;
    seal(bytes.replace(bytes.find(from), from.size(), to));
    return bytes;
  }

  std::string bytes_ =
      encode({{{"note", "text"}}, {{"a", {{1000, 1}, std::vector<float>(1000, 2)}}, {"b", {{}, {7}}}}});
};

TEST_F(File, ReadsBack) {
  const model::ArrayFile file = decode(bytes_);
  EXPECT_EQ(file.metadata.at("note"), "text");
  EXPECT_EQ(file.arrays.at("a").shape, (model::Shape{1000, 1}));
  EXPECT_EQ(file.arrays.at("b").values, std::vector<float>{7});
}

TEST_F(File, AnyChangedByteOrCutIsRefused) {
  for (std::size_t at = 0; at < bytes_.size(); ++at) {
    std::string changed = bytes_;
    changed[at] = static_cast<char>(changed[at] ^ (1 << at % 8));
    EXPECT_THROW(decode(changed), InputError) << at;
    EXPECT_THROW(decode(bytes_.substr(0, at)), InputError) << at;
  }
}

TEST_F(File, SizesAreNotTrusted) {
  EXPECT_THAT([&] { decode(edited("[1000,1]", "[999,99]")); }, refuses("'a' is larger than the file"));
  EXPECT_THAT([&] { decode(edited("[1000,1]", "[-100,1]")); }, refuses("'a'"));
  EXPECT_THAT([&] { decode(edited("[0,4000]", "[0,9000]")); }, refuses("'a' has the wrong type or size"));
}

TEST_F(File, ANewerFormatIsNamed) {
  EXPECT_THAT([&] { decode(edited(R"(version":"3")", R"(version":"4")")); },
              refuses("format version 4", "upgrade"));
}

}  // namespace
}  // namespace heliocast::train
