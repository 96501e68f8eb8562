#include "model/torch_file.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "common/error.hpp"
#include "model/state_dict.hpp"

namespace sweepmap {
namespace {

[[noreturn]] void refuse_damaged(const fs::path& path) {
  throw InputError("{}: it is damaged or cut short; copy or download it again", path.string());
}

// The zip's files where they lie in it, by their names within its one folder. Reading them checks their CRCs.
Storages files_of_zip(std::string_view bytes, const fs::path& path) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> zip(archive_read_new(), archive_read_free);
  archive_read_support_format_zip_seekable(zip.get());
  if (archive_read_open_memory(zip.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) refuse_damaged(path);
  Storages files;
  std::size_t total = 0;
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF;) {
    if (status != ARCHIVE_OK || archive_entry_pathname(entry) == nullptr) refuse_damaged(path);
    const std::string name = archive_entry_pathname(entry);
    const auto start = static_cast<std::size_t>(archive_filter_bytes(zip.get(), 0));
    std::size_t length = 0;
    const void* block = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    while ((status = archive_read_data_block(zip.get(), &block, &size, &offset)) == ARCHIVE_OK) {
      const std::string_view in_place = bytes.substr(std::min(start + length, bytes.size()), size);
      if (block != in_place.data() && in_place != std::string_view(static_cast<const char*>(block), size)) {
        throw InputError("{}: this zip is compressed, so torch.save did not write it; save the model again",
                         path.string());
      }
      length += size;
    }
    total += length;  // More than the file has means that entries overlap, and could be read over and over.
    if (status != ARCHIVE_EOF || start > bytes.size() || total > bytes.size()) refuse_damaged(path);
    files[name.substr(name.find('/') + 1)] = bytes.substr(start, length);
  }
  return files;
}

StoredTensors read_zip(std::string_view bytes, const fs::path& path) {
  Storages files = files_of_zip(bytes, path);
  if (!files.contains("data.pkl")) throw InputError("{}: torch.save did not write this zip", path.string());
  if (files.contains("byteorder") && files["byteorder"] != "little") {
    throw InputError("{}: its numbers are big-endian; load and save the model again on this machine", path.string());
  }
  const Pickle pickle(files["data.pkl"], path);
  refuse_foreign_names(pickle, path);
  Storages storages;
  for (const auto& [name, contents] : files) {
    if (name.starts_with("data/")) storages[name.substr(name.find('/') + 1)] = contents;
  }
  return read_state_dict(pickle, storages, path);
}

// Five pickles: a magic number, a version, the machine, the object and the storages' keys. Then each storage, after
// its count of numbers.
StoredTensors read_end_to_end(std::string_view bytes, const fs::path& path) {
  constexpr std::string_view magic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
  if (bytes.substr(0, 32).find(magic) == std::string_view::npos) {
    throw InputError("{}: torch.save did not write this file, or it is damaged", path.string());
  }
  for (int skipped = 0; skipped < 3; ++skipped) refuse_foreign_names(Pickle(bytes, path), path);
  const Pickle pickle(bytes, path);
  refuse_foreign_names(pickle, path);
  const auto number_sizes = number_sizes_of(pickle, path);
  const Pickle keys(bytes, path);
  refuse_foreign_names(keys, path);
  Storages storages;
  for (const PickleObject* key : keys.root().items) {
    const auto size = number_sizes.find(key->text);
    std::uint64_t count = 0;
    if (size == number_sizes.end() || bytes.size() < sizeof count) refuse_damaged(path);
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&count), sizeof count));
    if (count > bytes.size() / size->second) refuse_damaged(path);
    storages[std::string(key->text)] = bytes.substr(0, count * size->second);
    bytes.remove_prefix(count * size->second);
  }
  return read_state_dict(pickle, storages, path);
}

}  // namespace

StoredTensors read_torch_file(std::string_view bytes, const fs::path& path) {
  return bytes.starts_with("PK") ? read_zip(bytes, path) : read_end_to_end(bytes, path);
}

}  // namespace sweepmap
