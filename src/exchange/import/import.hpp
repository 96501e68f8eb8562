// From the outputs of any trainer to a results.h5. See docs/exchange.md.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "common/files.hpp"

namespace sweepmap::exchange {

struct ImportedSet {
  std::string role;     // train, dev or eval
  std::string dataset;  // A name or a path. If empty, the files' own ids and gold labels are the dataset.
  std::string files;    // A path pattern.
};

struct ImportRequest {
  std::vector<ImportedSet> sets;
  std::vector<std::string> classes;
  std::string match;  // id, row or order; empty for whichever the files allow.
  fs::path data, job, out;
  bool force = false;
  bool stopped_early = false;  // A seed with fewer epochs than another is finished all the same.
};

// Says what it wrote on `written`, and gives warnings on `notes`. Throws InputError, and has then written nothing.
void import_files(const ImportRequest& request, std::ostream& written, std::ostream& notes);

}  // namespace sweepmap::exchange
