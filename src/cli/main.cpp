// The command line. Only this file uses CLI11.
#include <CLI/CLI.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "cluster/exit_status.hpp"
#include "cluster/time_limit.hpp"
#include "common/version.hpp"

namespace sweepmap {
namespace {

template <typename Seconds>
void add_duration(CLI::App& app, const std::string& name, Seconds& seconds, const std::string& help) {
  const auto set = [name, &seconds](const std::string& text) {
    const std::optional<double> parsed = parse_duration(text);
    if (!parsed) throw CLI::ValidationError(name, "'" + text + "' is not a time such as 90s, 20m, 1.5h or 12:00:00");
    const double value = *parsed;
    seconds = value;
  };
  app.add_option_function<std::string>(name, set, help)->type_name("T");
}

void add_data_option(CLI::App& app, fs::path& data) {
  app.add_option("--data", data, "Where the named datasets' files are (default: SWEEPMAP_DATA)")->type_name("DIR");
}

void add_sweep_options(CLI::App& app, SweepArguments& sweep) {
  SweepOptions& options = sweep.options;
  app.add_option("JOB", sweep.jobs, "Job files; runs that they share are trained once")->required()->type_name("");
  app.add_option("--out", options.out, "The output folder (default: out)")->type_name("DIR");
  add_data_option(app, sweep.data);
  app.add_option("--set", sweep.overrides, "Change a setting, or replace an axis: --set epochs=2 --set 'seed=[1,2]'")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  app.add_option("--slots", options.slots, "Runs at a time on each rank (default: one per GPU, or one)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
  app.add_option("--threads", options.threads, "Threads for each run (default: its share of the cores)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
  add_duration(app, "--time-limit", options.time_limit, "Save and exit with 75 within this time: 90s, 20m, 12h");
  add_duration(app, "--checkpoint-every", options.checkpoint_seconds, "Between a run's checkpoints (default: 10m)");
  add_duration(app, "--hang-after", options.hang_seconds, "Give up on a silent trainer or rank (default: 15m)");
  app.add_flag("--redo", options.redo,
               "Also train runs that diverged, are of another engine revision or device, or lack kept weights");
  app.add_flag("--verify", options.verify, "Read every stored file against its checksum");
}

// `define` adds the options; the command runs once they are parsed.
template <typename Arguments, typename Define>
void add_command(CLI::App& app, int& status, const char* name, const char* summary, const char* example,
                 int (*command)(const Arguments&), Define define) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* sub = app.add_subcommand(name, summary);
  define(*sub, *arguments);
  sub->footer(std::string("Example: ") + example);
  sub->callback([=, &status] { status = status_of([&] { return command(*arguments); }); });
}

void add_sweep_commands(CLI::App& app, int& status) {
  add_command(app, status, "run", "Train what is not done yet, then report",
              "mpirun -np 2 sweepmap run jobs/quickstart.yaml", run_command, [](CLI::App& sub, RunArguments& run) {
                add_sweep_options(sub, run.sweep);
                add_duration(sub, "--wait", run.sweep.options.wait_seconds,
                             "Wait for another sweep to leave the folder");
                sub.add_option("--exit-file", run.exit_file, "Write the exit status there, unless a rank is lost")
                    ->type_name("FILE");
              });
  add_command(app, status, "plan", "Count the runs, audit the data and estimate the cost",
              "sweepmap plan mine.yaml --time", plan_command, [](CLI::App& sub, PlanArguments& plan) {
                add_sweep_options(sub, plan.sweep);
                sub.add_flag("--time", plan.time, "Estimate the hours by timing each model here for a few seconds");
                sub.add_flag("--json", plan.json, "Print JSON");
              });
  add_command(app, status, "submit", "Check the jobs and queue them on Slurm",
              "sweepmap submit mine.yaml --site slurm/sites/gpu.yaml", submit_command,
              [](CLI::App& sub, SubmitArguments& submit) {
                add_sweep_options(sub, submit.sweep);
                sub.add_option("--site", submit.site, "What to ask of the cluster")->required()->type_name("FILE");
                sub.add_flag("--dry-run", submit.dry_run, "Print the batch script and submit nothing");
              });
}

void add_reading_commands(CLI::App& app, int& status) {
  add_command(app, status, "status", "Show how far each run is", "sweepmap status out", status_command,
              [](CLI::App& sub, StatusArguments& arguments) {
                sub.add_option("DIR", arguments.folder, "An output folder, or a job's folder in one")
                    ->required()
                    ->type_name("");
                sub.add_flag("--json", arguments.json, "Print JSON");
                sub.add_flag("--saved", arguments.saved, "Print only how many runs' worth of work is saved");
              });
  add_command(
      app, status, "report", "Make tables and figures from stored logits", "sweepmap report out/quickstart/results.h5",
      report_command, [](CLI::App& sub, ReportArguments& report) {
        sub.add_option("RESULTS", report.results, "A results.h5")->required()->type_name("");
        sub.add_option("--job", report.job, "Take the report section from this job file")->type_name("JOB");
        sub.add_option("--out", report.out, "Where to write (default: report, beside RESULTS)")->type_name("DIR");
      });
  add_command(app, status, "inspect", "Show a dataset as it is read", "sweepmap inspect toy_dev --rows --model toy",
              inspect_command, [](CLI::App& sub, InspectArguments& inspect) {
                sub.add_option("DATASET", inspect.dataset, "A name or a file")->required()->type_name("");
                add_data_option(sub, inspect.data);
                sub.add_option("--job", inspect.job, "A job file that declares and uses the dataset")->type_name("JOB");
                sub.add_flag("--rows", inspect.rows, "Print every row, as a line of JSON");
                sub.add_option("--model", inspect.model, "Tokenise as this model does")->type_name("MODEL");
                sub.add_option("--max-length", inspect.max_length, "In tokens (default: 128)")
                    ->type_name("N")
                    ->check(CLI::Range(6, 100'000).description(""));
              });
}

int run_command_line(int argc, char** argv) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("sweepmap"));
  spdlog::set_pattern("%v");
  CLI::App app("Fine-tunes BERT and RoBERTa over a grid of settings, and records every example's logits.", "sweepmap");
  app.footer("Exit status: 0 done; 1 some run failed; 2 bad job, data or arguments; 75 stopped early, run it again.");
  app.set_version_flag("--version", std::string("sweepmap ") + version() + " (commit " + commit() + ")");
  app.require_subcommand(0, 1);
  int status = exit_status::bad_input;
  add_sweep_commands(app, status);
  add_reading_commands(app, status);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_status::done : exit_status::bad_input;
  }
  if (app.get_subcommands().empty()) std::cerr << app.help();
  return status;
}

}  // namespace
}  // namespace sweepmap

int main(int argc, char** argv) { return sweepmap::run_command_line(argc, argv); }
