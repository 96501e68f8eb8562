#include "cli/audit_text.hpp"

#include <algorithm>
#include <iostream>
#include <ranges>

#include "cli/terminal.hpp"
#include "common/strings.hpp"

namespace sweepmap {
namespace {

constexpr std::size_t most_shown = 20;
constexpr std::size_t most_groups_shown = 50;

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
  for (const GroupAudit& groups : std::span(audit.groups).first(std::min(audit.groups.size(), most_shown))) {
    std::cout << std::format("\nGroups among the {} training rows of {}\n", count(groups.rows), groups.dataset);
    std::vector<std::pair<std::string, std::size_t>> sizes(groups.sizes.begin(), groups.sizes.end());
    std::ranges::stable_sort(sizes, {}, [](const auto& group) { return group.second; });
    std::vector<std::vector<std::string>> lines;
    for (const auto& [name, rows] : sizes | std::views::take(most_groups_shown))
      lines.push_back({"  " + name, count(rows)});
    print_columns(lines);
    if (sizes.size() > most_groups_shown) std::cout << "  --json lists the larger groups.\n";
  }
  if (!audit.ties.empty() || !audit.shared_pairs.empty()) std::cout << '\n';
  for (const TieAudit& tie : std::span(audit.ties).first(std::min(audit.ties.size(), most_shown))) {
    std::cout << std::format("Removing {} from {} ends at overlap {:.3f}, and takes {} of the {} tied there.\n",
                             count(tie.removed), tie.dataset, tie.overlap,
                             tie.tied == tie.tied_removed ? "all" : "the first " + count(tie.tied_removed),
                             count(tie.tied));
  }
  if (audit.ties.size() > most_shown) std::cout << "--json lists the other removals.\n";
  bool is_any_shared = false;
  for (const SharedPairs& pairs : audit.shared_pairs) {
    if (pairs.rows == 0) continue;
    std::cout << std::format("Rows of {} that are also in {}: {}.\n", pairs.scored, pairs.trained, count(pairs.rows));
    is_any_shared = true;
  }
  if (!is_any_shared && !audit.shared_pairs.empty()) std::cout << "No scored row is also in a training set.\n";
}

}  // namespace sweepmap
