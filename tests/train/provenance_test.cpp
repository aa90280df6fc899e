// Stored things must not drift: results are named by what made them, and configs by what they use.

#include "heliocast/train/provenance.h"

#include <nlohmann/json.hpp>

#include "heliocast/io/text.h"
#include "model/keys.h"
#include "train/models.h"

namespace heliocast::train {
namespace {

// If this fails after a deliberate change, raise kResultsRevision and record the new figures with it.
TEST(Provenance, TheRevisionNamesTodaysResults) {
  ASSERT_EQ(kResultsRevision, 4);
  const std::map<std::string, double> recorded{{"model=network", 67.0357},
                                               {"model=trees", 67.6633},
                                               {"model=linear", 69.0598},
                                               {"model=cliper", 63.9255},
                                               {"network.architecture=transformer", 67.6200}};
  for (const auto& [key, error] : recorded) {
    const model::Model model = fit(config_of({"leads=2", "network.precision=fp32", key}), weather(40));
    EXPECT_NEAR(rmse(hindcast(model, weather(20, 2))), error, 5e-4 * error) << key;
  }
}

TEST(Provenance, NamesThePrecisionThatIsUsed) {
  const Provenance fast{"1.0-r2", true};
  EXPECT_EQ(fast.tag(config_of({})), "1.0-r2-bf16");
  EXPECT_EQ(fast.tag(config_of({"network.precision=fp32"})), "1.0-r2-fp32");
  EXPECT_EQ(fast.tag(config_of({"model=trees"})), "1.0-r2-fp32");
  EXPECT_EQ((Provenance{"1.0-r2", false}.tag(config_of({}))), "1.0-r2-fp32");
}

TEST(StoredConfigs, EveryKeySinceTheFirstReleaseHasItsEarlierValue) {
  const Json first =
      io::read_json(testing::source_dir() / "tests/stored/study/manifest.json")["configs"]["plain"];
  const Json known = model::merge_config(first, added_keys());
  for (const Json& change : Json::diff(known, default_config())) {
    const std::string path = change["path"];
    EXPECT_TRUE(change["op"] == "replace" || known.at(Json::json_pointer(path).parent_pointer()).is_array())
        << path << " is missing from added_keys()";
  }
}

TEST(StoredConfigs, OutlastANewKeyAndItsDefault) {
  const Json stored{{"leads", 6}, {"network", {{"units", 8}}}};
  const Json defaults{
      {"leads", 24}, {"network", {{"units", 32}, {"pretrained", true}}}, {"fleet", {{"neighbours", 4}}}};
  const Json added{{"network", {{"pretrained", false}}}, {"fleet", {{"neighbours", 0}}}};
  const Json reopened = complete_config(stored, defaults, added);
  EXPECT_EQ(reopened["network"]["pretrained"], false);
  EXPECT_EQ(without_unused_keys(reopened, added).dump(), stored.dump());
  const Json partial = complete_config({{"leads", 6}}, defaults, added);
  EXPECT_EQ(without_unused_keys(partial, added)["fleet"]["neighbours"], 4);
}

}  // namespace
}  // namespace heliocast::train
