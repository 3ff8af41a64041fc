"""The software and hardware that a measurement was made on."""

import os
import platform
from collections.abc import Iterable
from importlib.metadata import version

import xllamacpp
from packaging.requirements import Requirement

from ..frameworks.registry import get_adapter


def get_versions(frameworks: Iterable[str]) -> dict[str, str]:
    libraries = [Requirement(line).name for name in frameworks for line in get_adapter(name).requirements]
    names = ["agents-side-by-side", *libraries, "xllamacpp"]
    return {"Python": platform.python_version()} | {name: version(name) for name in names}


def describe_hardware() -> str:
    # platform.processor() is empty on Linux.
    (processor,) = [device for device in xllamacpp.get_device_info() if device["name"] == "CPU"]
    memory = f"{processor['memory_total'] / 2**30:.0f} GB"
    return f"{processor['description']}, {os.cpu_count()} cores, {memory}, {platform.system()} {platform.machine()}"
