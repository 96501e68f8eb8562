// Python 3 writes bytes as b'caf\xc3\xa9'. A script made for Python 2, as PAWS-QQP's, leaves whole files so.
#pragma once

#include "common/remark.hpp"
#include "data/dataset.hpp"
#include "data/source.hpp"

namespace sweepmap {

// Decodes them where they are most of a column, or the source says so. Throws InputError for a few, which may be meant.
Remarks decode_python_bytes(Dataset& dataset, const DatasetSource& source, const std::string& file);

}  // namespace sweepmap
