// A job's `stages`: runs that other runs build on.
#pragma once

#include "job/job.hpp"

namespace sweepmap {

std::map<std::string, Assignments> read_stages(const Yaml& section, Names& names);

// Empty unless the assignment names one.
std::string stage_named_by(const Assignment& assignment);

// Refuses a name that no stage has, and stages that build on each other in a circle.
void check_stages(const Job& job);

}  // namespace sweepmap
