"""The locations of the course's own files."""

from pathlib import Path

FIRST_LESSON_PATH = Path("notebooks/00_start_here.ipynb")
COPY_DIRECTORY_NAME = "agents-side-by-side"  # the directory that `course` creates outside a clone
MANIFEST_NAME = ".handed-out.json"  # in that directory: the hash of each file as it was copied
PACKAGE_DIRECTORY = Path(__file__).resolve().parent
CHECKOUT_DIRECTORY = PACKAGE_DIRECTORY.parent
MATERIAL_DIRECTORY = (
    PACKAGE_DIRECTORY / "material" if (PACKAGE_DIRECTORY / "material").is_dir() else CHECKOUT_DIRECTORY
)  # a wheel includes the lessons


def find_course_directory() -> Path:
    """Return the directory that holds the lessons and `.env`, from any working directory."""
    working_directory = Path.cwd()
    candidates = (
        working_directory,
        *working_directory.parents,
        CHECKOUT_DIRECTORY,
        working_directory / COPY_DIRECTORY_NAME,
    )
    return next((directory for directory in candidates if (directory / FIRST_LESSON_PATH).is_file()), working_directory)
