#include <csignal>
#include <iostream>

#include "analysis/report.hpp"
#include "cli/commands.hpp"
#include "cluster/exit_status.hpp"

namespace sweepmap {

int report_command(const ReportArguments& arguments) {
  std::signal(SIGPIPE, SIG_IGN);  // The files are to be whole even if `| head` has stopped reading.
  analysis::ReportRequest request{.results = arguments.results, .out = arguments.out};
  if (request.out.empty()) request.out = arguments.results.parent_path() / "report";
  if (!arguments.job.empty()) {
    request.report = Yaml::parse("[]", arguments.job.string());
    for (const YamlEntry& entry : Yaml::load(arguments.job).entries()) {
      if (entry.key == "report") request.report = entry.value;
    }
  }
  analysis::write_report(request, std::cout);
  std::cout << "Report: " << request.out.string() << '\n';
  return exit_status::done;
}

}  // namespace sweepmap
