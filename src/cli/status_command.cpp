#include <iostream>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/terminal.hpp"
#include "cluster/exit_status.hpp"
#include "cluster/folder/sweep_status.hpp"
#include "common/strings.hpp"
#include "metrics/metrics.hpp"

namespace sweepmap {
namespace {

struct StatusArguments {
  fs::path folder;
  bool json = false;
  bool saved = false;
};

// With the metric's name, unless the heading has it.
std::string dev_score_of(const Json& run, bool is_in_heading) {
  if (run["dev_score"].is_null()) return "";
  const std::string name = run["dev_metric"];
  const Metric& metric = metric_named(name);
  const double score = run["dev_score"];
  return (metric.range.is_percentage ? std::format("{:.1f}", 100 * score) : std::format("{:.3f}", score)) +
         (is_in_heading ? "" : " " + metric.name);
}

std::vector<std::string> line_of(const Json& run, bool has_one_metric) {
  const auto text = [&](const char* key) { return run[key].is_null() ? "" : plain_text(run[key]); };
  const auto latest = [&](const char* key) {
    return run["latest"].is_null() ? "" : std::format("{:.3g}", run["latest"][key].get<double>());
  };
  const double speed = run["examples_per_second"];
  return {text("id"),
          text("state"),
          text("epoch") + "/" + text("epochs"),
          dev_score_of(run, has_one_metric),
          latest("loss"),
          latest("lr"),
          latest("gradient_norm"),
          speed > 0 ? std::format("{:.1f}", speed) : "",
          text("host") + (run["gpu"].is_null() ? "" : " GPU " + text("gpu")),
          plain_text(run["jobs"][0]) + " " + text("name")};
}

void print_status(const Json& status) {
  Words metrics;
  for (const Json& run : status["runs"]) add_once(metrics, run["dev_metric"].get<std::string>());
  const std::string dev = metrics.size() != 1             ? "dev"
                          : metrics.front() == "accuracy" ? "dev %"
                                                          : "dev " + metrics.front();
  std::vector<std::vector<std::string>> lines{
      {"run", "state", "epoch", dev, "loss", "lr", "grad norm", "examples/s", "host", "cell"}};
  for (const Json& run : status["runs"]) lines.push_back(line_of(run, metrics.size() == 1));
  print_columns(lines);
  std::cout << '\n';
  for (const Json& note : status["notes"]) std::cout << plain_text(note) << '\n';
  for (const Json& run : status["runs"]) {
    if (run["error"].is_null()) continue;
    std::cout << std::format("{} failed: {} Its log is {}\n", plain_text(run["id"]), plain_text(run["error"]),
                             plain_text(run["log"]));
  }
  if (const Json& unused = status["unused"]; !unused.is_null() && unused["bytes"] > 0) {
    std::cout << std::format("The folder also holds {} that no job uses, with {}. `sweepmap clean` lists it.\n",
                             bytes_text(unused["bytes"]), count_of(unused["runs"].get<std::size_t>(), "run"));
  }
  std::cout << std::format("{} done, {} running, {} pending, {} failed. ", status["done"].dump(),
                           status["running"].dump(), status["pending"].dump(), status["failed"].dump());
  if (status["holder"].is_null()) {
    std::cout << "No sweep is running.\n";
  } else {
    const Json& left = status["seconds_left"];
    std::cout << "The sweep is " << plain_text(status["holder"])
              << (left.is_null() ? "" : ", with about " + duration_text(left) + " left") << ".\n";
  }
}

int status_command(const StatusArguments& arguments) {
  if (arguments.saved) {
    std::cout << std::format("{}\n", saved_work({arguments.folder}));
    return exit_status::done;
  }
  const Json status = read_sweep_status(arguments.folder);
  if (arguments.json) {
    std::cout << json_text(status, 2) << '\n';
  } else {
    print_status(status);
  }
  return exit_status::done;
}

}  // namespace

void add_status_command(CLI::App& app, int& status) {
  add_command(app, status, "status", "Show how far each run is", "sweepmap status out", status_command,
              [](CLI::App& sub, StatusArguments& arguments) {
                sub.add_option("DIR", arguments.folder, "An output folder, or a job's folder in one")
                    ->required()
                    ->type_name("");
                sub.add_flag("--json", arguments.json, "Print JSON");
                sub.add_flag("--saved", arguments.saved, "Print only how many runs' worth of work is saved");
              });
}

}  // namespace sweepmap
