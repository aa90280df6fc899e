#pragma once

#include <vector>

#include "heliocast/model/model.h"
#include "heliocast/train/train.h"

// Continuing an earlier model. A fortnight says little beside the years that the model has seen, so
// everything that is fitted moves towards the new rows only by their share of the evidence.

namespace heliocast::train {

/// Amounts of data, in days.
struct Evidence {
  double earlier = 0;  ///< The days that the starting model learned from.
  /// Those of the earlier days that are given again, with the rows that validated them.
  double revalidated = 0;
  double fresh = 0;  ///< The days that are new to the starting model.

  /// For each row of the sites, one site after another, whether it is new.
  std::vector<bool> is_fresh;

  Evidence& operator+=(const Evidence& other);
  /// The new rows' share of the evidence. A few days are one spell of weather, so they count for less than
  /// their number: a fortnight for half.
  [[nodiscard]] double fresh_share() const;
  /// The share of all the data that today's validation rows stand for.
  [[nodiscard]] double validated_share() const { return (revalidated + fresh) / (earlier + fresh); }
};

/// One site's rows, as a continued training uses them.
struct ContinuedRows {
  /// No row that the starting model was trained on is used for validation.
  std::vector<dataset::Role> roles;
  std::vector<Period> trained;  ///< The earlier spans and the new ones.
  Evidence evidence;
};

/// `earlier` are the spans that the starting model has learned from at this site, each split by
/// `earlier_split`.
ContinuedRows continue_rows(const TimeSeries& series, const std::vector<Period>& earlier,
                            const dataset::SplitOptions& earlier_split, const dataset::SplitOptions& split);

/// The turbidity of `earlier`, moved towards the one `fitted` to a site's rows. The learners know the earlier
/// clear sky, so it moves no faster than they do, and a small step leaves it alone.
physics::Turbidity weigh_turbidity(const model::SiteProfile& earlier, const physics::Turbidity& fitted,
                                   const Evidence& at_site);

model::Climate weigh_climate(const model::SiteProfile& earlier, model::Climate fitted,
                             const Evidence& at_site);

/// What the starting model learned at the sites that `given` does not have.
Evidence evidence_elsewhere(const model::Model& start, std::span<const io::Reading> given);

/// Adds the starting model's sites that no site of `model` replaces.
void keep_earlier_sites(model::Model& model, const model::Model& start);

/// Throws InputError if the config asks for a learner that `start` lacks, and too little data is given to
/// make one.
void require_learners(const model::Config& config, const model::Model& start, const Evidence& evidence);

/// `model` is the result of training further from `start`. This moves its learners back towards `start`,
/// keeping only the fraction of the change that the evidence supports, and fits its blend. Returns that
/// fraction.
double settle_continued(model::Model& model, const model::Model& start, const dataset::WindowSet& windows,
                        const Evidence& evidence, Device device);

/// Throws InputError if the sites have runs and the starting model reads none, or the other way round.
void require_same_weather(const model::Model& start, std::span<const io::Reading> sites);

}  // namespace heliocast::train
