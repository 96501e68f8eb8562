// The reduction: from results.h5, and nothing else, to metrics, tables, figures and index.html. See docs/reports.md.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "job/yaml.hpp"

namespace sweepmap::analysis {

class Sweep;
struct Declaration;

// The `report:` of a job file; empty if it has none.
Yaml report_section(const std::filesystem::path& job);

// Of the job that is stored with the results, unless there is a replacement.
Declaration declaration_of(const Sweep& sweep, const std::optional<Yaml>& replacement);

struct ReportRequest {
  std::filesystem::path results;
  std::optional<Yaml> report;  // In place of the `report:` that is stored with the results.
  std::filesystem::path out;
};

// Writes the folder `out`, and prints the tables and notes. Throws InputError.
void write_report(const ReportRequest& request, std::ostream& terminal);

// Throws InputError, with file and line, for a mistake in a `report:` section.
void check_report(const Yaml& report, const std::vector<std::string>& axes, const std::vector<std::string>& datasets);

}  // namespace sweepmap::analysis
