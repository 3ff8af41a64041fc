"""The tuning part's tools: a library, a gym, parcels, heating and invoices.

As in learners' code, only some docstrings have an `Args` section. smolagents accepts only those tools.
"""

from typing import Any

from .mocking import mark_state_changing, read_record, state, update_record

CARDS = {"Priya Nair": {"card_id": "C-204"}, "Tomas Berg": {"card_id": "C-731"}}
LOANS = {
    "L-88": {"title": "Paper Harbour", "days_overdue": 0},
    "L-93": {"title": "Winter Orchard", "days_overdue": 23},
    "L-41": {"title": "Glass Meridian", "days_overdue": 0},
}
LOAN_IDS = {"C-204": ["L-88", "L-93"], "C-731": ["L-41"]}
BOOKS = {
    "Paper Harbour": {"book_id": "B-17", "author": "Ines Valdor", "pages": 312, "shelf": "K4", "copies_on_shelf": 2},
    "Winter Orchard": {"book_id": "B-52", "author": "Colm Ashby", "pages": 488, "shelf": "R9", "copies_on_shelf": 0},
    "Glass Meridian": {"book_id": "B-66", "author": "Yuna Okafor", "pages": 264, "shelf": "D7", "copies_on_shelf": 1},
}
TIMETABLE = {
    "Monday": [
        {"class_id": "G-11", "name": "Pilates", "minutes": 70, "price_euros": 24},
        {"class_id": "G-12", "name": "Boxing", "minutes": 55, "price_euros": 21},
        {"class_id": "G-13", "name": "Rowing", "minutes": 30, "price_euros": 27},
    ],
    "Thursday": [
        {"class_id": "G-21", "name": "Yoga", "minutes": 75, "price_euros": 26},
        {"class_id": "G-22", "name": "Spinning", "minutes": 40, "price_euros": 22},
    ],
}
SPOTS = {
    class_id: {"free_spots": count}
    for class_id, count in {"G-11": 0, "G-12": 4, "G-13": 25, "G-21": 0, "G-22": 31}.items()
}
PARCELS = {
    "P-5081": {"sender": "Norvik Tools", "depot": "Dunmore", "days_late": 0, "weight_kg": 13},
    "P-7346": {"sender": "Alder Books", "depot": "Kestwick", "days_late": 6, "weight_kg": 3},
}
POSTAGE_RATES = {"standard": {"euros_per_kg": 4}, "express": {"euros_per_kg": 7}}
LOCKERS = {"Mill Lane": {"locker_id": "LK-62"}, "Quay Street": {"locker_id": "LK-19"}}
ROOMS = {
    "bedroom": {"celsius": 17, "humidity_percent": 48},
    "office": {"celsius": 23, "humidity_percent": 41},
    "cellar": {"celsius": 14, "humidity_percent": 76},
}
INVOICES = {
    "INV-310": {"supplier": "Brightwell", "amount_euros": 640, "due_date": "2031-05-19", "approver": "Marta"},
    "INV-322": {"supplier": "Oakhurst", "amount_euros": 2150, "due_date": "2031-06-02", "approver": "Idris"},
    "INV-347": {"supplier": "Fenwick", "amount_euros": 85, "due_date": "2031-05-27", "approver": "Lena"},
}


def find_library_card(full_name: str) -> Any:
    """Find a reader's library card ID from their first and last name."""
    return read_record(CARDS, full_name)


def list_borrowed_books(card_id: str) -> Any:
    """List the loans on a library card, with each loan's ID, title and days overdue."""
    loans = {card: [{"loan_id": key} | read_record(LOANS, key) for key in keys] for card, keys in LOAN_IDS.items()}
    return read_record(loans, card_id)


def get_book_record(title: str) -> Any:
    """Get a book's ID, author, page count, shelf and number of copies on the shelf."""
    return read_record(BOOKS, title)


def get_overdue_rate() -> Any:
    """Get the library's fine for each day that a book is overdue."""
    return {"cents_per_day": 30}


@mark_state_changing
def renew_book_loan(loan_id: str) -> Any:
    """Extend a loan by three weeks."""
    return update_record(LOANS, loan_id, renewed=True)


@mark_state_changing
def place_book_hold(book_id: str, card_id: str) -> Any:
    """Reserve the next returned copy of a book for a library card."""
    return update_record({str(book["book_id"]): book for book in BOOKS.values()}, book_id, held_for=card_id)


def list_gym_classes(weekday: str) -> Any:
    """List the classes on a weekday, such as Friday, with their IDs, lengths and prices."""
    return read_record(TIMETABLE, weekday)


def count_free_spots(class_id: str) -> Any:
    """Count the free spots in a gym class."""
    return read_record(SPOTS, class_id)


@mark_state_changing
def book_gym_class(class_id: str) -> Any:
    """Book a class for the signed-in member, and charge their card."""
    return update_record(SPOTS, class_id, booked=True)


@mark_state_changing
def join_gym_waitlist(class_id: str) -> Any:
    """Put the signed-in member on a class's waiting list."""
    return update_record(SPOTS, class_id, waitlisted=True)


def list_my_parcels() -> Any:
    """List the IDs and senders of the parcels that are on their way to the customer."""
    return [{"parcel_id": key, "sender": parcel["sender"]} for key, parcel in PARCELS.items()]


def locate_parcel(parcel_id: str) -> Any:
    """Get a parcel's current depot, delay and weight.

    Args:
        parcel_id: The parcel's ID.
    """
    return read_record(PARCELS, parcel_id)


def quote_postage_rate(service: str) -> Any:
    """Get the price of postage for each kilogram.

    Args:
        service: Either standard or express.
    """
    return read_record(POSTAGE_RATES, service)


def find_parcel_locker(street: str) -> Any:
    """Find the ID of the parcel locker in a street.

    Args:
        street: The street's name.
    """
    return read_record(LOCKERS, street)


@mark_state_changing
def redirect_parcel(parcel_id: str, locker_id: str) -> Any:
    """Send a parcel to a locker instead of the customer's home.

    Args:
        parcel_id: The parcel's ID.
        locker_id: The locker's ID.
    """
    return update_record(PARCELS, parcel_id, redirected_to=locker_id)


@mark_state_changing
def refund_postage(parcel_id: str) -> Any:
    """Pay a parcel's postage back to the customer.

    Args:
        parcel_id: The parcel's ID.
    """
    return update_record(PARCELS, parcel_id, refunded=True)


def list_heated_rooms() -> Any:
    """List the rooms that have a thermostat."""
    return list(ROOMS)


def read_room_climate(room: str) -> Any:
    """Read a room's temperature and humidity. Room names are one word, in lower case."""
    return read_record(ROOMS, room)


@mark_state_changing
def set_heating_target(room: str, celsius: int) -> Any:
    """Set a room's thermostat. Room names are one word, in lower case."""
    return update_record(ROOMS, room, target_celsius=celsius)


@mark_state_changing
def start_dehumidifier(room: str) -> Any:
    """Switch on a room's dehumidifier. Room names are one word, in lower case."""
    return update_record(ROOMS, room, dehumidifier="on")


def list_unpaid_invoices() -> Any:
    """List the IDs and suppliers of the unpaid invoices."""
    unpaid_ids = [key for key in INVOICES if not state.get(key, {}).get("paid")]
    return [{"invoice_id": key, "supplier": INVOICES[key]["supplier"]} for key in unpaid_ids]


def read_supplier_invoice(invoice_id: str) -> Any:
    """Read an invoice's supplier, amount, due date and approver.

    Args:
        invoice_id: The invoice's ID.
    """
    return read_record(INVOICES, invoice_id)


def get_ledger_date() -> Any:
    """Get today's date."""
    return {"today": "2031-05-12"}


@mark_state_changing
def pay_supplier_invoice(invoice_id: str) -> Any:
    """Pay an invoice now. This cannot be undone.

    Args:
        invoice_id: The invoice's ID.
    """
    return update_record(INVOICES, invoice_id, paid=True)


@mark_state_changing
def escalate_supplier_invoice(invoice_id: str) -> Any:
    """Send an invoice to the finance director for review.

    Args:
        invoice_id: The invoice's ID.
    """
    return update_record(INVOICES, invoice_id, escalated=True)


@mark_state_changing
def schedule_invoice_payment(invoice_id: str, date: str) -> Any:
    """Schedule the payment of an invoice.

    Args:
        invoice_id: The invoice's ID.
        date: The day of payment, as YYYY-MM-DD.
    """
    return update_record(INVOICES, invoice_id, scheduled_for=date)
