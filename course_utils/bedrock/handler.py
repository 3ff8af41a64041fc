"""An AWS Lambda handler for a Bedrock action group: it writes a suspicious-transaction report and stores it in S3.

It imports nothing from the course, so it can be deployed as it is: see docs/bedrock.md.
`python handler.py` prints its OpenAPI schema.
"""

import hashlib
import json
import os
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import boto3
from aws_lambda_powertools.event_handler import BedrockAgentResolver, Response
from aws_lambda_powertools.event_handler.exceptions import BadRequestError
from aws_lambda_powertools.event_handler.openapi.exceptions import RequestValidationError
from fontTools.ttLib import TTFont
from fpdf import FPDF
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

ObjectWriter = Callable[[str, bytes], object]  # takes a key and a file's content
NormalizedText = Annotated[str, AfterValidator(lambda text: unicodedata.normalize("NFC", " ".join(text.split())))]
DESCRIPTION = "File a report on a suspicious transaction."


class Report(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    customer_name: NormalizedText = Field(description="The customer's full name.", min_length=1, max_length=200)
    transaction_id: NormalizedText = Field(description="The transaction's id.", min_length=1, max_length=50)
    amount: float = Field(description="The amount in dollars.", ge=0.01, le=1e12)
    reason: NormalizedText = Field(description="Why it is suspicious.", min_length=1, max_length=5000)


class Receipt(BaseModel):
    document_id: str = Field(description="The id of the stored report.")


def file_report(report: Report, store: ObjectWriter, font: Path) -> Receipt:
    # The id is a hash of the content, so distinct reports never collide and the call is idempotent.
    document_id = "STR-" + hashlib.sha256(report.model_dump_json().encode()).hexdigest()[:20]
    store(f"{document_id}.pdf", _render_pdf(report, document_id, font))
    return Receipt(document_id=document_id)


def _render_pdf(report: Report, document_id: str, font: Path) -> bytes:
    fields = report.model_dump() | {"amount": f"${report.amount:,.2f}", "document_id": document_id}
    pdf = FPDF()
    pdf.add_font("Sans", fname=font)
    pdf.add_page()
    pdf.set_font("Sans", size=18)
    pdf.multi_cell(0, 16, "Suspicious transaction report", new_x="LMARGIN")
    for name, text in fields.items():
        _require_printable(name, text, font)
        for size, line in ((9, name.replace("_", " ").upper()), (12, text)):
            pdf.set_font_size(size)
            pdf.multi_cell(0, 7, line, align="L", new_x="LMARGIN")
        pdf.ln(3)
    return bytes(pdf.output())


def _require_printable(name: str, text: str, font: Path) -> None:
    """fpdf2 would drop a character that has no glyph in `font`, and reverse right-to-left text."""
    for character in text:
        is_right_to_left = unicodedata.bidirectional(character) in ("R", "AL", "RLO", "RLE")
        if is_right_to_left or ord(character) not in _read_code_points(font):
            raise BadRequestError(
                f"{name} holds {character!r}, which the report cannot print. Ask for it in Latin letters."
            )


@cache
def _read_code_points(font: Path) -> frozenset[int]:
    with TTFont(font) as font_file:
        return frozenset(font_file.getBestCmap())


def build_app(store: ObjectWriter, font: Path) -> BedrockAgentResolver:
    app = BedrockAgentResolver()

    @app.post("/reports", description=DESCRIPTION, operation_id="file_report")  # type: ignore[untyped-decorator]
    def post_report(report: Report) -> Receipt:
        return file_report(report, store, font)

    @app.exception_handler(RequestValidationError)  # type: ignore[untyped-decorator]
    def handle_validation_error(error: RequestValidationError) -> Response[str]:
        problems = "; ".join(f"{detail['loc'][-1]}: {detail['msg']}" for detail in error.errors())
        return Response(422, "application/json", json.dumps({"message": f"Nothing was filed. {problems}."}))

    return app


def openapi_schema() -> str:
    schema = json.loads(build_app(print, Path()).get_openapi_json_schema(title="Reports"))
    return json.dumps(schema | {"openapi": "3.0.0"}, indent=1)  # Bedrock requires exactly this version


def lambda_handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    def store(key: str, content: bytes) -> None:
        s3 = boto3.client("s3")
        s3.put_object(Bucket=os.environ["REPORT_BUCKET"], Key=key, Body=content, ContentType="application/pdf")

    return build_app(store, Path(__file__).with_name("DejaVuSans.ttf")).resolve(event, context)


if __name__ == "__main__":
    print(openapi_schema())
