"""Reads a directory of PDFs into one LlamaIndex document per page, and reports each file that it skips."""

import logging
from collections.abc import Iterator
from pathlib import Path

from llama_index.core import Document
from pypdf import PageObject, PdfReader
from pypdf.errors import FileNotDecryptedError
from pypdf.generic import NameObject

from ..errors import CourseError

MAX_TOTAL_MEGABYTES = 500  # per call; the index is held in memory


def read_pdfs(folder: Path | str) -> list[Document]:
    """Each page with text under `folder`, except in hidden directories. Its metadata has `file` and `page`."""
    directory = Path(folder).expanduser()
    if not directory.is_dir():
        raise CourseError(f"{directory} is not a directory. Pass the directory that contains your PDFs.")
    paths = sorted(_find_pdfs(directory), key=Path.as_posix)
    if (megabytes := sum(path.stat().st_size for path in paths) / 1e6) > MAX_TOTAL_MEGABYTES:
        raise CourseError(f"{directory} holds {megabytes:,.0f} MB of PDFs, and the limit is {MAX_TOTAL_MEGABYTES}.")
    logging.getLogger("pypdf").setLevel(logging.ERROR)  # its warnings do not say which file they are about
    # A relative path, never an absolute one: metadata ends up in prompts.
    pages = [page for path in paths for page in _read_pages(path, path.relative_to(directory).as_posix())]
    if not pages:
        raise CourseError(f"There is no PDF with readable text in {directory}.")
    return pages


def _find_pdfs(root: Path) -> Iterator[Path]:
    """Follows symbolic links, and yields each file once. Hidden directories hold stale copies, such as checkpoints."""
    visited = {root.resolve()}

    def report_skipped(path: Path, reason: object) -> None:
        print(f"Left out {path.relative_to(root).as_posix()}: {reason}.")

    for directory, subdirectory_names, file_names in root.walk(
        on_error=lambda error: report_skipped(Path(error.filename), error.strerror), follow_symlinks=True
    ):
        paths = [directory / name for name in subdirectory_names if not name.startswith(".")]
        paths += [directory / name for name in file_names]
        subdirectory_names.clear()
        for path in sorted(paths, key=lambda path: (path.is_symlink(), path)):
            if path.is_symlink() and not path.exists():
                report_skipped(path, "it is a broken link")
            elif not path.is_dir() and path.suffix.lower() != ".pdf":
                continue
            elif path.name.startswith("."):
                report_skipped(path, "it is a hidden file")
            elif path.resolve() in visited:
                report_skipped(path, "it is already included under another name")
            else:
                visited.add(path.resolve())
                if path.is_dir():
                    subdirectory_names.append(path.name)
                elif path.is_file():
                    yield path


def _extract_text(page: PageObject) -> str:
    """Form values and comments are annotations, which extract_text omits."""
    lines = [page.extract_text().strip()]
    for reference in page.annotations or []:
        annotation = reference.get_object()
        if annotation.get("/Subtype") == "/Widget":
            value, label = annotation.get_inherited("/V"), annotation.get_inherited("/TU")
            value = ", ".join(map(str, value)) if isinstance(value, list) else value
            if isinstance(value, str) and value:
                text = value.removeprefix("/") if isinstance(value, NameObject) else value  # a checkbox is /Yes or /Off
                lines.append(f"{label or annotation.get_inherited('/T')}: {text}")
        elif annotation.get("/Subtype") not in ("/Link", "/Popup") and "/Contents" in annotation:
            lines.append(str(annotation["/Contents"]))
    return "\n".join(dict.fromkeys(lines)).strip()  # the buttons of a radio group repeat one value


def _read_pages(path: Path, name: str) -> list[Document]:
    try:
        reader = PdfReader(path)
        texts = {number: _extract_text(page) for number, page in enumerate(reader.pages, start=1)}
        for attachment_name in reader.attachments:
            print(f"Left out {attachment_name}, which is attached to {name}. Save it as a separate file.")
        if reader.xfa:
            print(f"Left out the XFA form data of {name}. Print the form to a new PDF first.")
    except FileNotDecryptedError:
        print(f"Left out {name}: it needs a password.")
        return []
    except OSError as error:
        print(f"Left out {name}: {error.strerror}.")
        return []
    except Exception as error:  # pypdf raises many exception types for a corrupt file
        print(f"Left out {name}: it is damaged, or is no PDF ({error}).")
        return []
    blank_pages = [str(number) for number, text in texts.items() if not text]
    if len(blank_pages) == len(texts):
        print(f"Left out {name}: it has no text. If it is a scan, run OCR on it first.")
    elif blank_pages:
        print(f"Left out {name}, page {', '.join(blank_pages)}: no text there, which may mean a scan.")
    return [Document(text=text, metadata={"file": name, "page": number}) for number, text in texts.items() if text]
