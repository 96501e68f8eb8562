#include "tests/fuzz/targets.hpp"

#include <fstream>
#include <functional>
#include <map>

#include "analysis/request/report_check.hpp"
#include "cluster/slurm/site.hpp"
#include "common/error.hpp"
#include "data/read_dataset.hpp"
#include "data/row_list.hpp"
#include "job/grid.hpp"
#include "model/config.hpp"
#include "model/weight_files.hpp"
#include "outputs/output_file.hpp"
#include "text/tokenizer.hpp"

namespace sweepmap {
namespace {

struct Target {
  std::string file;
  std::function<void(const fs::path&)> read;
};

void read_pairs(const fs::path& file) { read_dataset({.name = "fuzzed", .paths = {file}}); }

void read_rows(const fs::path& file) {
  const Dataset three{.id = {"a", "b", "2"}, .text_a = {"x", "y", "z"}, .label = {0, 0, 0}};
  read_row_list(file, three, "fuzzed");
}

void read_job(const fs::path& file) {
  static const Catalog catalog = load_catalog();
  const Job job = load_job(file, catalog);
  std::vector<std::string> axes;
  axes.reserve(job.axes.size());
  for (const Axis& axis : job.axes) axes.push_back(axis.name);
  expand_grid(job);
  if (job.report) analysis::check_report(*job.report, {axes, keys_of(job.sources.datasets)});
  resolved_job(job);
}

void read_tensors(const fs::path& file) {
  const WeightFiles stored(file.parent_path());
  for (const auto& [name, tensor] : stored.tensors()) {
    if (tensor.holds_floats()) static_cast<void>(tensor.floats());
  }
}

void read_tokenizer(const fs::path& file) {
  const Tokenizer tokenizer(file.parent_path());
  static_cast<void>(tokenizer.fingerprint());
  static_cast<void>(tokenizer.encode("Ab, ab's  é東 [MASK]<mask> abab", " b\t1", 12));
}

const std::map<std::string, Target>& targets() {
  static const std::map<std::string, Target> all{
      {"config", {"config.json", [](const fs::path& file) { read_model_config(file.parent_path()); }}},
      {"csv", {"pairs.csv", read_pairs}},
      {"imported", {"output", [](const fs::path& file) { read_output_file(file); }}},
      {"job", {"job.yaml", read_job}},
      {"jsonl", {"pairs.jsonl", read_pairs}},
      {"rows", {"rows.txt", read_rows}},
      {"safetensors", {"model.safetensors", read_tensors}},
      {"sentencepiece", {"sentencepiece.bpe.model", read_tokenizer}},
      {"site", {"site.yaml", [](const fs::path& file) { load_site(file); }}},
      {"tokenizer", {"tokenizer.json", read_tokenizer}},
      {"torch", {"pytorch_model.bin", read_tensors}},
      {"tsv", {"pairs.tsv", read_pairs}}};
  return all;
}

}  // namespace

std::vector<std::string> fuzz_targets() { return keys_of(targets()); }

void feed(const std::string& target, std::string_view bytes, const fs::path& folder) {
  const auto& [name, read] = targets().at(target);
  std::ofstream(folder / name, std::ios::binary) << bytes;
  try {
    read(folder / name);
  } catch (const InputError&) {
    return;
  }
}

}  // namespace sweepmap
