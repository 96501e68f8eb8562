#include "cluster/scheduling/placement.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "common/files.hpp"
#include "common/strings.hpp"

namespace sweepmap {
namespace {

// `access` heeds a control group's limits on devices, and unlike `open` does not wake the card.
std::vector<std::string> usable_cards() {
  std::vector<std::string> cards;
  std::error_code absent;
  for (const auto& device : fs::directory_iterator("/dev", absent)) {
    const std::string name = device.path().filename();
    if (!name.starts_with("nvidia") || !parse_number(name.substr(6))) continue;
    if (fs::is_character_file(device.path(), absent) && ::access(device.path().c_str(), R_OK | W_OK) == 0)
      cards.push_back(name);
  }
  std::ranges::sort(cards);
  return cards;
}

std::vector<std::string> visible_gpus(std::size_t cards) {
  std::vector<std::string> gpus;
  // Set but empty means none, so environment_variable will not do.
  if (const char* listed = std::getenv("CUDA_VISIBLE_DEVICES")) {
    for (const std::string_view gpu : split(listed, ',')) {
      if (trim(gpu).empty() || gpu == "-1" || gpu == "NoDevFiles") break;
      gpus.emplace_back(trim(gpu));
    }
    return gpus;
  }
  while (gpus.size() < cards) gpus.push_back(std::to_string(gpus.size()));
  return gpus;
}

}  // namespace

Resources own_resources() {
  Resources own{.host = host_name(), .cards = usable_cards()};
  own.gpus = visible_gpus(own.cards.size());
  cpu_set_t mask{};
  ::sched_getaffinity(0, sizeof mask, &mask);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &mask)) own.cores.push_back(core);
  }
  for (const char* name : {"SLURM_CPUS_PER_TASK", "OMP_NUM_THREADS"}) {
    const auto limit = static_cast<int>(parse_number(environment_variable(name).value_or("")).value_or(0));
    if (limit > 0 && (own.core_limit == 0 || limit < own.core_limit)) own.core_limit = limit;
  }
  return own;
}

std::vector<Slot> place_slots(const std::vector<Resources>& ranks, int slots_per_rank, int threads) {
  struct Sharers {
    int ranks = 0;
    int ranks_placed = 0;
    std::size_t slots_placed = 0;
  };
  std::map<std::tuple<std::string, std::vector<std::string>, std::vector<std::string>>, Sharers> sharers_of_gpus;
  for (const Resources& rank : ranks) ++sharers_of_gpus[{rank.host, rank.gpus, rank.cards}].ranks;

  std::vector<Slot> slots;
  std::vector<int> slots_of_rank;
  std::map<std::pair<std::string, int>, int> slots_on_core;
  for (const Resources& rank : ranks) {
    Sharers& sharers = sharers_of_gpus[{rank.host, rank.gpus, rank.cards}];
    const int own_gpus = (static_cast<int>(rank.gpus.size()) + sharers.ranks - ++sharers.ranks_placed) / sharers.ranks;
    const int count = slots_per_rank > 0 ? slots_per_rank : std::max(own_gpus, 1);
    for (int i = 0; i < count; ++i) {
      Slot& slot = slots.emplace_back(static_cast<int>(slots_of_rank.size()), rank.host);
      if (!rank.gpus.empty()) slot.gpu = rank.gpus[sharers.slots_placed++ % rank.gpus.size()];
    }
    slots_of_rank.push_back(count);
    for (const int core : rank.cores) slots_on_core[{rank.host, core}] += count;
  }

  for (Slot& slot : slots) {
    const Resources& rank = ranks[slot.rank];
    double share = 1e-6;  // Thirds must add up to a whole.
    for (const int core : rank.cores) share += 1.0 / slots_on_core[{rank.host, core}];
    int cores = static_cast<int>(share);
    if (rank.core_limit > 0) cores = std::min(cores, rank.core_limit / slots_of_rank[slot.rank]);
    slot.threads = threads > 0 ? threads : std::max(cores, 1);
  }
  return slots;
}

}  // namespace sweepmap
