// The RateLimit header of draft-ietf-httpapi-ratelimit-headers-09, which the hub sends with every answer.
#pragma once

#include <optional>
#include <string_view>

namespace sweepmap {

// `"resolvers";r=0;t=55` says that no requests remain for 55 seconds. Of several such limits, the longest counts.
// Nothing if none is used up, as the refusal then has another cause.
std::optional<double> seconds_until_reset(std::string_view header);

}  // namespace sweepmap
