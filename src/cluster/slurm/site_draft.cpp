#include "cluster/slurm/site_draft.hpp"

#include <algorithm>
#include <regex>

#include "cluster/scheduling/time_limit.hpp"
#include "cluster/slurm/commands.hpp"
#include "common/error.hpp"
#include "common/json.hpp"
#include "common/strings.hpp"
#include "common/words.hpp"

namespace sweepmap {
namespace {

struct NodeKind {
  std::string partition;
  bool is_default = false;
  std::string gpu_type;
  int gpus = 0, cores = 1, megabytes = 0;

  bool operator==(const NodeKind&) const = default;
};

int whole_number(std::string_view text) { return static_cast<int>(parse_number(text).value_or(0)); }

// One for each node in each partition that is up.
std::vector<NodeKind> list_nodes() {
  const SlurmAnswer answer = ask_slurm({"sinfo", "--noheader", "--Node", "--format=%P|%a|%c|%m|%G"});
  if (!answer.is_yes) throw InputError("sinfo does not answer ({}). Run this on a login node.", answer.text);
  const std::regex gpu_pattern("(?:^|,)gpu:(?:([^:,(]+):)?([0-9]+)");  // gpu:4, or gpu:a100:4(S:0-1)
  std::vector<NodeKind> nodes;
  for (const std::string_view line : split(answer.text, '\n')) {
    const auto fields = split(line, '|');
    if (fields.size() != 5 || fields[1] != "up") continue;
    const bool is_default = fields[0].ends_with('*');
    NodeKind& node =
        nodes.emplace_back(std::string(fields[0].substr(0, fields[0].size() - (is_default ? 1 : 0))), is_default);
    node.cores = std::max(whole_number(fields[2]), 1);
    node.megabytes = whole_number(fields[3]);
    const std::string resources(fields[4]);
    if (std::smatch gpu; std::regex_search(resources, gpu, gpu_pattern)) {
      node.gpu_type = gpu[1];
      node.gpus = whole_number(gpu.str(2));
    }
  }
  return nodes;
}

std::map<std::string, std::string> settings_of(const std::string& partition) {
  const std::string text = ask_slurm({"scontrol", "--oneliner", "show", "partition", partition}).text;
  std::map<std::string, std::string> settings;
  for (const std::string_view word : split(text, ' ')) {
    if (const std::size_t equals = word.find('='); equals != std::string_view::npos) {
      settings.emplace(word.substr(0, equals), word.substr(equals + 1));
    }
  }
  return settings;
}

std::string choice_line(const std::string& key, const std::string& allowed) {
  const bool is_free = allowed.empty() || allowed == "ALL";
  return std::format("{}:  # {}\n", key, is_free ? "If your site wants one." : "This partition takes " + allowed + ".");
}

// Of a partition's nodes, the commonest kind with GPUs.
NodeKind choose_kind(const std::vector<NodeKind>& nodes, const std::string& partition, const Words& partitions) {
  std::vector<NodeKind> fitting;
  std::ranges::copy_if(nodes, std::back_inserter(fitting),
                       [&](const NodeKind& node) { return partition.empty() || node.partition == partition; });
  if (fitting.empty()) {
    throw InputError("no partition {}is up. sinfo lists: {}.", partition.empty() ? "" : "'" + partition + "' ",
                     join(partitions));
  }
  const NodeKind first =
      std::ranges::max(fitting, {}, [](auto& node) { return std::pair(node.gpus > 0, node.is_default); });
  std::erase_if(fitting, [&](const NodeKind& node) { return node.partition != first.partition; });
  return std::ranges::max(fitting, {},
                          [&](auto& node) { return std::pair(node.gpus > 0, std::ranges::count(fitting, node)); });
}

}  // namespace

std::string draft_site(const std::string& partition) {
  constexpr int most_nodes = 4;
  constexpr int most_cores_per_rank = 8;
  constexpr double longest_job = 12 * 3600;
  const std::vector<NodeKind> nodes = list_nodes();
  Words partitions;
  for (const NodeKind& node : nodes) add_once(partitions, node.partition);
  std::ranges::sort(partitions);
  const NodeKind kind = choose_kind(nodes, partition, partitions);
  auto settings = settings_of(kind.partition);
  const auto within = [&](const char* limit, int wanted) {
    return whole_number(settings[limit]) > 0 ? std::min(wanted, whole_number(settings[limit])) : wanted;
  };

  const auto alike = static_cast<int>(std::ranges::count(nodes, kind));
  const int least = std::max(whole_number(settings["MinNodes"]), 1);
  const int most = std::max(least, within("MaxNodes", std::min(alike, most_nodes)));
  const int cores = within("MaxCPUsPerNode", kind.cores);
  const int ranks = kind.gpus > 0 ? kind.gpus : std::max(cores / 4, 1);
  const int cores_per_rank = std::clamp(cores / ranks, 1, most_cores_per_rank);
  // The share of the memory that goes with these cores, less a tenth for the system.
  const auto share = static_cast<int>(0.9 * kind.megabytes * std::min(ranks * cores_per_rank, kind.cores) / kind.cores);
  const int megabytes = within("MaxMemPerNode", share);
  const double seconds = std::min(parse_duration(settings["MaxTime"]).value_or(longest_job), longest_job);
  const bool has_pmix = has(mpi_plugins().value_or(Words()), "pmix");

  std::string text = std::format("# From sinfo and scontrol. The partitions are {}.\n", join(partitions));
  text += std::format("partition: {}\n", json_text(kind.partition));
  text += choice_line("account", settings["AllowAccounts"]) + choice_line("qos", settings["AllowQos"]);
  text += std::format("nodes: {}{}  # The partition has {} of this kind.\n", least,
                      most > least ? std::format("-{}", most) : "", alike);
  text += std::format("{}: {}\n", kind.gpus > 0 ? "gpus_per_node" : "ranks_per_node", ranks);
  if (!kind.gpu_type.empty()) text += std::format("gpu_type: {}\n", json_text(kind.gpu_type));
  text += std::format("cores_per_rank: {}\n", cores_per_rank);
  if (megabytes > 1) text += std::format("memory: {}M\n", megabytes);
  text +=
      std::format("time: {}m  # The partition's limit is {}.\n", static_cast<int>(seconds / 60), settings["MaxTime"]);
  text += has_pmix ? "launcher: srun\n" : "launcher: mpirun  # This Slurm has no PMIx.\n";
  return text + "setup: []  # Lines of shell, such as \"module load cuda\".\n";
}

}  // namespace sweepmap
