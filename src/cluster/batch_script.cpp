#include "cluster/batch_script.hpp"

#include <algorithm>
#include <map>

#include "common/error.hpp"
#include "common/sha256.hpp"
#include "common/strings.hpp"

namespace sweepmap {
namespace {

bool needs_no_quotes(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return (c < 128 && std::isalnum(c) != 0) ||
           std::string_view("_-./=:,@%+").find(static_cast<char>(c)) != std::string_view::npos;
  });
}

std::string for_shell(const std::string& text) {
  if (needs_no_quotes(text)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string for_shell(std::vector<std::string> words) {
  for (std::string& word : words) word = for_shell(word);
  return join(words, " ");
}

std::string directive(const std::string& name, const std::string& value) {
  if ((name + value).find_first_of("\r\n") != std::string::npos) {
    throw InputError("sbatch cannot take a line break in --{}: '{}'.", name, value);
  }
  if (value.empty()) return "#SBATCH --" + name;
  if (needs_no_quotes(value)) return std::format("#SBATCH --{}={}", name, value);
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

std::string batch_script(const Submission& submission) {
  const Site& site = submission.site;
  const std::string out = (fs::weakly_canonical(fs::absolute(submission.out)) / "").parent_path();
  std::vector<std::string> directives{directive("job-name", "sweepmap-" + sha256(out).substr(0, 8)),
                                      directive("output", log_pattern(submission.log_folder))};
  for (const auto& [name, value] : site.options) directives.push_back(directive(name, value));
  return fill_in(read_file(program_folder() / "../share/sweepmap/slurm/template.sbatch"),
                 {{"#@DIRECTIVES@", join(directives, "\n")},
                  {"#@SETUP@", join(site.setup, "\n")},
                  {"@FOLDER@", for_shell(fs::current_path().string())},
                  {"@SWEEPMAP@", for_shell((program_folder() / "sweepmap").string())},
                  {"@OUT@", for_shell(out)},
                  {"@LAUNCHER@", for_shell(site.launcher)},
                  {"@ARGUMENTS@", for_shell(submission.arguments)},
                  {"@RESTARTS@", std::to_string(site.restarts)}});
}

}  // namespace sweepmap
