#include "store/hdf5.hpp"

#include <H5FDcore.h>

#include <cerrno>
#include <system_error>

#include "common/error.hpp"

namespace sweepmap {
namespace {

struct InMemory {
  void apply(hid_t list) const { H5Pset_fapl_core(list, 1 << 20, false); }
};

struct WithoutLocks {
  void apply(hid_t list) const { H5Pset_file_locking(list, false, true); }
};

// Values then reach the disk in the call that writes them, which can report a failure.
struct Unbuffered {
  void apply(hid_t list) const {
    H5Pset_cache(list, 0, 0, 0, 1);
    H5Pset_sieve_buf_size(list, 0);
  }
};

}  // namespace

std::string hdf5_image(const fs::path& path, const std::function<void(HighFive::Group&)>& fill) {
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

void write_hdf5(const fs::path& path, const std::function<void(HighFive::Group&)>& fill) {
  write_file(path, hdf5_image(path, fill));
}

void stream_hdf5(const fs::path& path, const std::function<void(HighFive::Group&)>& fill) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  PendingFile pending(path);
  HighFive::FileAccessProps access;
  access.add(WithoutLocks());
  access.add(Unbuffered());
  access.add(HighFive::FileVersionBounds(H5F_LIBVER_V110, H5F_LIBVER_V110));
  try {
    hid_t last_reference = H5I_INVALID_HID;
    {
      HighFive::File file(pending.path().string(), HighFive::File::Truncate, access);
      HighFive::Group root = file.getGroup("/");
      fill(root);
      file.flush();
      last_reference = file.getId();
      H5Iinc_ref(last_reference);
    }
    if (H5Fclose(last_reference) < 0) throw HighFive::FileException("the file could not be closed");
  } catch (const HighFive::Exception& error) {
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
    }
    throw std::runtime_error(std::format("cannot write {}: {}", path.string(), error.what()));
  }
  pending.commit();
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

void write_remarks(HighFive::Group& root, const std::vector<StoredRemark>& remarks) {
  std::vector<std::string> texts(remarks.size());
  std::ranges::transform(remarks, texts.begin(), [](const StoredRemark& remark) { return json_text(remark); });
  if (!texts.empty()) root.createDataSet("remarks", texts);
}

}  // namespace sweepmap
