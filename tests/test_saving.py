import errno
import os

import pytest

from difkit.basics.saving import destination, save


def test_a_full_disk_leaves_the_earlier_file_and_no_other(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "report.html").write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"report\.html \(No space left.*unchanged"):
        save(path, b"later")
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"earlier", [path])


def test_a_private_file_stays_private_and_a_link_a_link(tmp_path):
    (path := tmp_path / "report.html").touch(mode=0o600)
    (link := tmp_path / "link.html").symlink_to(path)
    save(link, b"later")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"later", 0o600)
    assert link.is_symlink()


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no folder.*results"):
        destination(tmp_path / "results/report.html", ".html")
