#include <iostream>

#include "analysis/request/keys.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cluster/exit_status.hpp"
#include "job/job_schema.hpp"

namespace sweepmap {
namespace {

struct SchemaArguments {};

int schema_command(const SchemaArguments&) {
  std::cout << json_text(job_schema(analysis::report_schema()), 1) << '\n';
  return exit_status::done;
}

}  // namespace

void add_schema_command(CLI::App& app, int& status) {
  add_command(app, status, "schema", "Print the JSON Schema of job files, for editors",
              "sweepmap schema > sweepmap.schema.json", schema_command, [](CLI::App&, SchemaArguments&) {});
}

}  // namespace sweepmap
