#include <yaml-cpp/yaml.h>

#include "job/job.hpp"

namespace sweepmap {
namespace {

YAML::Node to_yaml(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_string()) return YAML::Node(value.get<std::string>());
  if (value.is_primitive()) {
    std::string text = value.dump();
    // PyYAML takes 2e-05 for text, and 2.0e-05 for a number.
    if (value.is_number() && text.find('.') == std::string::npos && text.find('e') != std::string::npos) {
      text.insert(text.find('e'), ".0");
    }
    return YAML::Node(text);
  }
  YAML::Node node(value.is_array() ? YAML::NodeType::Sequence : YAML::NodeType::Map);
  for (const auto& [key, item] : value.items()) {
    if (value.is_array()) {
      node.push_back(to_yaml(item));
    } else {
      node[key] = to_yaml(item);
    }
  }
  if (value.is_array()) node.SetStyle(YAML::EmitterStyle::Flow);
  return node;
}

// In their groups, and without those that a later one replaces.
Json nested(const Assignments& assignments) {
  Json settings = Json::object();
  for (auto assignment = assignments.begin(); assignment != assignments.end(); ++assignment) {
    const auto replaces = [&](const Assignment& later) { return later.covers(*assignment); };
    if (std::any_of(std::next(assignment), assignments.end(), replaces)) continue;
    std::string path = "/" + assignment->setting->key;
    std::ranges::replace(path, '.', '/');
    const Json::json_pointer pointer(path);
    if (assignment->entry.empty()) {
      settings[pointer] = assignment->value;
    } else if (settings.contains(pointer)) {
      Json& map = settings[pointer];
      if (!map.is_object()) map = Json::object({{"default", map}});
      map[assignment->entry] = assignment->value;
    } else {
      settings[assignment->key()] = assignment->value;
    }
  }
  return settings;
}

Json as_written(const std::vector<Axis>& axes) {
  Json section = Json::object();
  for (const Axis& axis : axes) {
    for (const AxisValue& value : axis.values) {
      if (axis.is_named) {
        section[axis.name][std::string(value.label)] = nested(value.assignments);
      } else {
        section[axis.name].push_back(value.label);
      }
    }
  }
  return section;
}

Json not_among(const std::map<std::string, Words>& had, const Json& written) {
  Json lost = Json::object();
  for (const auto& [name, values] : had) {
    const Json now = name == "dataset" ? written.flatten() : written["sweep"].value(name, Json::array());
    Words kept{plain_text(written["run"].value(name, Json("")))};
    for (const auto& [key, value] : now.items())
      kept.push_back(now.is_object() && name != "dataset" ? key : plain_text(value));
    for (const std::string& value : values) {
      if (!has(kept, value)) lost[name].push_back(value);
    }
  }
  return lost;
}

}  // namespace

std::string resolved_job(const Job& job) {
  Assignments run = job.run;
  run.insert(run.end(), job.overrides.begin(), job.overrides.end());
  const Json recipe = nested(run).value("recipe", Json());
  if (!recipe.is_null() && job.recipes.size() == 1) {
    run.insert(run.begin(), job.recipes.at(recipe).begin(), job.recipes.at(recipe).end());
  }

  Json sections{{"name", job.name}, {"run", nested(run)}};
  for (const auto& [name, assignments] : job.stages) sections["stages"][name] = nested(assignments);
  sections["sweep"] = as_written(job.axes);
  if (!job.tune.empty()) sections["tune"] = as_written(job.tune);
  if (const Json lost = not_among(job.left_out, sections); !lost.empty()) sections["left_out"] = lost;
  YAML::Node document = to_yaml(sections);
  if (job.report) document["report"] = YAML::Clone(job.report->node());
  return YAML::Dump(document) + "\n";
}

}  // namespace sweepmap
