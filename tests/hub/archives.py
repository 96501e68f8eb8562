"""Archives made by Python's own modules, from (name, content) pairs."""

import io
import stat
import tarfile
import zipfile
from collections import namedtuple

Link = namedtuple("Link", "to hard", defaults=[False])


def zip_of(members, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members:
            entry = zipfile.ZipInfo(name)
            is_link = isinstance(content, Link)
            entry.external_attr = (0o644 | (stat.S_IFLNK if is_link else stat.S_IFREG)) << 16
            archive.writestr(entry, content.to if is_link else content, compression, 1)
    return buffer.getvalue()


def tar_of(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        for name, content in members:
            entry = tarfile.TarInfo(name)
            if isinstance(content, Link):
                entry.type, entry.linkname = tarfile.LNKTYPE if content.hard else tarfile.SYMTYPE, content.to
                archive.addfile(entry)
            else:
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()
