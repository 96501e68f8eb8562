#pragma once

namespace sweepmap {

const char* version();
// The commit that the sources were at when built, or "unknown" outside a git checkout.
const char* commit();

}  // namespace sweepmap
