#include "analysis/figures/renderer.hpp"

#include "analysis/embedded.hpp"
#include "common/child_process.hpp"
#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

// What went wrong, or nothing.
std::string run(const Words& command, const fs::path& log) {
  if (output_of({.words = command, .log = log})) return "";
  const std::string said(trim(read_file(log)));
  const std::size_t last_error = said.rfind('\n', said.rfind("Error")) + 1;
  return said.empty() ? command.front() + " failed" : said.substr(last_error, said.find('\n', last_error) - last_error);
}

// An installation links to the Python that it was built beside, which need not be on PATH.
std::string python() {
  const fs::path linked = bundled_folder() / "python";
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
