#include "exchange/export/export_adapter.hpp"

#include <memory>
#include <ostream>

#include "common/error.hpp"
#include "hub/model_cache.hpp"
#include "model/adapter.hpp"
#include "model/merge_adapter.hpp"

namespace sweepmap::exchange {
namespace {

constexpr std::string_view base_advice = "Give a copy of the model that it was trained on with --base FOLDER.";

AdapterBase base_to_use(const ExportRequest& request, const fs::path& adapter) {
  AdapterBase base = read_adapter_base(adapter);
  if (request.base.empty()) return base;
  return {.folder = fs::absolute(request.base).lexically_normal(), .weights = base.weights};
}

std::unique_ptr<Weights> checked_weights(const AdapterBase& base, const fs::path& adapter, const std::string& run) {
  const std::string name = base.hub_id.empty() ? base.folder.string() : base.hub_id;
  if (base.hub_id.empty() && !fs::is_directory(base.folder)) {
    throw InputError("{} needs its base model, but there is no folder {}. {}", run, name, base_advice);
  }
  std::unique_ptr<Weights> weights;
  try {
    const fs::path folder = base.hub_id.empty() ? base.folder : fetch_model({base.hub_id, base.commit});
    weights = std::make_unique<Weights>(folder, read_model_config(adapter).architecture);
  } catch (const InputError& error) {
    throw InputError("{} needs its base model. {} What went wrong: {}", run, base_advice, error.what());
  }
  if (weights->fingerprint() != base.weights) {
    throw InputError("{}: these are not the weights that {} adapted. {}", name, run, base_advice);
  }
  return weights;
}

}  // namespace

void export_merged(const Exporter& exporter, const fs::path& folder, const std::string& run) {
  merge_adapter(folder, *checked_weights(base_to_use(exporter.request, folder), folder, run));
}

void export_adapter(const Exporter& exporter, const fs::path& folder, const std::string& run) {
  const AdapterBase base = base_to_use(exporter.request, folder);
  if (!base.hub_id.empty()) return;  // A commit cannot change.
  if (exporter.request.base.empty() && !fs::is_directory(base.folder)) {
    exporter.notes << std::format("The adapter of {} names its base as {}, which is not there. {}\n", run,
                                  base.folder.string(), base_advice);
    return;
  }
  checked_weights(base, folder, run);
  write_adapter_base(folder, base);
}

}  // namespace sweepmap::exchange
