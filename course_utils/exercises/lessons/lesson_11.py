"""The exercise checks of lesson 11."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..assertions import assert_returns, assert_true, reject_stub, try_call
from ..parallel_calls import WRITE_SECONDS, add_timeout, repeat_in_parallel

PHONE, OTHER_PHONE = "312-555-0177", "415-555-0102"


def check_book_technician(book_technician: Any) -> str:
    from beeai_framework.tools import JSONToolOutput, ToolInputValidationError

    async def run_tool(phone_number: str, day: str) -> Any:
        try:
            return await book_technician.run({"phone_number": phone_number, "day": day})
        except ToolInputValidationError:
            return "refused by the schema"

    case, description = "reading your tool's schema", "an instance of your class: BookTechnician()"
    fields = try_call(case, description, lambda: dict(book_technician.input_schema.model_json_schema()["properties"]))
    is_described = set(fields) == {"phone_number", "day"} and all("description" in field for field in fields.values())
    assert_true(is_described, case, "phone_number and day, each with a description", fields)
    assert_true(book_technician.name == "book_technician", "its name", "'book_technician'", book_technician.name)
    for phone, day in ((PHONE, "Monday"), (OTHER_PHONE, "Friday"), (PHONE, "Wednesday")):
        case, expected = f"booking {phone} for {day}", {"phone_number": phone, "booked_for": day}
        output = try_call(case, f"a JSONToolOutput of {expected}", run_tool, phone, day)
        assert_true(isinstance(output, JSONToolOutput), case, "a JSONToolOutput", str(type(output).__name__))
        assert_true(json.loads(output.get_text_content()) == expected, case, repr(expected), output.get_text_content())
    for phone, day in ((PHONE, "Sunday"), (PHONE, "soon"), ("555-0177", "Monday"), (f"{PHONE}9", "Monday")):
        assert_returns(f"booking {phone} for {day}", "refused by the schema", run_tool, phone, day)
    return "It made three bookings, and its schema refused two bad days and two bad numbers."


def check_make_idempotent(make_idempotent: Callable[[Any], Any]) -> str:
    refunds: list[str] = []
    outages = [OTHER_PHONE]

    def issue_refund(phone_number: str) -> str:
        """Refund a customer."""
        time.sleep(WRITE_SECONDS)
        if phone_number in outages:
            outages.clear()
            raise ConnectionError("The bank did not answer.")
        refunds.append(phone_number)
        return f"Refund {len(refunds)}"

    def retry_refund() -> Any:
        with suppress(ConnectionError):
            return f"no exception, but {refund_once(OTHER_PHONE)!r}"
        return refund_once(OTHER_PHONE)

    reject_stub(make_idempotent, issue_refund)
    tool = try_call("only_once(issue_refund)", "a function", make_idempotent, issue_refund)
    refund_once = add_timeout(tool)
    assert_returns("a first refund", "Refund 1", refund_once, PHONE)
    assert_returns("the same number again", "Refund 1", refund_once, PHONE)
    assert_returns("the same number, written as (312) 555 0177", "Refund 1", refund_once, "(312) 555 0177")
    assert_returns("another number, whose first try raises ConnectionError", "Refund 2", retry_refund)
    case = "the first number, in a second only_once(...)"
    assert_returns(case, "Booked", make_idempotent(lambda phone_number: "Booked"), PHONE)
    append_once = make_idempotent(refunds.append)
    case = "an action that returns None, twice"
    assert_returns(case, 3, lambda: [append_once(PHONE), append_once(PHONE), len(refunds)][-1])
    case = "three parallel calls with a new number"
    assert_returns(case, ["Refund 4"] * 3, repeat_in_parallel, tool, "202-555-0119")
    assert_true(len(refunds) == 4, case, "one refund", refunds[3:])
    metadata = (getattr(tool, "__name__", None), tool.__doc__)
    expected = (issue_refund.__name__, issue_refund.__doc__)
    assert_true(metadata == expected, "reading your function's name and docstring", repr(expected), metadata)
    return "It acted once for each number, however written and even in parallel, and let a failed action be retried."
