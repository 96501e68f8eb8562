#include "cluster/mpi/tasks.hpp"

#include <map>
#include <set>

namespace sweepmap {

std::vector<Scheduler::Task> tasks_of(const ActiveSweep& sweep) {
  std::map<std::size_t, std::size_t> task_of_run;
  std::vector<Scheduler::Task> tasks;
  for (const std::size_t run : sweep.to_train) {
    task_of_run[run] = tasks.size();
    Scheduler::Task& task = tasks.emplace_back(sweep.plan.costs[run].flops * sweep.stored[run].share_left());
    // It stays held if a stage has failed for good, or if nothing is left to settle its choice.
    task.is_held = sweep.stored[run].need != Need::certain;
    std::set<std::size_t> stages;
    for (const auto& [key, stage] : sweep.plan.runs[run].stages) stages.insert(stage);
    for (const std::size_t stage : stages) {
      if (task_of_run.contains(stage)) {
        task.after.push_back(task_of_run[stage]);
      } else if (sweep.stored[stage].state.status != RunStatus::done) {
        task.is_held = true;
      }
    }
  }
  for (const Tuning& tuning : sweep.plan.tunings) {
    for (const std::vector<std::size_t>& runs : tuning.other_seeds) {
      for (const std::size_t run : runs) {
        if (!task_of_run.contains(run) || sweep.stored[run].need == Need::certain) continue;
        for (const std::size_t trial : tuning.trials) {
          if (task_of_run.contains(trial)) tasks[task_of_run[run]].chosen_by.push_back(task_of_run[trial]);
        }
      }
    }
  }
  return tasks;
}

}  // namespace sweepmap
