#include "analysis/scores/slices.hpp"

#include <unordered_map>

#include "analysis/request/declaration.hpp"
#include "common/strings.hpp"
#include "data/missing_values.hpp"

namespace sweepmap::analysis {
namespace {

using Features = std::map<Term, std::optional<Categories>>;

// Terms that differ only in the word that they ask for share their categories.
Term without_word(Term term) {
  if (term.value) term.value = parse_number(*term.value) ? std::optional<std::string>("0") : std::nullopt;
  return term;
}

// Splits the atoms by one more feature, and gives a row of each.
Rows refine(std::vector<std::int32_t>& atom_of_row, const Categories& categories) {
  std::unordered_map<std::size_t, std::int32_t> atoms;
  Rows first_rows;
  for (std::size_t row = 0; row < atom_of_row.size(); ++row) {
    if (atom_of_row[row] < 0) continue;
    const std::size_t key = atom_of_row[row] * (categories.values.size() + 1) + (categories.of_row[row] + 1);
    const auto [entry, is_new] = atoms.try_emplace(key, static_cast<std::int32_t>(atoms.size()));
    if (is_new) first_rows.push_back(static_cast<std::int32_t>(row));
    atom_of_row[row] = entry->second;
  }
  return first_rows;
}

void add_term(Slice& slice, const Term& term, const std::string& value) {
  const std::string name = term.name_with(value);
  slice.terms += (slice.terms.empty() ? "" : "&") + name;
  const bool is_bin =
      value.find_first_of("<>[") == 0 || (value.starts_with('(') && parse_number(value.substr(1, value.find(',') - 1)));
  const bool says_little = parse_number(value) || is_word_for_nothing(value) ||
                           has({"", Comparison::holds, "yes", "no", "support", "contradict", "none"}, value);
  slice.headings.push_back(is_bin ? term.feature + " " + value : says_little ? name : value);
}

// In the order of the values.
std::vector<Slice> cross(const std::vector<Term>& terms, const Features& features, const Rows& first_rows) {
  std::vector<const Categories*> columns;
  for (const Term& term : terms) {
    const std::optional<Categories>& categories = features.at(without_word(term));
    if (!categories) return {};
    columns.push_back(&*categories);
  }
  std::map<std::vector<int>, Slice> found;
  for (std::size_t atom = 0; atom < first_rows.size(); ++atom) {
    std::vector<int> values;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const int value = columns[i]->of_row[first_rows[atom]];
      if (value >= 0 && terms[i].accepts(columns[i]->values[value])) values.push_back(value);
    }
    if (values.size() == terms.size()) found[values].atoms.push_back(static_cast<std::int32_t>(atom));
  }
  std::vector<Slice> slices;
  for (auto& [values, slice] : found) {
    for (std::size_t i = 0; i < terms.size(); ++i) add_term(slice, terms[i], columns[i]->values[values[i]]);
    slices.push_back(std::move(slice));
  }
  return slices;
}

}  // namespace

Slices::Slices(Sweep& sweep, const std::string& dataset, const std::vector<SliceSpec>& specs, bool takes_unlabelled) {
  const Examples& examples = sweep.examples(dataset);
  atom_of_row_ = takes_unlabelled ? Rows(examples.size()) : examples.gold();
  std::vector<std::vector<Term>> wanted{{}, {{.feature = "label"}}};
  for (const std::string& column : examples.columns_with_few_values()) wanted.push_back({{.feature = column}});
  for (const SliceSpec& spec : specs) wanted.push_back(spec.terms);

  Features features;
  Rows first_rows;
  for (const std::vector<Term>& terms : wanted) {
    for (const Term& term : terms) {
      const auto [entry, is_new] = features.try_emplace(without_word(term));
      if (is_new) entry->second = sweep.features().categories(dataset, term);
      if (is_new && entry->second) first_rows = refine(atom_of_row_, *entry->second);
    }
  }
  atoms_ = first_rows.size();

  std::map<std::string, std::size_t> place_of_name;
  for (const std::vector<Term>& terms : wanted) {
    const auto [places, is_new] = of_terms_.try_emplace(terms);
    for (Slice& slice : is_new ? cross(terms, features, first_rows) : std::vector<Slice>()) {
      const auto [entry, is_new_slice] = place_of_name.emplace(slice.terms, slices_.size());
      if (is_new_slice) slices_.push_back(std::move(slice));
      places->second.push_back(entry->second);
    }
  }
}

void Slices::add_up(const RowTerms& terms, const std::vector<RowPart>& parts, const Visitor& visit) const {
  const std::size_t places = atoms_ * (parts.empty() ? 1 : scored_parts + 1);
  const std::span atom_of_row(atom_of_row_);
  const auto place_of = [=, part = std::span(parts), atoms = atoms_](std::size_t row) {
    return (part.empty() ? 0 : static_cast<std::size_t>(part[row]) * atoms) + atom_of_row[row];
  };
  // Each atom has totals of its own, unless those would outnumber the rows. Then it lists its rows.
  const std::size_t bins = places * terms.bins <= terms.bin.size() ? terms.bins : 0;
  Rows counts(places * bins);
  std::vector<double> sums(places * bins);
  std::vector<Rows> rows(bins > 0 ? 0 : places);
  const auto for_each_row = [&, bin = std::span(terms.bin)](const auto& take) {
    for (std::size_t row = 0; row < bin.size(); ++row) {
      if ((bin[row] | atom_of_row[row]) >= 0) take(row, place_of(row), bin[row]);
    }
  };
  if (bins == 0) for_each_row([&](auto row, auto place, auto) { rows[place].push_back(static_cast<int>(row)); });
  if (bins > 0) for_each_row([&](auto, auto place, auto bin) { ++counts[place * bins + bin]; });
  if (bins > 0 && !terms.value.empty())
    for_each_row([&](auto row, auto place, auto bin) { sums[place * bins + bin] += terms.value[row]; });
  for (std::size_t part = 0; part < (parts.empty() ? 1 : scored_parts); ++part) {
    for (std::size_t slice = 0; slice < slices_.size(); ++slice) {
      Totals totals{terms};
      for (const std::size_t atom : slices_[slice].atoms) {
        const std::size_t place = part * atoms_ + atom;
        for (std::size_t i = 0; bins == 0 && i < rows[place].size(); ++i) totals.add(rows[place][i]);
        for (std::size_t bin = 0; bin < bins; ++bin) {
          totals.counts[bin] += counts[place * bins + bin];
          totals.sums[bin] += sums[place * bins + bin];
        }
      }
      visit(static_cast<RowPart>(part), slice, totals);
    }
  }
}

std::vector<std::size_t> Slices::of(const Grouping& groups) const {
  std::vector<std::size_t> places;
  for (const SliceSpec& spec : groups) std::ranges::copy(of(spec), std::back_inserter(places));
  return places;
}

}  // namespace sweepmap::analysis
