#include "data/paws_qqp/fingerprints.hpp"

#include "common/error.hpp"
#include "common/hash.hpp"
#include "common/strings.hpp"

namespace sweepmap {

std::size_t check_fingerprints(const std::vector<RebuiltRow>& rows, const fs::path& file) {
  constexpr std::size_t most_percent = 3;  // In dev_and_test, such a copy differs in 5 of 677 rows.
  const std::string text = read_file(file);
  std::string digits;
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with('#')) digits += line;
  }
  constexpr std::size_t of_labels = 64;
  constexpr std::size_t of_row = 4;
  const std::size_t known_rows = (std::max(digits.size(), of_labels) - of_labels) / of_row;
  if (rows.size() != known_rows) {
    throw InputError("the rebuilt set has {}, but the known one has {}", count_of(rows.size(), "row"), known_rows);
  }
  std::string labels;
  for (const RebuiltRow& row : rows) labels += row.label;
  if (!digits.starts_with(sha256(labels))) throw InputError("the rebuilt rows have not the known labels");

  std::size_t differing = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const RebuiltRow& row = rows[i];
    const std::string hash = sha256(join({row.id, row.sentence1, row.sentence2}, "\t"));
    if (hash.starts_with(digits.substr(of_labels + of_row * i, of_row))) continue;
    if (!row.depends_on_nltk_version) throw InputError("rebuilt row {} has not the known text", i + 1);
    ++differing;
  }
  if (differing * 100 > rows.size() * most_percent) {
    throw InputError("{} of {} rebuilt rows have not the known text, and NLTK's versions explain at most {}%",
                     differing, rows.size(), most_percent);
  }
  return differing;
}

}  // namespace sweepmap
