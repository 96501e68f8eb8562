#include "cli/audit_text.hpp"

#include <iostream>

#include "cli/terminal.hpp"
#include "common/strings.hpp"

namespace sweepmap {
namespace {

constexpr std::size_t most_ties_shown = 20;

std::string count(std::size_t rows) { return with_commas(static_cast<double>(rows)); }

std::string counts(const std::map<std::string, std::size_t>& rows) {
  std::vector<std::string> parts;
  parts.reserve(rows.size());
  for (const auto& [name, number] : rows) parts.push_back(name + ": " + count(number));
  return join(parts, "; ");
}

}  // namespace

void print_audit(const DatasetAudit& audit) {
  std::cout << audit.name << '\n';
  std::vector<std::vector<std::string>> lines{{"  rows", count(audit.rows)}};
  if (!audit.labels.empty()) lines.push_back({"  labels", counts(audit.labels)});
  if (audit.unlabelled > 0) lines.push_back({"  unlabelled", count(audit.unlabelled)});
  if (audit.skipped > 0) lines.push_back({"  skipped", count(audit.skipped)});
  if (audit.minority) lines.push_back({"  minority", count(*audit.minority)});
  if (!audit.truncated.empty()) lines.push_back({"  truncated", counts(audit.truncated)});
  print_columns(lines);
}

void print_audit(const Audit& audit) {
  for (const DatasetAudit& dataset : audit.datasets) print_audit(dataset);
  if (!audit.ties.empty() || !audit.shared_pairs.empty()) std::cout << '\n';
  for (const TieAudit& tie : std::span(audit.ties).first(std::min(audit.ties.size(), most_ties_shown))) {
    std::cout << std::format("Removing {} from {} ends at overlap {:.3f}, and takes {} of the {} tied there.\n",
                             count(tie.removed), tie.dataset, tie.overlap,
                             tie.tied == tie.tied_removed ? "all" : "the first " + count(tie.tied_removed),
                             count(tie.tied));
  }
  if (audit.ties.size() > most_ties_shown) std::cout << "--json lists the other removals.\n";
  bool is_any_shared = false;
  for (const SharedPairs& pairs : audit.shared_pairs) {
    if (pairs.rows == 0) continue;
    std::cout << std::format("Rows of {} that are also in {}: {}.\n", pairs.scored, pairs.trained, count(pairs.rows));
    is_any_shared = true;
  }
  if (!is_any_shared && !audit.shared_pairs.empty()) std::cout << "No scored row is also in a training set.\n";
}

}  // namespace sweepmap
