#include "cluster/slurm/site.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "cluster/scheduling/time_limit.hpp"
#include "common/strings.hpp"
#include "job/yaml.hpp"

namespace sweepmap {
namespace {

using Values = std::map<std::string, Yaml>;

int count_in(const Values& values, const std::string& key, int least, int otherwise) {
  if (!values.contains(key)) return otherwise;
  const std::int64_t count = values.at(key).integer();
  if (count < least || count > 100'000) values.at(key).fail("{} must be from {} to 100000.", key, least);
  return static_cast<int>(count);
}

double seconds_in(const Yaml& value) {
  // To Slurm a bare number is minutes, and on our command line it is seconds.
  const double seconds = parse_number(value.text()) ? 0 : parse_duration(value.text()).value_or(0);
  if (seconds < 1) value.fail("{} needs a time such as 90m, 12h or 1-12:00:00.", value.name());
  return seconds;
}

void add_time(Site& site, const Values& values, const Yaml& file) {
  if (!values.contains("time")) file.fail("there is no time. Add one, as in time: 12h.");
  const double limit = seconds_in(values.at("time"));
  const double warning =
      values.contains("warning") ? seconds_in(values.at("warning")) : limit - seconds_before_stopping(limit);
  if (warning >= limit) values.at("warning").fail("warning must be shorter than time.");
  const auto minutes = static_cast<int>(std::ceil(limit / 60));
  site.options.emplace_back("time", std::format("{}-{:02}:{:02}:00", minutes / 1440, minutes / 60 % 24, minutes % 60));
  site.options.emplace_back("signal", std::format("B:USR1@{}", std::ceil(warning)));
}

void add_resources(Site& site, const Values& values) {
  const int gpus = count_in(values, "gpus_per_node", 0, 0);
  site.options.emplace_back("nodes", std::to_string(count_in(values, "nodes", 1, 1)));
  site.options.emplace_back("ntasks-per-node",
                            std::to_string(count_in(values, "ranks_per_node", 1, std::max(gpus, 1))));
  site.options.emplace_back("cpus-per-task", std::to_string(count_in(values, "cores_per_rank", 1, 1)));
  if (gpus == 0) return;
  const std::string type = values.contains("gpu_type") ? values.at("gpu_type").text() + ":" : "";
  site.options.emplace_back("gres", std::format("gpu:{}{}", type, gpus));
}

// One given by hand replaces ours of the same name.
void add_options(Site& site, const Yaml& options) {
  for (const Yaml& option : options.items()) {
    const std::string text = option.text();
    if (!text.starts_with("--") || text.substr(0, text.find('=')).find(' ') != std::string::npos) {
      option.fail("write each of sbatch's options as --name or --name=value, not as '{}'.", text);
    }
    const std::size_t equals = std::min(text.find('='), text.size());
    const std::string name = text.substr(2, equals - 2);
    if (name == "job-name" || name == "dependency") {
      option.fail("--{} is what queues the sweeps of one folder behind each other, so it cannot be set.", name);
    }
    std::erase_if(site.options, [&](const auto& ours) { return ours.first == name; });
    site.options.emplace_back(name, text.substr(std::min(equals + 1, text.size())));
  }
}

std::vector<std::string> read_launcher(const Yaml& value) {
  std::vector<std::string> words = value.texts();
  if (!value.is_list()) {
    const std::string text = value.text();
    words.clear();
    for (const std::string_view word : split(text, ' ')) {
      if (!word.empty()) words.emplace_back(word);
    }
  }
  const std::string program = words.empty() ? "" : fs::path(words.front()).filename();
  if (program != "srun" && program != "mpirun") value.fail("launcher must begin with srun or mpirun.");
  return words;
}

void complete_launcher(std::vector<std::string>& words) {
  const auto add_unless_given = [&](const std::string& name, const std::vector<std::string>& added) {
    if (std::ranges::any_of(words, [&](const std::string& word) { return word.starts_with(name); })) return;
    words.insert(words.end(), added.begin(), added.end());
  };
  if (words.front().ends_with("mpirun")) return add_unless_given("--bind-to", {"--bind-to", "none"});
  add_unless_given("--mpi", {"--mpi=pmix"});
  add_unless_given("--kill-on-bad-exit", {"--kill-on-bad-exit=1"});
  add_unless_given("--wait", {"--wait=0"});  // Rank 0 writes the report after the others have left.
}

}  // namespace

Site load_site(const fs::path& file) {
  const Yaml yaml = Yaml::load(file);
  Values values;
  for (const YamlEntry& entry :
       yaml.entries({"partition", "account", "qos", "nodes", "gpus_per_node", "gpu_type", "ranks_per_node",
                     "cores_per_rank", "memory", "time", "warning", "sbatch", "setup", "launcher", "restarts"})) {
    if (!entry.value.is_none()) values.emplace(entry.key, entry.value);
  }
  Site site{.launcher = {"srun"}, .restarts = count_in(values, "restarts", 0, Site().restarts)};
  for (const std::string key : {"partition", "account", "qos"}) {
    if (values.contains(key)) site.options.emplace_back(key, values.at(key).text());
  }
  add_resources(site, values);
  if (values.contains("memory")) site.options.emplace_back("mem", values.at("memory").text());
  add_time(site, values, yaml);
  if (values.contains("sbatch")) add_options(site, values.at("sbatch"));
  if (values.contains("setup")) site.setup = values.at("setup").texts();
  if (values.contains("launcher")) site.launcher = read_launcher(values.at("launcher"));
  complete_launcher(site.launcher);
  return site;
}

}  // namespace sweepmap
