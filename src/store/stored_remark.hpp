// A remark as results.h5 holds it, under `remarks`.
#pragma once

#include <string>
#include <vector>

#include "common/json.hpp"

namespace sweepmap {

struct StoredRemark {
  std::string text;
  std::string dataset;  // It holds where this set is scored, trained on or chooses the epoch. Empty: anywhere.
  std::vector<std::string> runs;  // Empty: all.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(StoredRemark, text, dataset, runs)

}  // namespace sweepmap
