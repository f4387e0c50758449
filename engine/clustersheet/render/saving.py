"""Writing output files whole or not at all."""

import secrets
from collections.abc import Mapping
from pathlib import Path

from clustersheet.errors import FileError


def check_target(target: Path, source: Path | None, *, overwrite: bool) -> None:
    """Refuse a path before any time is spent on what would go there."""
    if not target.parent.is_dir():
        raise FileError(f"There is no folder {target.parent}. Create it, or choose another.")
    if target.is_dir():
        raise FileError(f"{target} is a folder. Give a file name.")
    if source and target.exists() and source.exists() and target.samefile(source):
        raise FileError(f"{target} is the input, which is never changed. Choose another name.")
    if target.exists() and not overwrite:
        raise FileError(f"{target} already exists. Choose another name, or allow --overwrite.")


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Files take their names only once all are complete, so an interruption leaves no part."""
    drafts = {target: target.with_name(f".{secrets.token_hex(6)}.part") for target in contents}
    target = None
    try:
        for target, draft in drafts.items():
            draft.touch(target.stat().st_mode if target.exists() else 0o666, exist_ok=False)
            draft.write_bytes(contents[target])
        for target, draft in drafts.items():
            draft.replace(target)
    except OSError as error:
        raise FileError(
            f"{target} cannot be written ({error.strerror}). If it is open in Excel, close it; "
            "otherwise choose another folder."
        ) from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
