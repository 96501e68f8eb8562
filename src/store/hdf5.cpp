#include "store/hdf5.hpp"

#include <H5FDcore.h>

#include "common/error.hpp"

namespace sweepmap {
namespace {

struct InMemory {
  void apply(hid_t list) const { H5Pset_fapl_core(list, 1 << 20, false); }
};

struct WithoutLocks {
  void apply(hid_t list) const { H5Pset_file_locking(list, false, true); }
};

std::string image_of(const fs::path& path, const std::function<void(HighFive::Group&)>& fill) {
  HighFive::FileAccessProps access;
  access.add(InMemory());
  access.add(HighFive::FileVersionBounds(H5F_LIBVER_V110, H5F_LIBVER_V110));
  // HDF5 would read a file of this name into memory first, so it gets one that no file has.
  HighFive::File file(path.string() + "/image", HighFive::File::Truncate, access);
  HighFive::Group root = file.getGroup("/");
  fill(root);
  file.flush();
  std::string image(std::max<ssize_t>(H5Fget_file_image(file.getId(), nullptr, 0), 0), '\0');
  if (H5Fget_file_image(file.getId(), image.data(), image.size()) <= 0) {
    throw std::runtime_error("HDF5 could not build " + path.string());
  }
  return image;
}

}  // namespace

void write_hdf5(const fs::path& path, const std::function<void(HighFive::Group&)>& fill) {
  write_file(path, image_of(path, fill));
}

HighFive::File open_hdf5(const fs::path& path) {
  if (!fs::is_regular_file(path)) throw InputError("{}: there is no such file.", path.string());
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // Errors become exceptions, and are not printed as well.
  HighFive::FileAccessProps access;
  access.add(WithoutLocks());
  try {
    return HighFive::File(path.string(), HighFive::File::ReadOnly, access);
  } catch (const HighFive::Exception& error) {
    throw InputError("{}: not an HDF5 file, or a damaged one. {}", path.string(), error.what());
  }
}

void write_names(HighFive::Group& group, const std::string& attribute, const std::vector<std::string>& names) {
  auto stored = group.createAttribute<std::string>(attribute, HighFive::DataSpace{names.size()});
  if (!names.empty()) stored.write(names);
}

}  // namespace sweepmap
