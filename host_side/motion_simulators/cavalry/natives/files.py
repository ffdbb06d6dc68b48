"""Files and folders. As in the app, a failure is only ever a false or empty result."""

import base64
import os
import shutil
import sys
import tempfile
from pathlib import Path

from ... import disk
from ..app import App
from ..errors import NotSimulated
from ..registry import native

FILE_ERRORS = (OSError, ValueError)  # ValueError: a NUL in the path


def write_bytes(path: str, data: bytes, overwrite: bool = True) -> bool:
    try:
        with open(path, "wb" if overwrite else "xb") as file:
            file.write(data)
        disk.wrote(path)
    except FILE_ERRORS:
        return False
    return True


def read_bytes(app: App, path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except FILE_ERRORS:
        app.log(f"Could not read {path}")
        return b""


@native
def write_to_file(path: str, text: str, overwrite: bool = False) -> bool:
    return write_bytes(path, text.encode(), overwrite)


@native
def read_from_file(app: App, path: str) -> str:
    return read_bytes(app, path).decode(errors="replace")


@native
def encode_binary(app: App, path: str) -> str:
    return base64.b64encode(read_bytes(app, path)).decode()


@native
def file_path_exists(path: str) -> bool:
    return os.path.exists(path)


@native
def is_file(path: str) -> bool:
    return os.path.isfile(path)


@native
def is_directory(path: str) -> bool:
    return os.path.isdir(path)


@native
def make_folder(app: App, path: str, overwrite: bool = False) -> bool:
    try:
        os.makedirs(path)
    except FileExistsError:
        if overwrite:
            raise NotSimulated("makeFolder over an existing folder") from None
        return app.switches.make_existing_folder and os.path.isdir(path)
    except FILE_ERRORS:
        return False
    return True


@native
def delete_file_path(path: str) -> bool:
    try:
        (os.rmdir if os.path.isdir(path) else os.remove)(path)
    except FILE_ERRORS:
        return False
    return True


@native
def copy_file_path(source: str, target: str) -> bool:
    if os.path.exists(target):
        return False
    try:
        shutil.copyfile(source, target)
        disk.wrote(target)
    except FILE_ERRORS:
        return False
    return True


@native
def list_directory_paths(path: str, include_directories: bool = False) -> list[str]:
    folder = path.rstrip("/")
    try:
        with os.scandir(path) as entries:
            return [f"{folder}/{e.name}" for e in entries if include_directories or not e.is_dir()]
    except FILE_ERRORS:
        return []


@native
def list_directory(path: str) -> list[str]:
    return list_directory_paths(path, True)


@native
def get_file_size(path: str) -> float:
    try:
        return os.path.getsize(path) / 1024
    except FILE_ERRORS:
        return 0


@native
def get_file_modified_date(app: App, path: str) -> float:
    step = app.switches.file_date_ms
    try:
        return os.stat(path).st_mtime_ns // 1_000_000 // step * step
    except FILE_ERRORS:
        return 0


@native
def get_home_folder() -> str:
    return Path.home().as_posix()


@native
def get_desktop_folder() -> str:
    return f"{get_home_folder()}/Desktop"


@native
def get_temp_folder() -> str:
    return Path(tempfile.gettempdir()).as_posix()


@native
def get_app_data_folder() -> str:
    base = "AppData/Roaming" if sys.platform == "win32" else "Library/Application Support"
    return f"{get_home_folder()}/{base}/Cavalry"


@native
def get_preferences_path() -> str:
    return get_app_data_folder()
