#include "analysis/renderer.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "analysis/embedded.hpp"
#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

// What went wrong, or nothing.
std::string run(Words command, const fs::path& log) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments.front(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return command.front() + ": " + std::strerror(error);

  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status == 0) return "";
  const std::string said(trim(read_file(log)));
  const std::size_t last_error = said.rfind('\n', said.rfind("Error")) + 1;
  return said.empty() ? command.front() + " failed" : said.substr(last_error, said.find('\n', last_error) - last_error);
}

// An installation links to the Python that it was built beside, which need not be on PATH.
std::string python() {
  const fs::path linked = program_folder() / "../share/sweepmap/python";
  std::error_code absent;
  const fs::path target = linked.parent_path() / fs::read_symlink(linked, absent);
  return environment_variable("SWEEPMAP_PYTHON").value_or(fs::exists(linked, absent) ? target.string() : "python3");
}

}  // namespace

Rendering render(const fs::path& folder, const Words& names) {
  // Neither is committed, so both are gone afterwards.
  const PendingFile bundle(folder / "vega.js");
  const PendingFile log(folder / "render.log");
  // With -c, Python would import from the working folder first.
  Words command{python(), "-c", "import sys; sys.path = list(filter(None, sys.path)); exec(sys.argv.pop(1))",
                std::string(render_script), bundle.path()};
  for (const std::string& name : names) command.push_back(folder / (name + ".vl.json"));
  const std::string problem = run(command, log.path());
  return {read_file(bundle.path()), problem};
}

}  // namespace sweepmap::analysis
