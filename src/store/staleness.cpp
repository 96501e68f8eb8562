#include "store/staleness.hpp"

#include <algorithm>

#include "common/strings.hpp"

namespace sweepmap {

std::string stage_of(const RunState& state) {
  return state.provenance.contains("start_from") ? state.provenance["start_from"].value("run", "") : "";
}

bool is_stale(const RunState& state, const RunState& stage) {
  if (stage.status != RunStatus::done || !state.provenance.contains("start_from")) return false;
  const Json& start = state.provenance["start_from"];
  return weights_at(stage.epochs, {start.value("epoch", 0), start.value("step", Moment::end_of_epoch)}) !=
         start.value("weights", "");
}

bool is_stale_in(const OutputFolder& out, const Words& chain) {
  if (!std::ranges::all_of(chain, [](const std::string& id) { return is_hex(id, 16); })) return false;
  for (std::size_t i = 1; i < chain.size(); ++i) {
    const RunState state = read_run_state(out.run(chain[i - 1]));
    if (state.status != RunStatus::done) return false;
    if (is_stale(state, read_run_state(out.run(chain[i])))) return true;
  }
  return false;
}

std::string remark_on_shortcoming(const std::string& shortcoming) {
  return "Some runs were " + shortcoming + ". `sweepmap run --redo` trains them again.";
}

}  // namespace sweepmap
