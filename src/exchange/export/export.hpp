// From results.h5 to the files that other tools read. See docs/exchange.md.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "common/files.hpp"

namespace sweepmap::exchange {

// As the command line gave it. Whatever is empty has its default.
struct ExportRequest {
  std::string kind;
  fs::path results;
  std::string out;  // May hold {axis}, {run} and {epoch}.
  fs::path job;
  std::string run;
  std::vector<std::string> where;
  std::string dataset, epoch, format, region, fraction, map;
  fs::path base;
  bool adapter = false;
  bool force = false;
};

// Names each file on `written`, and says what else to know of it on `notes`. Throws InputError.
void export_files(const ExportRequest& request, std::ostream& written, std::ostream& notes);

}  // namespace sweepmap::exchange
