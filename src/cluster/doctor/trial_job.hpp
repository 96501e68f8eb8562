// The Slurm job of `sweepmap doctor`: the sweep's own script and request, but for a few minutes.
#pragma once

#include <functional>
#include <optional>

#include "cluster/doctor/diagnosis.hpp"
#include "cluster/slurm/batch_script.hpp"

namespace sweepmap {

// Why Slurm would refuse the submission as it stands, or hold it for ever.
std::optional<Fault> find_refusal(const Submission& submission);

// Waits for its end and gives its log. Cancels it on Ctrl-C, and then throws InputError, as it does if it is refused.
std::string run_trial_job(Submission submission, const std::function<void(const std::string&)>& note);

}  // namespace sweepmap
