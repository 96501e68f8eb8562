#include "store/whole_results.hpp"

#include "common/error.hpp"
#include "store/checked_rows.hpp"
#include "store/dataset_file.hpp"
#include "store/layout.hpp"
#include "store/reopening_file.hpp"

namespace sweepmap {
namespace {

// The layout has five levels; a link to a group above would have no end.
constexpr int deepest_group = 16;

void copy_attributes(const HighFive::Group& from, HighFive::Group& to) {
  for (const std::string& name : from.listAttributeNames()) {
    const HighFive::Attribute attribute = from.getAttribute(name);
    const HighFive::DataType type = attribute.getDataType();
    const HighFive::DataSpace space = attribute.getSpace();
    const HighFive::Attribute copy = to.createAttribute(name, space, type);
    std::vector<char> values(type.getSize() * space.getElementCount());
    if (values.empty()) continue;
    const bool is_copied = H5Aread(attribute.getId(), type.getId(), values.data()) >= 0 &&
                           H5Awrite(copy.getId(), type.getId(), values.data()) >= 0;
    H5Treclaim(type.getId(), space.getId(), H5P_DEFAULT, values.data());
    if (!is_copied) throw HighFive::AttributeException("the attribute " + name + " could not be copied");
  }
}

// HDF5's own copy of a group would keep a link that leads nowhere, and say nothing.
void copy_group(const HighFive::Group& from, HighFive::Group& to, int depth) {
  if (depth > deepest_group) throw HighFive::GroupException("the groups of the results link to each other in a circle");
  copy_attributes(from, to);
  for (const std::string& name : from.listObjectNames()) {
    if (from.getObjectType(name) == HighFive::ObjectType::Group) {
      HighFive::Group group = to.createGroup(name);
      copy_group(from.getGroup(name), group, depth + 1);
    } else if (H5Ocopy(from.getDataSet(name).getId(), ".", to.getId(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT) < 0) {
      throw HighFive::DataSetException(to.getPath() + "/" + name + " could not be copied");
    }
  }
}

}  // namespace

void copy_results_whole(const ResultsReader& from, const fs::path& to) {
  ReopeningFile& source = from.source();
  source.read(
      [&] { stream_hdf5(to, [&](HighFive::Group& root) { copy_group(source.get().getGroup("/"), root, 0); }); });
}

void WholeResults::add_job(const std::string& job, const std::vector<std::string>& cells,
                           const std::vector<StoredRemark>& remarks) {
  write_remarks(root_, remarks);
  root_.createAttribute("job", job);
  root_.createDataSet("cells", cells);
}

void WholeResults::add_dataset(const std::string& name, const Dataset& dataset) {
  HighFive::Group group = root_.createGroup("datasets/" + name);
  write_dataset_group(group, dataset);
}

void WholeResults::add_run(const std::string& id, const StoredRun& run) {
  HighFive::Group group = root_.createGroup("runs/" + id);
  group.createAttribute("spec", run.spec);
  group.createAttribute("status", run.status);
  group.createAttribute("provenance", run.provenance);
}

void WholeResults::add_trained_rows(const std::string& run, const std::string& dataset, const Rows& rows) {
  write_rows(root_, std::format("runs/{}/trained/{}", run, dataset), rows.data(), {rows.size()});
}

void WholeResults::add_outputs(const std::string& run, int epoch, const std::string& dataset,
                               const StoredOutputs& outputs) {
  const std::string place = std::format("runs/{}/epochs/{}/{}/", run, epoch, dataset);
  const std::size_t classes = outputs.classes.size();
  HighFive::DataSet stored =
      outputs.logits.empty()
          ? write_rows(root_, place + "predicted", outputs.predicted.data(), {outputs.predicted.size()})
          : write_rows(root_, place + "logits", outputs.logits.data(), {outputs.logits.size() / classes, classes});
  stored.createAttribute("classes", outputs.classes);
}

void write_whole_results(const fs::path& path, const std::function<void(WholeResults&)>& fill) {
  stream_hdf5(path, [&](HighFive::Group& root) {
    root.createAttribute("format_version", format_version);
    WholeResults results(root);
    fill(results);
  });
}

}  // namespace sweepmap
