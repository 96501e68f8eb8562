// usage: scheduler_simulation SLOTS FILE
// Plays the real scheduler on simulated time and prints when it ends. Each line of the file is a run: the cost that the
// scheduler is told, the seconds that it really takes, and the line of the run that it starts from, or -1.
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>

#include "cluster/scheduling/scheduler.hpp"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  std::vector<sweepmap::Scheduler::Task> tasks;
  std::vector<double> seconds;
  std::ifstream file(argv[2]);
  for (double cost = 0, time = 0, stage = 0; file >> cost >> time >> stage;) {
    tasks.push_back({cost});
    if (stage >= 0) tasks.back().after = {static_cast<std::size_t>(stage)};
    seconds.push_back(time);
  }
  sweepmap::Scheduler scheduler(tasks, std::vector<std::string>(std::stoul(argv[1]), "host"));
  std::multimap<double, std::size_t> slot_free_at;
  double now = 0;
  while (!scheduler.all_over()) {
    for (const auto [slot, run] : scheduler.assign()) slot_free_at.emplace(now + seconds[run], slot);
    const auto next = slot_free_at.extract(slot_free_at.begin());
    now = next.key();
    scheduler.finish(next.mapped());
  }
  std::cout << std::setprecision(17) << now << '\n';
}
