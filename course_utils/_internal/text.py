"""Text normalization for comparisons."""

import re
import unicodedata


def normalize_text(text: object) -> str:
    """Return the words and numbers of `text`, without letter case, accents, punctuation or extra spaces."""
    decomposed_text = unicodedata.normalize("NFKD", str(text))
    unaccented_text = "".join(character for character in decomposed_text if not unicodedata.combining(character))
    return " ".join(re.findall(r"\d+|[^\W\d_]+", unaccented_text.casefold()))
