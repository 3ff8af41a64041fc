"""Mock tools for the gala scenario. Every company, web page, article and model is fictional."""

from dataclasses import dataclass
from typing import Any

from .._internal.text import normalize_text
from .mocking import create_seeded_rng, mock_or_live_tool, require_text
from .weather import get_weather as get_weather


@dataclass(frozen=True)
class Company:
    name: str
    industry: str  # completes "builds models for ..."
    model_family: str

    @property
    def author(self) -> str:
        return self.name.lower().replace(" ", "-")


COMPANIES = (
    Company("Quillfeather Labs", "handwriting", "inkwell"),
    Company("Brindlewick AI", "beekeeping", "apiary"),
    Company("Tallowmere Research", "subtitles", "caption"),
    Company("Ondrelle Systems", "shipping", "keel"),
    Company("Marrowgate AI", "radiology", "lumen"),
    Company("Fennimoor Labs", "birdsong", "warbler"),
    Company("Ashgrovia Research", "forestry", "canopy"),
    Company("Pellucine Systems", "astronomy", "parallax"),
    Company("Dravenholt AI", "robotics", "gripper"),
    Company("Corvanthe Labs", "chemistry", "beaker"),
)
NEWS_TEMPLATES = (
    ("{0.name} opens a second office", "The Example Post"),
    ("{0.name} gives its {0.model_family} models to schools", "Sample Daily"),
    ("{0.name} wins a prize for its work on {0.industry}", "The Example Post"),
    ("{0.name} hires a new head of research", "Placeholder Weekly"),
)


def find_companies(text: str) -> list[Company]:
    """Matches a company by its first word, because queries often omit a suffix such as "Labs"."""
    tokens = normalize_text(text).split()
    return [company for company in COMPANIES if normalize_text(company.name).split()[0] in tokens]


def generate_top_model(company: Company) -> dict[str, Any]:
    rng = create_seeded_rng("hub", company.author)
    name = f"{company.model_family}-{rng.choice(['mini', 'base', 'large'])}-v{rng.randint(2, 9)}"
    return {"model": f"{company.author}/{name}", "downloads": rng.randint(12_000, 980_000)}


@mock_or_live_tool
def web_search(query: str) -> list[dict[str, Any]]:
    """Search the web for facts about a company, a person or a topic.

    Args:
        query: What to search for.
    """
    return [
        {
            "title": f"About {company.name}",
            "url": f"https://{company.author}.example",
            "snippet": f"{company.name} builds models for {company.industry}.",
        }
        for company in find_companies(require_text("query", query, "Quillfeather Labs"))
    ]


@mock_or_live_tool
def most_downloaded_model(author: str) -> dict[str, Any]:
    """Get an author's most downloaded model on the Hugging Face Hub.

    Args:
        author: The name of the company or person that published it.
    """
    match find_companies(require_text("author", author, "Quillfeather Labs")):
        case [company]:
            return generate_top_model(company)
        case _:
            names = ", ".join(company.name for company in COMPANIES)
            raise ValueError(f"The mock Hub has no author {author!r}. Use one of: {names}.")


@mock_or_live_tool
def search_news(topic: str) -> list[dict[str, Any]]:
    """Search recent news articles. They come in no particular order.

    Args:
        topic: A company, a person or a subject.
    """
    return [
        {"date": f"2026-{month:02}-{month + 9}", "title": headline.format(company), "source": publisher}
        for company in find_companies(require_text("topic", topic, "Quillfeather Labs"))
        for month, (headline, publisher) in zip(
            create_seeded_rng("news", company.author).sample(range(1, 13), 4), NEWS_TEMPLATES, strict=True
        )
    ]
