// What `plan` says of memory.
#pragma once

#include <string>
#include <vector>

#include "cluster/memory_forecast.hpp"

namespace sweepmap {

// For each device, a label and a line on the largest run.
std::vector<std::vector<std::string>> memory_lines(const Plan& plan, const MemoryForecast& forecast);

// By device: the largest run with its parts, and the total of any one run.
Json largest_memory_to_json(const Plan& plan, const MemoryForecast& forecast);
Json memory_bytes_to_json(const std::map<Device, RunMemory>& run);

}  // namespace sweepmap
