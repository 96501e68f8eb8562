#include "exchange/import/import_grid.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "exchange/path_pattern.hpp"
#include "job/axis.hpp"

namespace sweepmap::exchange {
namespace {

// How a file's path tells its epoch.
enum class Clock { none, epoch, step, cartography };

struct FoundFile {
  ImportedFile file;
  std::size_t set = 0;
  Json axes;
  Clock clock = Clock::none;
  std::int64_t time = 0;
};

Words axes_of(const std::string& pattern) {
  Words axes = placeholders_of(pattern);
  const auto clocks = std::erase_if(axes, [](const std::string& name) { return name == "epoch" || name == "step"; });
  if (clocks > 1) throw InputError("{}: has both {{epoch}} and {{step}}. Write * for one of them.", pattern);
  for (const std::string& axis : axes) {
    if (!has(metrics_columns(), axis)) continue;
    throw InputError("{}: {{{}}} cannot be an axis, as metrics.csv has such a column. {}", pattern, axis,
                     axis == "dataset" ? "Give each dataset its own --train, --dev or --eval." : "Rename it.");
  }
  return axes;
}

// seed01 and seed1 are one seed, but 1.10 may be another version than 1.1.
Json axis_value_of(const std::string& text) {
  const std::optional<double> number = parse_number(text);
  if (!number || std::abs(*number) > 1e15 ||
      (text.find('.') != std::string::npos && text.ends_with('0') && !text.ends_with(".0"))) {
    return text;
  }
  return *number == std::floor(*number) ? Json(static_cast<std::int64_t>(*number)) : Json(*number);
}

std::int64_t time_of(const PatternMatch& match, const std::string& clock) {
  const std::string& digits = match.values.at(clock);
  if (digits.size() > 9) throw InputError("{}: {} is too large for its {}.", match.path.string(), digits, clock);
  return std::stoll(digits);
}

void add_cartography_logs(FoundFile found, std::vector<FoundFile>& files) {
  fs::path logs = found.file.path;
  if (fs::is_directory(logs / "training_dynamics")) logs /= "training_dynamics";
  const std::vector<PatternMatch> matches = find_matches("dynamics_epoch_{epoch}.json*", logs);
  if (matches.empty() || found.clock != Clock::none) {
    throw InputError("{}: a folder, and not one of Cartography's dynamics_epoch_N.jsonl. Give the files in it.",
                     logs.string());
  }
  if (fs::exists(logs / "../classes.txt")) found.file.classes = logs / "../classes.txt";
  found.clock = Clock::cartography;
  for (const PatternMatch& match : matches) {
    found.file.path = match.path;
    found.time = time_of(match, "epoch");
    files.push_back(found);
  }
}

std::vector<FoundFile> find_files(const std::vector<ImportedSet>& sets) {
  const Words axes = axes_of(sets.front().files);
  std::vector<FoundFile> files;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    const std::string& pattern = sets[set].files;
    if (!std::ranges::is_permutation(axes_of(pattern), axes)) {
      throw InputError("{}: has other axes than {}. Every pattern must tell the same runs apart.", pattern,
                       sets.front().files);
    }
    const std::vector<PatternMatch> matches = find_matches(pattern);
    if (matches.empty() || pattern.empty()) {
      throw InputError("{}: no file matches. Write --{} DATASET FILES.", pattern, sets[set].role);
    }
    for (const PatternMatch& match : matches) {
      FoundFile found{.file = {match.path}, .set = set, .axes = Json::object()};
      for (const std::string& axis : axes) found.axes[axis] = axis_value_of(match.values.at(axis));
      for (const auto& [name, clock] : {std::pair{"epoch", Clock::epoch}, {"step", Clock::step}}) {
        if (!match.values.contains(name)) continue;
        found.clock = clock;
        found.time = time_of(match, name);
      }
      if (found.clock == Clock::epoch && match.path.filename().string().starts_with("dynamics_epoch_")) {
        found.clock = Clock::cartography;
      }
      if (fs::is_directory(match.path)) {
        add_cartography_logs(found, files);
      } else {
        files.push_back(found);
      }
    }
  }
  return files;
}

// The seeds of one setting save at the same steps, so a checkpoint that one lacks shows as a gap.
std::string setting_of(Json axes) {
  axes.erase("seed");
  return json_text(axes);
}

void count_epochs_from_one(std::vector<FoundFile>& files, Words& notes) {
  const bool is_from_zero =
      std::ranges::any_of(files, [](const FoundFile& file) { return file.clock == Clock::epoch && file.time == 0; });
  if (is_from_zero) notes.emplace_back("{epoch} counts from 0, so 0 is stored as epoch 1, and so on.");
  std::map<std::string, std::set<std::int64_t>> steps;
  for (const FoundFile& file : files) {
    if (file.clock == Clock::step) steps[setting_of(file.axes)].insert(file.time);
  }
  std::map<std::string, std::int64_t> last;
  for (FoundFile& file : files) {
    if (file.clock == Clock::cartography || (file.clock == Clock::epoch && is_from_zero)) ++file.time;
    if (file.clock == Clock::step) {
      const std::set<std::int64_t>& saved = steps.at(setting_of(file.axes));
      file.time = std::distance(saved.begin(), saved.upper_bound(file.time));
    }
    std::int64_t& latest = last[json_text(file.axes)];
    latest = std::max(latest, file.time);
  }
  for (FoundFile& file : files) {
    if (file.clock != Clock::none) continue;
    file.time = std::max<std::int64_t>(last.at(json_text(file.axes)), 1);
    if (file.time > 1) add_once(notes, "files without {epoch} are taken to be of their run's last epoch.");
  }
}

std::string name_of_set(const ImportedSet& set) {
  return set.dataset.empty() ? set.role : fs::path(set.dataset).filename().string();
}

// A run that crashed must not pass for a whole one. Runs of other settings may well be shorter.
void find_short_runs(std::vector<ImportedRun>& runs, const std::vector<ImportedSet>& sets) {
  for (std::size_t set = 0; set < sets.size(); ++set) {
    std::size_t most = 0;
    std::map<std::string, int> last_of_setting;
    const auto last_of = [&](const ImportedRun& run) {
      return run.files[set].empty() ? 0 : run.files[set].rbegin()->first;
    };
    for (const ImportedRun& run : runs) {
      most = std::max(most, run.files[set].size());
      int& last = last_of_setting[setting_of(run.axes)];
      last = std::max(last, last_of(run));
    }
    for (ImportedRun& run : runs) {
      if (last_of(run) > 0 && last_of(run) < last_of_setting.at(setting_of(run.axes))) run.is_cut_short = true;
      if (run.files[set].size() == most) continue;
      run.remarks.push_back(std::format("{} has {} of {}, and another run has {}.", name_of_run(run),
                                        count_of(run.files[set].size(), "file"), name_of_set(sets[set]), most));
    }
  }
}

// A lone file may well be of the last epoch only.
void note_missing_epochs(ImportedRun& run, const std::vector<ImportedSet>& sets) {
  for (std::size_t set = 0; set < sets.size(); ++set) {
    Words gaps;
    int next = 1;
    for (const auto& [epoch, file] : run.files[set]) {
      if (epoch > next)
        gaps.push_back(epoch == next + 1 ? std::to_string(next) : std::format("{} to {}", next, epoch - 1));
      next = epoch + 1;
    }
    if (gaps.empty() || run.files[set].size() < 2) continue;
    run.remarks.push_back(std::format("{} has no file of {} for epoch {}, counted from 1.", name_of_run(run),
                                      name_of_set(sets[set]), join(gaps)));
  }
}

}  // namespace

std::vector<ImportedRun> find_runs(const std::vector<ImportedSet>& sets, Words& notes) {
  std::vector<FoundFile> files = find_files(sets);
  count_epochs_from_one(files, notes);
  std::ranges::stable_sort(files, [](const FoundFile& a, const FoundFile& b) { return a.axes < b.axes; });
  std::vector<ImportedRun> runs;
  for (const FoundFile& found : files) {
    if (runs.empty() || runs.back().axes != found.axes) {
      runs.emplace_back().axes = found.axes;
      runs.back().files.resize(sets.size());
    }
    const auto [entry, is_new] = runs.back().files[found.set].emplace(static_cast<int>(found.time), found.file);
    if (is_new) continue;
    throw InputError("{} and {} are of one run and epoch. Tell them apart by a placeholder, such as {{seed}}.",
                     entry->second.path.string(), found.file.path.string());
  }
  find_short_runs(runs, sets);
  for (ImportedRun& run : runs) note_missing_epochs(run, sets);
  return runs;
}

std::string name_of_run(const ImportedRun& run) { return run.axes.empty() ? "the run" : plain_text(run.axes); }

}  // namespace sweepmap::exchange
