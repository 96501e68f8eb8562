#include "analysis/figures/placement.hpp"

#include "analysis/tables/caption.hpp"
#include "common/strings.hpp"

namespace sweepmap::analysis {

Placement::Placement(const Summary& summary, const Item& item, const Words& split, const Words& merged)
    : summary_(summary), item_(item) {
  for (const std::string& dimension : summary.dimensions) {
    if (has(merged, dimension)) continue;
    if (has(item.panels, dimension) ||
        (has(split, dimension) && (dimension == "dataset" || summary.varies(dimension)))) {
      panels.push_back(dimension);
    } else {
      (summary.varies(dimension) ? colors : unplaced).push_back(dimension);
    }
  }
}

std::string Placement::text(const Entry& entry, const Words& dimensions) const {
  Words parts;
  for (const std::string& dimension : dimensions) {
    const std::string value = join(headings_of(summary_, item_, dimension, entry.at.at(dimension)));
    parts.push_back(parse_number(value) ? item_.shown(dimension) + " " + value : value);
  }
  return join(parts);
}

Words Placement::remarks() const {
  Words axes = panels + colors;
  std::erase_if(axes, [](const std::string& dimension) { return has({"dataset", "slice", "metric"}, dimension); });
  Words all;
  for (const Entry& entry : summary_.entries) {
    const std::string where = describe(entry.at, axes);
    if (!entry.caveat.faults.empty()) add_once(all, (where.empty() ? "" : where + ": ") + entry.caveat.faults);
  }
  return all;
}

}  // namespace sweepmap::analysis
