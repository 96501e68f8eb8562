#include "job/grid.hpp"

#include <algorithm>

#include "job/settings_builder.hpp"
#include "job/stages.hpp"

namespace sweepmap {
namespace {

double count_points(const std::vector<Axis>& axes) {
  double points = 1;
  for (const Axis& axis : axes) points *= static_cast<double>(axis.values.size());
  return points;
}

std::size_t count_cells(const Job& job) {
  const double cells = count_points(job.axes) * count_points(job.tune);
  if (cells > most_cells) {
    throw InputError("{}: the sweep has {:.0f} cells{}, and the limit is {}. Shorten an axis, or split the job.",
                     job.file.string(), cells, job.tune.empty() ? "" : " with all that it tunes", most_cells);
  }
  return static_cast<std::size_t>(count_points(job.axes));
}

// Some of a cell's settings, and the axis and value that they are, if any.
struct Layer {
  const Assignments* assignments;
  const Axis* axis = nullptr;
  const Json* label = nullptr;
};

// Of which the later wins.
using Layers = std::vector<Layer>;

Layers point_of(const std::vector<Axis>& axes, std::size_t index) {
  Layers layers(axes.size());
  for (std::size_t i = axes.size(); i-- > 0; index /= axes[i].values.size()) {
    const AxisValue& value = axes[i].values[index % axes[i].values.size()];
    layers[i] = {&value.assignments, &axes[i], &value.label};
  }
  return layers;
}

Json labels_of(const std::vector<Axis>& axes, const Layers& layers) {
  Json labels = Json::object();
  for (const Axis& axis : axes) {
    if (const auto layer = std::ranges::find(layers, &axis, &Layer::axis); layer != layers.end())
      labels[axis.name] = *layer->label;
  }
  return labels;
}

const Assignment* find_in(const Assignments& assignments, std::string_view key) {
  const auto found =
      std::find_if(assignments.rbegin(), assignments.rend(), [&](auto& each) { return each.setting->key == key; });
  return found == assignments.rend() ? nullptr : &*found;
}

// These removals need no amount: they take all of their candidates.
bool names_its_rows(const Assignment& assignment) {
  const std::string& key = assignment.setting->key;
  if (key != "remove.by") return key == "remove.rows" && !assignment.value.is_null();
  const auto by = assignment.value.get<RemoveBy>();
  return by == RemoveBy::minority || by == RemoveBy::file;
}

// A stage's `own` settings are its last layer, and it inherits nothing that names a stage.
Settings combine(const Job& job, Layers layers, const Assignments* own, const std::string& model_of_stage) {
  Json recipe;
  for (const Layer& layer : layers) {
    if (const Assignment* assignment = find_in(*layer.assignments, "recipe")) recipe = assignment->value;
  }
  if (!recipe.is_null()) layers.insert(layers.begin(), {&job.recipes.at(recipe)});

  SettingsBuilder builder(job.file);
  bool is_varied = false;  // Past the recipe and `run`.
  bool has_zero_from_run = false;
  bool has_later_removal = false;
  for (const Layer& layer : layers) {
    for (const Assignment& assignment : *layer.assignments) {
      if (own != nullptr && layer.assignments != own && assignment.setting->check.names_a_stage()) continue;
      builder.apply(assignment);
      if (assignment.setting->subject() == "remove.fraction") has_zero_from_run = !is_varied && assignment.value == 0;
      has_later_removal |= is_varied && names_its_rows(assignment);
    }
    is_varied |= layer.assignments == &job.run;
  }
  if (!model_of_stage.empty()) builder.apply({find_setting("model"), model_of_stage, job.file});
  Settings settings = std::move(builder).finish(job.sources);
  if (!model_of_stage.empty()) settings.classes.clear();  // They named those of the stage's own checkpoint.
  // A 0 under `run` says that the baseline removes nothing. It must not turn such a treatment into the baseline.
  if (has_zero_from_run && has_later_removal && settings.remove_by != RemoveBy::overlap &&
      settings.remove_by != RemoveBy::random) {
    settings.remove.amount.reset();
  }
  return settings;
}

// A run has the model of the stage that it starts from.
void refuse_other_model(const Assignments& asking, const Variant& stage) {
  const Assignment* model = find_in(asking, "model");
  if (model == nullptr || model->value == stage.settings.model) return;
  throw InputError(
      "{}: model is {}, but start_from takes that of stage '{}', which is {}. Give the stage the model, or sweep model "
      "on an axis of its own.",
      model->origin, plain_text(model->value), stage.stage, stage.settings.model);
}

std::vector<Variant> stages_under(const Job& job, Layers layers) {
  const auto asks = [](const Layer& layer) { return find_in(*layer.assignments, "start_from") != nullptr; };
  const auto asking = std::find_if(layers.rbegin(), layers.rend(), asks);
  if (asking == layers.rend()) return {};
  // From the cell down.
  std::vector<const Assignments*> chain{asking->assignments};
  Words names;
  while (const Assignment* start = find_in(*chain.back(), "start_from")) {
    if (start->value.is_null()) break;
    chain.push_back(&job.stages.at(names.emplace_back(stage_named_by(*start))));
  }
  const bool is_axis = asking->axis != nullptr;
  if (is_axis) layers.erase(std::next(asking).base());

  std::vector<Variant> stages;
  for (std::size_t i = names.size(); i-- > 0;) {
    layers.push_back({chain[i + 1]});
    const std::string model = stages.empty() ? "" : stages.back().settings.model;
    stages.emplace_back(labels_of(job.axes, layers), combine(job, layers, chain[i + 1], model), names[i]);
    layers.pop_back();
    if (i > 0 || is_axis) refuse_other_model(*chain[i], stages.back());
  }
  return stages;
}

// Its values lie between `run` and the axes.
Variant candidate_for(const Job& job, Layers layers, std::size_t index, const std::string& model_of_stage) {
  const Layers tuned = point_of(job.tune, index);
  Json labels = labels_of(job.tune, tuned);
  for (const Layer& layer : tuned) {
    const auto is_overridden = [&](const Assignment& assignment) {
      return std::any_of(layers.begin() + 1, layers.end(), [&](const Layer& later) {
        return std::ranges::any_of(*later.assignments,
                                   [&](const Assignment& other) { return other.covers(assignment); });
      });
    };
    const Assignments& assignments = *layer.assignments;
    if (!assignments.empty() && std::ranges::all_of(assignments, is_overridden)) labels[layer.axis->name] = nullptr;
  }
  layers.insert(layers.begin() + 1, tuned.begin(), tuned.end());
  return {labels, combine(job, layers, nullptr, model_of_stage)};
}

std::size_t with_first_seed(const std::vector<Axis>& axes, std::size_t index) {
  std::size_t stride = 1;
  for (auto axis = axes.rbegin(); axis != axes.rend(); stride *= axis++->values.size()) {
    if (axis->name == "seed" && !axis->is_named) return index - index / stride % axis->values.size() * stride;
  }
  return index;
}

Cell cell_at(const Job& job, std::size_t index) {
  Layers layers = point_of(job.axes, index);
  const auto command_line =
      std::ranges::stable_partition(layers, [](auto& layer) { return !layer.axis->from_command_line; });
  layers.insert(command_line.begin(), {&job.overrides});
  layers.insert(layers.begin(), {&job.run});

  Cell cell{.axes = labels_of(job.axes, layers),
            .stages = stages_under(job, layers),
            .first_seed = with_first_seed(job.axes, index)};
  const std::string model = cell.stages.empty() ? "" : cell.stages.back().settings.model;
  const auto candidates = job.tune.empty() ? 0 : static_cast<std::size_t>(count_points(job.tune));
  for (std::size_t i = 0; i < candidates; ++i) cell.candidates.push_back(candidate_for(job, layers, i, model));
  cell.settings = candidates == 0 ? combine(job, layers, nullptr, model) : cell.candidates.front().settings;
  return cell;
}

}  // namespace

std::vector<const Settings*> Cell::all_settings() const {
  std::vector<const Settings*> all{&settings};
  for (const auto* variants : {&stages, &candidates}) {
    for (const Variant& variant : *variants) all.push_back(&variant.settings);
  }
  return all;
}

std::vector<Cell> expand_grid(const Job& job) {
  std::vector<Cell> cells(count_cells(job));
  for (std::size_t index = 0; index < cells.size(); ++index) cells[index] = cell_at(job, index);
  return cells;
}

}  // namespace sweepmap
