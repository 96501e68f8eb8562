#include "data/second_text.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "data/column_names.hpp"

namespace sweepmap {
namespace {

constexpr std::size_t few_categories = 10;
constexpr std::size_t flag_values = 3;  // As in yes and no, or train, dev and test.

// Numbers, dates and codes such as a17 are not.
bool may_be_words(std::string_view field) {
  const auto is_letter = [](unsigned char c) { return c >= 0x80 || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const bool is_code = field.find_first_of("0123456789") != field.npos &&
                       std::ranges::none_of(field, [](unsigned char c) { return c == ' ' || c >= 0x80; });
  return !is_code && std::ranges::any_of(field, is_letter);
}

}  // namespace

SecondTextCheck::SecondTextCheck(const TableReader& table, const DatasetSource& source, const ColumnRoles& roles)
    : text_a_(roles.text_a) {
  if (!roles.is_single_by_name) return;
  for (std::size_t i = 0; i < table.header().size(); ++i) {
    const bool holds_labels = std::ranges::count(label_column_names, column_key(table.header()[i]), column_key) > 0;
    if (source.where.contains(table.header()[i])) continue;
    if (table.is_inner(i) && !table.is_inner(roles.text_a)) continue;
    if (!roles.has(i) && !table.is_nested(i) && !holds_labels) candidates_.push_back({.column = i});
  }
}

void SecondTextCheck::add(const std::vector<std::string_view>& fields) {
  ++rows_;
  for (Candidate& candidate : candidates_) {
    const std::string_view field = fields[candidate.column];
    candidate.sentences += std::ranges::count(field, ' ') >= 2;
    if (rows_ <= sampled_rows && may_be_words(field))
      candidate.word_hashes.insert(std::hash<std::string_view>()(field));
  }
}

Remarks SecondTextCheck::finish(const TableReader& table, const std::string& file) const {
  Remarks remarks;
  const std::size_t sampled = std::min(rows_, sampled_rows);
  for (const Candidate& candidate : candidates_) {
    const Remark remark{file,
                        std::format("column '{0}' may be a second text beside '{1}'. Set text_b: {0}, or text_b: none.",
                                    table.header()[candidate.column], table.header()[text_a_])};
    const std::size_t words = candidate.word_hashes.size();
    if (2 * candidate.sentences > rows_ || words > std::max(few_categories, sampled / 2))
      throw InputError("{}", remark.warning());
    // A text may serve several rows, as a premise does its hypotheses.
    const bool is_flag = words <= 1 || (words <= flag_values && words < sampled);
    if (10 * words > sampled && !is_flag) remarks.push_back(remark);
  }
  return remarks;
}

}  // namespace sweepmap
