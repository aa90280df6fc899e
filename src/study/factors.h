#pragma once

// A study's factors, crossed into arms.

#include <nlohmann/json.hpp>

#include "heliocast/study/plan.h"

namespace heliocast::study {

/// One level of each factor.
struct Combination {
  Json config;
  std::vector<std::string> levels;
  Json removed = Json::array();  ///< The features that those levels remove.

  [[nodiscard]] std::string name() const;
};

/// Puts keys, a named config, or a list of those over `config`. A file is looked for beside the study first.
Json overlay(Json config, const Json& layers, const std::filesystem::path& source);

/// A config's `features.remove`, as a list.
Json removed_by(const Json& config);

/// Lists of features to remove add up. If one replaced another, arms that are meant to differ would not.
void also_remove(Json& config, const Json& names);

/// Adds `--sweep KEY=VALUE,VALUE...` to a study, as its last factor.
void add_sweep(Json& study, const std::string& sweep);

class Factors {
 public:
  /// `arms` is one more factor, after the others, and has no name.
  Factors(const Json& study, const Json& base, std::string source, StudyFormat format);

  [[nodiscard]] const std::vector<Combination>& arms() const { return arms_; }

  /// The study's `comparisons`. Without that list, each level against its factor's first, with the other
  /// factors held. Each of the `outside` forecasters that no comparison names is compared with every arm.
  [[nodiscard]] std::vector<verify::ArmPair> pairs(const Json& study,
                                                   std::span<const io::NamedFiles> outside) const;

  [[nodiscard]] std::vector<verify::Sweep> sweeps() const;

 private:
  void cross(const std::string& name, const Json& factor, StudyFormat format);
  [[nodiscard]] std::size_t with_level(std::size_t arm, std::size_t factor, const std::string& level) const;
  /// An arm's level of a factor, after the factor's name unless it holds that already.
  [[nodiscard]] std::string named_level(std::size_t arm, std::size_t factor) const;
  [[nodiscard]] std::string other_levels(std::size_t arm, std::size_t factor) const;
  [[nodiscard]] verify::ArmPair pair_of(std::size_t a, std::size_t b) const;

  std::string source_;
  std::vector<std::string> names_;
  std::vector<std::vector<std::string>> levels_;  ///< By factor.
  std::vector<Combination> arms_;
};

}  // namespace heliocast::study
