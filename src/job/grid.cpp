#include "job/grid.hpp"

#include "job/settings_builder.hpp"

namespace sweepmap {
namespace {

std::size_t count_cells(const Job& job) {
  double cells = 1;
  for (const Axis& axis : job.axes) cells *= static_cast<double>(axis.values.size());
  if (cells > most_cells) {
    throw InputError("{}: the sweep has {:.0f} cells, and the limit is {}. Shorten an axis, or split the job.",
                     job.file.string(), cells, most_cells);
  }
  return static_cast<std::size_t>(cells);
}

// These removals need no amount: they take all of their candidates.
bool names_its_rows(const Assignment& assignment) {
  const std::string& key = assignment.setting->key;
  if (key != "remove.by") return key == "remove.rows" && !assignment.value.is_null();
  const auto by = assignment.value.get<RemoveBy>();
  return by == RemoveBy::minority || by == RemoveBy::file;
}

Settings combine(const Job& job, std::vector<const Assignments*> layers) {
  Json recipe;
  for (const Assignments* layer : layers) {
    for (const Assignment& assignment : *layer) {
      if (assignment.setting->key == "recipe") recipe = assignment.value;
    }
  }
  if (!recipe.is_null()) layers.insert(layers.begin(), &job.recipes.at(recipe));

  SettingsBuilder builder(job.file);
  bool is_varied = false;  // Past the recipe and `run`.
  bool has_zero_from_run = false;
  bool has_later_removal = false;
  for (const Assignments* layer : layers) {
    for (const Assignment& assignment : *layer) {
      builder.apply(assignment);
      if (assignment.setting->subject() == "remove.fraction") has_zero_from_run = !is_varied && assignment.value == 0;
      has_later_removal |= is_varied && names_its_rows(assignment);
    }
    is_varied |= layer == &job.run;
  }
  Settings settings = std::move(builder).finish(job.sources);
  // A 0 under `run` says that the baseline removes nothing. It must not turn such a treatment into the baseline.
  if (has_zero_from_run && has_later_removal && settings.remove_by != RemoveBy::overlap &&
      settings.remove_by != RemoveBy::random) {
    settings.remove.amount.reset();
  }
  return settings;
}

}  // namespace

std::vector<Cell> expand_grid(const Job& job) {
  std::vector<Cell> cells(count_cells(job));
  for (std::size_t index = 0; index < cells.size(); ++index) {
    std::vector<const Assignments*> layers{&job.run};
    std::vector<const Assignments*> command_line;
    cells[index].axes = Json::object();
    std::size_t stride = cells.size();
    for (const Axis& axis : job.axes) {
      stride /= axis.values.size();
      const AxisValue& value = axis.values[index / stride % axis.values.size()];
      cells[index].axes[axis.name] = value.label;
      (axis.from_command_line ? command_line : layers).push_back(&value.assignments);
    }
    layers.push_back(&job.overrides);
    layers.insert(layers.end(), command_line.begin(), command_line.end());
    cells[index].settings = combine(job, std::move(layers));
  }
  return cells;
}

}  // namespace sweepmap
