// What Slurm has granted to the job that this program runs in.
#pragma once

#include <optional>
#include <string>

namespace sweepmap {

// Until the end of the job, if there is one and it has an end.
std::optional<double> slurm_seconds_left();

// A job that asked for no GPU still sees its node's, unless the site confines devices. This hides them from this
// program and from those that it starts.
void hide_gpus_not_granted();

// Whether that job is this one before it was requeued, or one that led to this by submitting the next.
bool is_earlier_start(const std::string& job);

}  // namespace sweepmap
