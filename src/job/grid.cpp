#include "job/grid.hpp"

#include <algorithm>

#include "job/layers.hpp"
#include "settings/setting_values.hpp"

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

Layers point_of(const std::vector<Axis>& axes, std::size_t index, Layer::Kind kind) {
  Layers layers(axes.size());
  for (std::size_t i = axes.size(); i-- > 0; index /= axes[i].values.size()) {
    const AxisValue& value = axes[i].values[index % axes[i].values.size()];
    layers[i] = {&value.assignments, &axes[i], &value.label, kind};
  }
  return layers;
}

Json labels_of(const std::vector<Axis>& axes, const Layers& layers) {
  Json labels = Json::object();
  for (const Axis& axis : axes) {
    for (const Layer& layer : layers) {
      if (layer.axis == &axis && layer.label != nullptr) labels[axis.name] = *layer.label;
    }
  }
  return labels;
}

std::string stage_named_in(const Layers& layers, std::string_view key) {
  const Layer* layer = deciding_layer(layers, key);
  return layer == nullptr || layer->is_inherited ? "" : layer->find(key)->stage();
}

// A run has the model of the stage that it starts from, so what the stage does not inherit may name no other.
void refuse_other_model(const Layers& layers, const Layers& inherited, const Variant& stage) {
  for (const Layer& layer : layers) {
    const Assignment* model = layer.find("model");
    if (model == nullptr || model->value == stage.settings.model ||
        std::ranges::count(inherited, layer.assignments, &Layer::assignments) > 0)
      continue;
    throw InputError(
        "{}: model is {}, but start_from takes that of stage '{}', which is {}. Give the stage the model, or sweep "
        "model "
        "on an axis of its own.",
        model->origin, plain_text(model->value), stage.stage, stage.settings.model);
  }
}

// Works out a cell's runs, and adds each stage that they need to `stages` once.
class StageFinder {
 public:
  StageFinder(const Job& job, const Layers& of_cell, std::vector<Variant>& stages)
      : job_(job),
        drops_loss_(!stage_named_in(of_cell, "objective.bias").empty() ||
                    !stage_named_in(of_cell, "objective.teacher").empty()),
        stages_(stages) {}

  // NOLINTNEXTLINE(misc-no-recursion): stages build on each other in no circle.
  Variant run_of(const Layers& layers) {
    Variant run{labels_of(job_.axes, layers)};
    const auto inherited = [&](std::string_view key) { return inherited_from(layers, *deciding_layer(layers, key)); };
    std::string model;
    if (const std::string start = stage_named_in(layers, "start_from"); !start.empty()) {
      const std::size_t stage = run.links["start_from"] = add_stage(start, inherited("start_from"));
      refuse_other_model(layers, inherited("start_from"), stages_[stage]);
      model = stages_[stage].settings.model;
    }
    run.settings = combine(job_, layers, drops_loss_, model);
    for (const auto& [key, at] : stages_read(run.settings)) run.links[key] = add_stage(at.stage, inherited(key));
    return run;
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion)
  std::size_t add_stage(const std::string& name, Layers layers) {
    layers.push_back({.assignments = &job_.stages.at(name), .kind = Layer::Kind::stage});
    std::vector<const Assignments*> key;
    std::ranges::transform(layers, std::back_inserter(key), &Layer::assignments);
    if (const auto known = places_.find(key); known != places_.end()) return known->second;
    Variant stage = run_of(layers);
    stage.stage = name;
    stages_.push_back(std::move(stage));
    return places_[key] = stages_.size() - 1;
  }

  const Job& job_;
  bool drops_loss_;
  std::vector<Variant>& stages_;
  std::map<std::vector<const Assignments*>, std::size_t> places_;
};

// Its values lie between the axes and all that comes before them.
Variant candidate_for(const Job& job, Layers layers, std::size_t index, StageFinder& finder) {
  const Layers tuned = point_of(job.tune, index, Layer::Kind::tune);
  const auto axes = std::ranges::find_if(
      layers, [&](const Layer& layer) { return layer.kind == Layer::Kind::job && layer.assignments != &job.run; });
  Json labels = labels_of(job.tune, tuned);
  for (const Layer& layer : tuned) {
    const auto is_overridden = [&](const Assignment& assignment) {
      return std::any_of(axes, layers.end(), [&](const Layer& later) {
        return std::ranges::any_of(*later.assignments,
                                   [&](const Assignment& other) { return other.covers(assignment); });
      });
    };
    const Assignments& assignments = *layer.assignments;
    if (!assignments.empty() && std::ranges::all_of(assignments, is_overridden)) labels[layer.axis->name] = nullptr;
  }
  layers.insert(axes, tuned.begin(), tuned.end());
  Variant candidate = finder.run_of(layers);
  candidate.axes = labels;
  return candidate;
}

std::size_t with_first_seed(const std::vector<Axis>& axes, std::size_t index) {
  std::size_t stride = 1;
  for (auto axis = axes.rbegin(); axis != axes.rend(); stride *= axis++->values.size()) {
    if (axis->name == "seed" && !axis->is_named) return index - index / stride % axis->values.size() * stride;
  }
  return index;
}

Cell cell_at(const Job& job, std::size_t index) {
  Layers layers = point_of(job.axes, index, Layer::Kind::job);
  const auto command_line =
      std::ranges::stable_partition(layers, [](auto& layer) { return !layer.axis->from_command_line; });
  layers.insert(command_line.begin(), {&job.overrides});
  layers.insert(layers.begin(), {&job.run});
  layers = with_method(job, layers);

  Cell cell{.axes = labels_of(job.axes, layers), .first_seed = with_first_seed(job.axes, index)};
  StageFinder finder(job, layers, cell.stages);
  const auto candidates = job.tune.empty() ? 0 : static_cast<std::size_t>(count_points(job.tune));
  for (std::size_t i = 0; i < candidates; ++i) cell.candidates.push_back(candidate_for(job, layers, i, finder));
  Variant own = candidates == 0 ? finder.run_of(layers) : cell.candidates.front();
  cell.settings = std::move(own.settings);
  cell.links = std::move(own.links);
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
