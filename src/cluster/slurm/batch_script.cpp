#include "cluster/slurm/batch_script.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "cluster/slurm/commands.hpp"
#include "common/error.hpp"
#include "common/hash.hpp"
#include "common/strings.hpp"
#include "common/words.hpp"

namespace sweepmap {
namespace {

std::string shell_words(std::vector<std::string> words) {
  for (std::string& word : words) word = shell_word(word);
  return join(words, " ");
}

std::string directive(const std::string& name, const std::string& value) {
  if ((name + value).find_first_of("\r\n") != std::string::npos) {
    throw InputError("sbatch cannot take a line break in --{}: '{}'.", name, value);
  }
  if (value.empty()) return "#SBATCH --" + name;
  if (shell_word(value) == value) return std::format("#SBATCH --{}={}", name, value);
  std::string escaped;
  for (const char c : value) escaped += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return std::format("#SBATCH --{}=\"{}\"", name, escaped);
}

std::string log_pattern(const fs::path& folder) {
  std::string pattern;
  for (const char c : fs::absolute(folder).string()) {
    if (c == '\\')
      throw InputError("{}: Slurm cannot keep a log under a name with a backslash. Choose another --out.",
                       folder.string());
    pattern.append(c == '%' ? 2 : 1, c);
  }
  return pattern + "/slurm-%j.log";
}

// Those that decide where programs, models and caches are found, and MPI's. Never a token.
std::string carried_variables() {
  const Words names{"PATH",
                    "LD_LIBRARY_PATH",
                    "HF_HOME",
                    "HF_HUB_CACHE",
                    "HUGGINGFACE_HUB_CACHE",
                    "XDG_CACHE_HOME",
                    "SWEEPMAP_PYTHON",
                    "UCX_MEM_EVENTS",
                    "OMPI_ALLOW_RUN_AS_ROOT",
                    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"};
  Words lines;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::string name = text.substr(0, text.find('='));
    const bool is_mpis =
        name.starts_with("OMPI_MCA_") || name.starts_with("PMIX_MCA_") || name.starts_with("PRTE_MCA_");
    if (has(names, name) || is_mpis) lines.push_back("export " + shell_word(text));
  }
  std::ranges::sort(lines);
  return join(lines, "\n");
}

// With --ntasks-per-node, Slurm 22.05 counts a job's tasks from the least of a range of nodes, and never gives more
// nodes than tasks.
std::vector<SbatchOption> request_of(const Site& site) {
  std::vector<SbatchOption> options = site.options;
  const bool counts_tasks = !site.option("gpus-per-task").empty() || !site.option("mincpus").empty();
  if (site.least_nodes == site.most_nodes || !site.may_use_fewer_nodes() || counts_tasks) return options;
  const double cores = site.ranks_per_node() * parse_number(site.option("cpus-per-task")).value_or(1);
  for (SbatchOption& option : options) {
    if (option.name == "ntasks-per-node") option = {"mincpus", std::format("{}", cores)};
  }
  return options;
}

// An installation knows the mpirun of its MPI, which need not be the first on PATH.
Words launcher_of(const Site& site) {
  Words words = site.launcher;
  const fs::path own = bundled_folder() / "mpirun";
  if (words.front() == "mpirun" && fs::is_symlink(own)) words.front() = fs::read_symlink(own);
  return words;
}

// In one pass, so that a value may itself hold an @NAME@.
std::string fill_in(std::string_view text, const std::map<std::string, std::string>& values) {
  std::string filled;
  while (!text.empty()) {
    const auto value = std::ranges::find_if(values, [&](const auto& entry) { return text.starts_with(entry.first); });
    filled += value == values.end() ? text.substr(0, 1) : value->second;
    text.remove_prefix(value == values.end() ? 1 : value->first.size());
  }
  return filled;
}

}  // namespace

fs::path left_file(const fs::path& out) { return out / ".runs-left"; }

std::string batch_script(const Submission& submission) {
  const Site& site = submission.site;
  const std::string out = (fs::weakly_canonical(fs::absolute(submission.out)) / "").parent_path();
  std::vector<std::string> directives{directive("job-name", "sweepmap-" + sha256(out).substr(0, 8)),
                                      directive("output", log_pattern(submission.log_folder))};
  for (const auto& [name, value, key] : request_of(site)) directives.push_back(directive(name, value));
  return fill_in(read_file(bundled_folder() / "slurm/template.sbatch"),
                 {{"#@DIRECTIVES@", join(directives, "\n")},
                  {"#@VARIABLES@", carried_variables()},
                  {"@JOB_VARIABLES@", shell_word(job_variables)},
                  {"@RANKS_PER_NODE@", std::to_string(site.ranks_per_node())},
                  {"@LEAST_NODES@", std::to_string(site.least_nodes)},
                  {"@MOST_NODES@", std::to_string(site.most_nodes)},
                  {"@RUNS_PER_NODE@",
                   std::to_string(site.may_use_fewer_nodes() ? site.slots_per_node(submission.slots_per_rank) : 0)},
                  {"@LEFT_FILE@", shell_word(left_file(out))},
                  {"#@SETUP@", join(site.setup, "\n")},
                  {"@FOLDER@", shell_word(fs::current_path().string())},
                  {"@SWEEPMAP@", shell_word((program_folder() / "sweepmap").string())},
                  {"@OUT@", shell_word(out)},
                  {"@LAUNCHER@", shell_words(launcher_of(site))},
                  {"@ARGUMENTS@", shell_words(submission.arguments)},
                  {"@RESTARTS@", std::to_string(site.restarts)}});
}

}  // namespace sweepmap
