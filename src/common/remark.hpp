// What may bear on a result, and cannot be settled from the input. It is printed as a warning, stored with the results,
// and repeated under each table that it touches.
#pragma once

#include <string>
#include <vector>

namespace sweepmap {

struct Remark {
  std::string where;  // "train.tsv:12", or empty. It is not stored, as results hold no paths.
  std::string text;

  [[nodiscard]] std::string warning() const { return where.empty() ? text : where + ": " + text; }
  bool operator==(const Remark&) const = default;
};

using Remarks = std::vector<Remark>;

}  // namespace sweepmap
