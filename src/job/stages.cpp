#include "job/stages.hpp"

#include "common/strings.hpp"

namespace sweepmap {
namespace {

constexpr std::size_t most_stages = 100;

void check_names(const Job& job, const Assignments& assignments) {
  for (const Assignment& assignment : assignments) {
    if (!assignment.setting->check.names_a_stage() || assignment.value.is_null()) continue;
    const std::string name = stage_named_by(assignment);
    if (job.stages.contains(name)) continue;
    const std::string hint = did_you_mean(name, keys_of(job.stages));
    throw InputError("{}: unknown stage '{}'{}", assignment.origin, name,
                     hint.empty() ? ". Declare it under stages." : hint);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than there are stages.
void check_no_circle(const Job& job, Words path) {
  for (const Assignment& assignment : job.stages.at(path.back())) {
    const std::string next = stage_named_by(assignment);
    if (next.empty()) continue;
    if (has(path, next)) {
      throw InputError("{}: stages build on each other in a circle: {}. Let one of them start from the model.",
                       assignment.origin, join(path + Words{next}, " on "));
    }
    check_no_circle(job, path + Words{next});
  }
}

}  // namespace

std::map<std::string, Assignments> read_stages(const Yaml& section, Names& names) {
  std::map<std::string, Assignments> stages;
  for (const auto& [name, settings, at_name] : section.entries()) {
    if (name.empty() || at_name.is_none())
      at_name.fail("a stage cannot be called '{}', which means no stage. Rename it.", name);
    if (!settings.is_map() && !settings.is_none())
      at_name.fail("stage '{0}' must be a map of settings, as in {0}: {{epochs: 2}}.", name);
    if (stages.size() == most_stages) at_name.fail("a job may have at most {} stages. Split it.", most_stages);
    stages[name] = read_assignments(settings, names);
  }
  return stages;
}

std::string stage_named_by(const Assignment& assignment) {
  const bool names_one = assignment.setting->check.names_a_stage() && !assignment.value.is_null();
  return names_one ? assignment.value.get<StageEpoch>().stage : "";
}

void check_stages(const Job& job) {
  for (const Assignments* assignments : {&job.run, &job.overrides}) check_names(job, *assignments);
  for (const Axis& axis : job.axes) {
    for (const AxisValue& value : axis.values) check_names(job, value.assignments);
  }
  for (const auto& [name, assignments] : job.stages) check_names(job, assignments);
  for (const auto& [name, assignments] : job.stages) check_no_circle(job, {name});
}

}  // namespace sweepmap
