// The slices of one dataset. Rows that no slice tells apart form an atom, so a row is counted once an epoch, into its
// atom, however many slices there are.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/results/sweep.hpp"
#include "metrics/row_terms.hpp"

namespace sweepmap::analysis {

struct Slice {
  std::string terms;  // "heuristic=subsequence&label=entailment"; empty for the whole set.
  Words headings;     // One for each term.
  std::vector<std::int32_t> atoms;
};

class Slices {
 public:
  // The whole set, each label and each column with few values, then those of `specs`.
  Slices(Sweep& sweep, const std::string& dataset, const std::vector<SliceSpec>& specs, bool takes_unlabelled);

  [[nodiscard]] const std::vector<Slice>& all() const { return slices_; }
  // Places in all(), for one of the constructor's specs. None if the dataset lacks a feature, or such rows.
  [[nodiscard]] const std::vector<std::size_t>& of(const SliceSpec& spec) const { return of_terms_.at(spec.terms); }
  [[nodiscard]] std::vector<std::size_t> of(const Grouping& groups) const;
  [[nodiscard]] const std::vector<std::int32_t>& atom_of_row() const { return atom_of_row_; }  // Negative: in no slice.
  [[nodiscard]] std::size_t atoms() const { return atoms_; }

  using Visitor = std::function<void(RowPart, std::size_t slice, const Totals&)>;
  // `parts` is empty if all rows are in `all`.
  void add_up(const RowTerms& terms, const std::vector<RowPart>& parts, const Visitor& visit) const;

 private:
  std::vector<Slice> slices_;
  std::map<std::vector<Term>, std::vector<std::size_t>> of_terms_;
  std::vector<std::int32_t> atom_of_row_;
  std::size_t atoms_ = 0;
};

}  // namespace sweepmap::analysis
