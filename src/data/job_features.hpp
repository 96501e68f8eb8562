// A feature means the same in every set of a job, for training and for reports alike.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "data/features.hpp"

namespace sweepmap {

class JobFeatures {
 public:
  // `sets` are in order of rank: training sets, dev sets, and the rest. `features_of` gives null for one that is
  // missing.
  JobFeatures(Words sets, std::function<Features*(const std::string&)> features_of)
      : sets_(std::move(sets)), features_of_(std::move(features_of)) {}

  // These two come before any bins are asked for.
  void use_for_groups(const Grouping& groups);
  // Of each cell. Those that all cells have alike hold for any term without its own.
  void share_bins(const BinsByFeature& bins);
  // With edges, which are found in the first set that has the feature, or else by value.
  Bins bins_of(const Term& term);
  std::optional<Categories> categories(const std::string& set, const Term& term);

  // Throws InputError for values that differ only in case, and for a word where the term needs a number.
  void check_values(const Term& term, const std::string& where);

 private:
  Bins settle(const std::string& feature, const Bins& asked);

  Words sets_;
  std::function<Features*(const std::string&)> features_of_;
  std::set<std::string> of_groups_;
  std::optional<BinsByFeature> shared_;
  std::map<std::pair<std::string, Bins>, Bins> settled_;
  std::set<Term> checked_;
};

}  // namespace sweepmap
