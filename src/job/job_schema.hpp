#pragma once

#include "common/json.hpp"

namespace sweepmap {

// The JSON Schema of a job file, from the tables that check one. `report` is the schema of that section.
Json job_schema(const Json& report);

}  // namespace sweepmap
