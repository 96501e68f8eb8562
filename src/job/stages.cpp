#include "job/stages.hpp"

#include "common/strings.hpp"

namespace sweepmap {
namespace {

constexpr std::size_t most_stages = 100;

void check_names(const Job& job, const Assignments& assignments) {
  for (const Assignment& assignment : assignments) {
    const std::string name = assignment.stage();
    if (name.empty() || job.stages.contains(name)) continue;
    const std::string hint = did_you_mean(name, keys_of(job.stages));
    throw InputError("{}: unknown stage '{}'{}", assignment.origin, name,
                     hint.empty() ? ". Declare it under stages." : hint);
  }
}

// `sound` has the stages that are known to lead to none.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than there are stages.
void check_no_circle(const Job& job, const Words& path, Words& sound) {
  if (has(sound, path.back())) return;
  for (const Assignment& assignment : job.stages.at(path.back())) {
    const std::string next = assignment.stage();
    if (next.empty()) continue;
    if (has(path, next)) {
      throw InputError("{}: stages build on each other in a circle: {}. Let one of them start from the model.",
                       assignment.origin, join(path + Words{next}, " on "));
    }
    check_no_circle(job, path + Words{next}, sound);
  }
  sound.push_back(path.back());
}

}  // namespace

std::map<std::string, Assignments> read_stages(const Yaml& section, Names& names) {
  std::map<std::string, Assignments> stages;
  for (const auto& [name, settings, at_name] : section.entries()) {
    if (name.empty() || at_name.is_none())
      at_name.fail("a stage cannot be called '{}', which means no stage. Rename it.", name);
    if (has(names_of<OverlapModel>(), name))
      at_name.fail("a stage cannot be called '{}', which is a bias model. Rename it.", name);
    if (!settings.is_map() && !settings.is_none())
      at_name.fail("stage '{0}' must be a map of settings, as in {0}: {{epochs: 2}}.", name);
    if (stages.size() == most_stages) at_name.fail("a job may have at most {} stages. Split it.", most_stages);
    refuse_method(stages[name] = read_assignments(settings, names), "a stage");
  }
  return stages;
}

Words stage_names_in(const std::vector<YamlEntry>& entries) {
  Words names;
  for (const YamlEntry& section : entries) {
    if (section.key != "stages") continue;
    for (const YamlEntry& stage : section.value.entries()) names.push_back(stage.key);
  }
  return names;
}

void refuse_method(const Assignments& assignments, std::string_view owner) {
  for (const Assignment& assignment : assignments) {
    if (assignment.setting->key == "method")
      throw InputError("{}: {} cannot name a method. Write out its settings.", assignment.origin, owner);
  }
}

void check_stages(const Job& job) {
  for (const Assignments* assignments : {&job.run, &job.overrides}) check_names(job, *assignments);
  for (const Axis& axis : job.axes) {
    for (const AxisValue& value : axis.values) check_names(job, value.assignments);
  }
  for (const auto& [name, assignments] : job.stages) check_names(job, assignments);
  for (const auto& [name, method] : job.methods) {
    check_names(job, method.run);
    check_names(job, method.defaults);
  }
  Words sound;
  for (const auto& [name, assignments] : job.stages) check_no_circle(job, {name}, sound);
}

}  // namespace sweepmap
