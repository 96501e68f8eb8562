#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cluster/exit_status.hpp"
#include "plan/fetch_inputs.hpp"

namespace sweepmap {
namespace {

struct FetchArguments {
  std::vector<fs::path> jobs;
  fs::path data;
  std::vector<std::string> overrides;
};

int fetch_command(const FetchArguments& arguments) {
  const fs::path data = find_data_folder(arguments.data);
  if (!data.empty()) fs::create_directories(data);
  Catalog catalog = load_catalog(data);
  catalog.wants_absent_sets = true;
  const std::vector<Job> jobs = load_jobs(arguments.jobs, catalog, arguments.overrides);

  const FetchedInputs fetched = fetch_inputs(jobs, data);
  std::vector<std::vector<std::string>> lines;
  lines.reserve(fetched.ready.size());
  for (const auto& [name, content, place] : fetched.ready) lines.push_back({name, content, place.string()});
  print_columns(lines);
  for (const std::string& warning : fetched.warnings) say("warning: " + warning);
  for (const std::string& failure : fetched.failures) say(failure);
  return fetched.failures.empty() ? exit_status::done : exit_status::bad_input;
}

}  // namespace

void add_fetch_command(CLI::App& app, int& status) {
  add_command(app, status, "fetch", "Download the jobs' models and public datasets, and check that they read",
              "sweepmap fetch mine.yaml --data data", fetch_command, [](CLI::App& sub, FetchArguments& fetch) {
                sub.add_option("JOB", fetch.jobs, "Job files")->required()->type_name("");
                add_data_option(sub, fetch.data);
                sub.add_option("--set", fetch.overrides, "Change a setting, as for run: --set model=bert-base")
                    ->type_name("KEY=VALUE")
                    ->allow_extra_args(false);
              });
}

}  // namespace sweepmap
