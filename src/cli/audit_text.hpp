#pragma once

#include "plan/audit.hpp"

namespace sweepmap {

// On standard output.
void print_audit(const DatasetAudit& audit);
void print_audit(const Audit& audit);

}  // namespace sweepmap
