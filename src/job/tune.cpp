#include "job/tune.hpp"

#include <algorithm>

namespace sweepmap {

namespace {

bool cannot_be_tuned(const Setting& setting) {
  static const Words keys{"seed",      "model",  "train",  "dev",       "eval",   "aux",
                          "leave_out", "method", "groups", "select_by", "cluster"};
  return has(keys, setting.key) || setting.key.starts_with("hold_out.") || setting.check.may_name_a_stage();
}

}  // namespace

std::vector<Axis> read_tune(const Yaml& section, Names& names) {
  std::vector<Axis> axes;
  for (const YamlEntry& entry : section.entries()) {
    for (const AxisValue& value : axes.emplace_back(read_axis(entry, names)).values) {
      for (const Assignment& assignment : value.assignments) {
        if (!cannot_be_tuned(*assignment.setting)) continue;
        throw InputError(
            "{}: {} cannot be tuned: all trials need one model, seed and choice of sets. Put it under sweep.",
            assignment.origin, assignment.key());
      }
    }
  }
  check_axes_are_apart(axes);
  return axes;
}

void check_tune_is_not_swept(const Job& job) {
  for (const Axis& tuned : job.tune) {
    if (std::ranges::count(job.axes, tuned.name, &Axis::name) == 0) continue;
    throw InputError("{}: {} is under both sweep and tune. Keep one.", tuned.origin, tuned.name);
  }
}

}  // namespace sweepmap
