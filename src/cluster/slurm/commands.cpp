#include "cluster/slurm/commands.hpp"

#include <unistd.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "cluster/scheduling/time_limit.hpp"
#include "common/child_process.hpp"
#include "common/error.hpp"
#include "common/strings.hpp"
#include "common/words.hpp"

namespace sweepmap {

SlurmAnswer ask_slurm(const std::vector<std::string>& words, const std::string& input) {
  ChildProcess child({.words = Words{"sh", "-c", "exec \"$@\" 2>&1", "sh"} + words, .input = input});
  const std::string text = child.finish();
  return {child.status() == 0, std::string(trim(text))};
}

void leave_enclosing_job() {
  if (!environment_variable("SLURM_JOB_ID")) return;
  const std::regex pattern(job_variables);
  Words names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    const bool finds_slurm = name.starts_with("SLURM_CONF");
    if (!finds_slurm && std::regex_search(name + "=", pattern)) names.push_back(name);
  }
  for (const std::string& name : names) ::unsetenv(name.c_str());
}

std::optional<std::string> submit_script(const std::string& script) {
  const auto answer = output_of({.words = {"sbatch", "--parsable"}, .input = script});
  if (!answer || answer->empty()) return std::nullopt;
  return answer->back().substr(0, answer->back().find(';'));
}

std::optional<std::vector<std::string>> mpi_plugins() {
  const SlurmAnswer answer = ask_slurm({"srun", "--mpi=list"});
  Words words;
  std::istringstream text(answer.text);
  for (std::string word; text >> word;) {
    for (const std::string_view part : split(word, ',')) words.emplace_back(part);
  }
  return answer.is_yes && has(words, "none") ? std::optional(words) : std::nullopt;
}

std::optional<Fault> find_endless_wait(const Site& site) {
  const std::string wanted = site.option("partition");
  const SlurmAnswer answer = ask_slurm({"sinfo", "--noheader", "--format=%P|%a|%l"});
  for (const std::string_view line : split(answer.text, '\n')) {
    const auto fields = split(line, '|');
    const bool is_it = wanted.empty() ? fields[0].ends_with('*') : fields[0] == wanted || fields[0] == wanted + "*";
    if (!is_it || fields.size() != 3) continue;
    if (fields[1] == "down")
      return Fault{"The partition is down.", "Wait, or change " + site.line_of("partition") + "."};
    // A QOS may lift the partition's limit.
    if (site.option("qos").empty() && site.seconds > parse_duration(fields[2]).value_or(site.seconds)) {
      return Fault{std::format("The partition allows a job {} at most.", fields[2]),
                   "Lower " + site.line_of("time") + "."};
    }
  }
  return std::nullopt;
}

void check_launcher(const Site& site) {
  const auto given = std::ranges::find_if(site.launcher, [](auto& word) { return word.starts_with("--mpi=pmix"); });
  if (given == site.launcher.end()) return;
  const std::string wanted = given->substr(given->find('=') + 1);
  if (const auto plugins = mpi_plugins(); plugins && !has(*plugins, wanted)) {
    throw InputError(
        "this Slurm has no {} (see `srun --mpi=list`), so its srun cannot start the ranks. Set {}, to mpirun.", wanted,
        site.line_of("launcher"));
  }
}

}  // namespace sweepmap
