"""The final part's tools. Do not read this file while tuning.

As in learners' code, only some docstrings have an `Args` section. smolagents accepts only those tools.
"""

from typing import Any

from .mocking import mark_state_changing, read_record, state, update_record

PET_IDS = {"Biscuit": {"pet_id": "A-415"}, "Mango": {"pet_id": "A-862"}}
PETS = {
    "A-415": {"breed": "Beagle", "weight_kg": 14, "months_since_vaccine": 26, "owner": "Halloran"},
    "A-862": {"breed": "Labrador", "weight_kg": 32, "months_since_vaccine": 4, "owner": "Sandoval"},
}
OPENINGS = {
    "S-71": {"vet": "Dr Whitlock", "days_from_now": 5, "fee_euros": 38},
    "S-72": {"vet": "Dr Amari", "days_from_now": 1, "fee_euros": 65},
    "S-73": {"vet": "Dr Lindqvist", "days_from_now": 9, "fee_euros": 52},
}
DOSES = {"Velmarin": {"mg_per_kg": 5}, "Torbexol": {"mg_per_kg": 8}}
DOCKS = {
    "Riverside": {"metres_away": 650, "bike_count": 24},
    "Foundry": {"metres_away": 120, "bike_count": 7},
    "Observatory": {"metres_away": 900, "bike_count": 3},
}
BIKES = {
    "E-208": {"model": "cargo", "battery_percent": 83, "odometer_km": 1740, "dock": "Foundry"},
    "E-593": {"model": "city", "battery_percent": 37, "odometer_km": 460, "dock": "Riverside"},
}
TARIFFS = {"city": {"cents_per_minute": 12}, "cargo": {"cents_per_minute": 20}}
BEDS = {
    "north": {"crop": "basil", "moisture_percent": 58, "plant_count": 45},
    "south": {"crop": "fennel", "moisture_percent": 22, "plant_count": 36},
    "west": {"crop": "spinach", "moisture_percent": 67, "plant_count": 80},
}
CROPS = {
    "basil": {"litres_per_watering": 6, "days_to_harvest": 63},
    "fennel": {"litres_per_watering": 11, "days_to_harvest": 94},
    "spinach": {"litres_per_watering": 9, "days_to_harvest": 42},
}
JOBS = {
    "J-604": {"document": "Wedding menus", "customer": "Rosalind", "pages": 6, "copies": 70, "printer": "Heron"},
    "J-619": {"document": "Thesis", "customer": "Kwame", "pages": 228, "copies": 3, "printer": "Osprey"},
    "J-655": {"document": "Club flyers", "customer": "Dmitri", "pages": 2, "copies": 900, "printer": "Heron"},
}
PRINTERS = {"Heron": {"toner_percent": 64}, "Osprey": {"toner_percent": 29}}
TUTORS = {
    "cello": [
        {"tutor_id": "T-31", "name": "Ferreira", "euros_per_lesson": 45, "years_teaching": 8},
        {"tutor_id": "T-34", "name": "Nakamura", "euros_per_lesson": 60, "years_teaching": 27},
        {"tutor_id": "T-38", "name": "Obuya", "euros_per_lesson": 35, "years_teaching": 12},
    ],
    "flute": [
        {"tutor_id": "T-52", "name": "Castellan", "euros_per_lesson": 55, "years_teaching": 21},
        {"tutor_id": "T-57", "name": "Brandt", "euros_per_lesson": 40, "years_teaching": 3},
    ],
}
PUPILS = {
    "Noor": {"instrument": "cello", "lessons_left": 28, "studio": "Maple", "balance_due_euros": 0},
    "Felix": {"instrument": "flute", "lessons_left": 2, "studio": "Juniper", "balance_due_euros": 135},
}


def find_pet_file(pet_name: str) -> Any:
    """Look up the pet ID that belongs to a pet's name."""
    return read_record(PET_IDS, pet_name)


def read_pet_chart(pet_id: str) -> Any:
    """Return a pet's breed, weight, owner and the months since its last vaccine."""
    return read_record(PETS, pet_id)


def list_vet_openings() -> Any:
    """Return the free appointments, with their slot IDs, vets, waits and fees."""
    return [{"slot_id": key} | opening for key, opening in OPENINGS.items() if key not in state]


def get_dose_guideline(medicine: str) -> Any:
    """Return a medicine's dose for each kilogram of body weight."""
    return read_record(DOSES, medicine)


@mark_state_changing
def reserve_vet_slot(pet_id: str, slot_id: str) -> Any:
    """Give a free appointment to a pet."""
    return update_record(OPENINGS, slot_id, reserved_for=pet_id)


@mark_state_changing
def send_vaccine_reminder(pet_id: str) -> Any:
    """Text a pet's owner that a vaccine is due."""
    return update_record(PETS, pet_id, reminder_sent=True)


def list_bike_docks() -> Any:
    """Return the docks near the rider, with their distances and numbers of bikes."""
    return [{"dock": key} | dock for key, dock in DOCKS.items()]


def get_latest_bike_ride() -> Any:
    """Return the bike ID and the length of the rider's latest ride."""
    return {"bike_id": "E-593", "minutes": 25}


def inspect_hire_bike(bike_id: str) -> Any:
    """Return a bike's model, battery level, odometer and dock.

    Args:
        bike_id: The ID on the bike's frame.
    """
    return read_record(BIKES, bike_id)


def get_hire_tariff(model: str) -> Any:
    """Return the price of one minute's riding.

    Args:
        model: city or cargo.
    """
    return read_record(TARIFFS, model)


@mark_state_changing
def unlock_hire_bike(bike_id: str) -> Any:
    """Unlock a bike and start billing the rider.

    Args:
        bike_id: The ID on the bike's frame.
    """
    return update_record(BIKES, bike_id, unlocked=True)


@mark_state_changing
def flag_bike_for_service(bike_id: str) -> Any:
    """Take a bike out of use and call a mechanic to it.

    Args:
        bike_id: The ID on the bike's frame.
    """
    return update_record(BIKES, bike_id, flagged=True)


def list_plant_beds() -> Any:
    """Return the names of the greenhouse's beds."""
    return list(BEDS)


def probe_plant_bed(bed: str) -> Any:
    """Return a bed's crop, soil moisture and number of plants. `bed` is one lower-case word, such as east."""
    return read_record(BEDS, bed)


def get_crop_guide(crop: str) -> Any:
    """Return the litres that a crop needs at each watering, and its days from sowing to harvest."""
    return read_record(CROPS, crop)


@mark_state_changing
def irrigate_plant_bed(bed: str, litres: int) -> Any:
    """Water a bed. `bed` is one lower-case word, such as east."""
    return update_record(BEDS, bed, litres_given=litres)


@mark_state_changing
def drain_plant_bed(bed: str) -> Any:
    """Open a bed's drain. `bed` is one lower-case word, such as east."""
    return update_record(BEDS, bed, drain="open")


def list_print_queue() -> Any:
    """Return the ID and document name of each waiting print job."""
    waiting_ids = [key for key in JOBS if "status" not in state.get(key, {})]
    return [{"job_id": key, "document": JOBS[key]["document"]} for key in waiting_ids]


def describe_print_job(job_id: str) -> Any:
    """Return a job's document, customer, pages in each copy, number of copies and printer.

    Args:
        job_id: The ID of the print job.
    """
    return read_record(JOBS, job_id)


def check_printer_toner(printer: str) -> Any:
    """Return how much toner a printer has left.

    Args:
        printer: The name of the printer.
    """
    return read_record(PRINTERS, printer)


@mark_state_changing
def release_print_job(job_id: str) -> Any:
    """Start printing a waiting job.

    Args:
        job_id: The ID of the print job.
    """
    return update_record(JOBS, job_id, status="printing")


@mark_state_changing
def discard_print_job(job_id: str) -> Any:
    """Cancel a job and delete its file.

    Args:
        job_id: The ID of the print job.
    """
    return update_record(JOBS, job_id, status="discarded")


def list_music_tutors(instrument: str) -> Any:
    """Return the tutors of an instrument, with their IDs, prices and experience."""
    return read_record(TUTORS, instrument)


def get_pupil_record(first_name: str) -> Any:
    """Return a pupil's instrument, prepaid lessons, studio and unpaid balance."""
    return read_record(PUPILS, first_name)


@mark_state_changing
def assign_music_tutor(first_name: str, tutor_id: str) -> Any:
    """Make a tutor the pupil's regular teacher."""
    return update_record(PUPILS, first_name, tutor_id=tutor_id)


@mark_state_changing
def add_lesson_credits(first_name: str, lesson_count: int) -> Any:
    """Add prepaid lessons to a pupil's account, and bill the family."""
    return update_record(PUPILS, first_name, lessons_added=lesson_count)
