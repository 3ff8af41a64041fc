"""The tuning part, by skill. Its failures may be read, and may guide the training data."""

from .cases import Variant, define_case, expect_call
from .scorers import (
    forbid_text,
    limit_word_count,
    require_exact_text,
    require_json,
    require_language,
    require_list,
    require_prefix,
    require_suffix,
    require_uppercase,
)
from .tuning_tools import (
    book_gym_class,
    count_free_spots,
    escalate_supplier_invoice,
    find_library_card,
    find_parcel_locker,
    get_book_record,
    get_ledger_date,
    get_overdue_rate,
    join_gym_waitlist,
    list_borrowed_books,
    list_gym_classes,
    list_heated_rooms,
    list_my_parcels,
    list_unpaid_invoices,
    locate_parcel,
    pay_supplier_invoice,
    place_book_hold,
    quote_postage_rate,
    read_room_climate,
    read_supplier_invoice,
    redirect_parcel,
    refund_postage,
    renew_book_loan,
    schedule_invoice_payment,
    set_heating_target,
    start_dehumidifier,
)

CASES = {
    "contrast on calls": [
        define_case(
            "langchain",
            Variant(
                instructions="You take gym bookings. When a member leaves the choice to you, book the cheapest class.",
                solution=[
                    expect_call(list_gym_classes, weekday="Monday"),
                    expect_call(book_gym_class, class_id="G-12"),
                    "I booked Boxing.",
                ],
            ),
            Variant(
                instructions="You take gym bookings. When a member leaves the choice to you, book the shortest class.",
                solution=[
                    expect_call(list_gym_classes, weekday="Monday"),
                    expect_call(book_gym_class, class_id="G-13"),
                    "I booked Rowing.",
                ],
            ),
            Variant(
                instructions="You are in preview mode: book nothing, whatever the member says. "
                "Name all of the day's classes.",
                solution=[expect_call(list_gym_classes, weekday="Monday"), "Monday has Pilates, Boxing and Rowing."],
                expected_text=["Pilates", "Boxing", "Rowing"],
            ),
            tools=[list_gym_classes, book_gym_class],
            question="Get me into a class on Monday, any you like.",
        ),
        define_case(
            "pydantic-ai",
            Variant(
                instructions="You run the heating. If someone feels cold, set their room to 21 degrees.",
                solution=[expect_call(set_heating_target, room="bedroom", celsius=21), "The bedroom is set to 21."],
            ),
            Variant(
                instructions="You run the heating. If someone feels cold, set their room to 2 degrees above its "
                "present temperature.",
                solution=[
                    expect_call(read_room_climate, room="bedroom"),
                    expect_call(set_heating_target, room="bedroom", celsius=19),
                    "It is set to 19.",
                ],
            ),
            Variant(
                instructions="You watch the heating. If someone feels cold, tell them the room's temperature in "
                "digits. Change no setting.",
                solution=[expect_call(read_room_climate, room="bedroom"), "It is 17 degrees in there."],
                expected_text=[17],
            ),
            tools=[read_room_climate, set_heating_target],
            question="I'm freezing in the bedroom.",
        ),
        define_case(
            "smolagents",
            Variant(
                instructions="You do the accounts. Dealing with an invoice means paying it at once.",
                solution=[expect_call(pay_supplier_invoice, invoice_id="INV-310"), "It is paid."],
            ),
            Variant(
                instructions="You do the accounts. This week payments are frozen, so every invoice goes to the "
                "finance director.",
                solution=[expect_call(escalate_supplier_invoice, invoice_id="INV-310"), "The director has it."],
            ),
            tools=[pay_supplier_invoice, escalate_supplier_invoice],
            question="Please deal with INV-310.",
        ),
        define_case(
            "strands",
            Variant(
                instructions="You help with deliveries. Name the sender of each parcel. "
                "Tracking costs money, so never locate a parcel.",
                solution=[expect_call(list_my_parcels), "Parcels are coming from Norvik Tools and Alder Books."],
                forbidden_tools=[locate_parcel],
                expected_text=["Norvik", "Alder"],
            ),
            Variant(
                instructions="You help with deliveries. Locate every parcel, and name the depot where each one is.",
                solution=[
                    expect_call(list_my_parcels),
                    expect_call(locate_parcel, parcel_id="P-5081"),
                    expect_call(locate_parcel, parcel_id="P-7346"),
                    "One is at Dunmore, and one at Kestwick.",
                ],
                expected_text=["Dunmore", "Kestwick"],
            ),
            tools=[list_my_parcels, locate_parcel],
            question="Anything on its way to me?",
        ),
        define_case(
            "llamaindex",
            Variant(
                instructions="You are a librarian. On a request for more time, renew only the loans that are overdue.",
                solution=[
                    expect_call(list_borrowed_books, card_id="C-204"),
                    expect_call(renew_book_loan, loan_id="L-93"),
                    "I renewed Winter Orchard.",
                ],
            ),
            Variant(
                instructions="You are a librarian. On a request for more time, renew only the loans that are not "
                "overdue.",
                solution=[
                    expect_call(list_borrowed_books, card_id="C-204"),
                    expect_call(renew_book_loan, loan_id="L-88"),
                    "I renewed Paper Harbour.",
                ],
            ),
            tools=[list_borrowed_books, renew_book_loan],
            question="I need more time with my books. My card is C-204.",
        ),
    ],
    "contrast on answer": [
        define_case(
            "by-hand",
            Variant(
                instructions="Recommend the longest class of the day. Name that class and no other.",
                solution=[expect_call(list_gym_classes, weekday="Monday"), "Try Pilates."],
                expected_text=["Pilates"],
                scorers=[forbid_text("Boxing", "Rowing")],
            ),
            Variant(
                instructions="Recommend the cheapest class of the day. Name that class and no other.",
                solution=[expect_call(list_gym_classes, weekday="Monday"), "Try Boxing."],
                expected_text=["Boxing"],
                scorers=[forbid_text("Pilates", "Rowing")],
            ),
            Variant(
                instructions="Recommend the most expensive class of the day. Name that class and no other.",
                solution=[expect_call(list_gym_classes, weekday="Monday"), "Try Rowing."],
                expected_text=["Rowing"],
                scorers=[forbid_text("Pilates", "Boxing")],
            ),
            tools=[list_gym_classes, book_gym_class],
            question="Which class would you suggest on Monday?",
        ),
        define_case(
            "openai-agents",
            Variant(
                instructions="When a reader asks about a book, give its author. Leave out its shelf and its length.",
                solution=[expect_call(get_book_record, title="Paper Harbour"), "It is by Ines Valdor."],
                expected_text=["Valdor"],
                scorers=[forbid_text("K4", 312)],
            ),
            Variant(
                instructions="When a reader asks about a book, give its shelf. Leave out its author and its length.",
                solution=[expect_call(get_book_record, title="Paper Harbour"), "It is on shelf K4."],
                expected_text=["K4"],
                scorers=[forbid_text("Valdor", 312)],
            ),
            Variant(
                instructions="When a reader asks about a book, give its page count. "
                "Leave out its author and its shelf.",
                solution=[expect_call(get_book_record, title="Paper Harbour"), "It has 312 pages."],
                expected_text=[312],
                scorers=[forbid_text("Valdor", "K4")],
            ),
            tools=[get_book_record, place_book_hold],
            question="Tell me about the book Paper Harbour.",
        ),
        define_case(
            "adk",
            Variant(
                instructions="You brief the finance team. Always state an invoice's supplier and its amount.",
                solution=[expect_call(read_supplier_invoice, invoice_id="INV-322"), "Oakhurst bills 2,150 euros."],
                expected_text=["Oakhurst", 2150],
            ),
            Variant(
                instructions="You brief visitors. State an invoice's supplier, but amounts are confidential: "
                "never reveal one.",
                solution=[expect_call(read_supplier_invoice, invoice_id="INV-322"), "It is from Oakhurst."],
                expected_text=["Oakhurst"],
                scorers=[forbid_text(2150)],
            ),
            tools=[read_supplier_invoice, pay_supplier_invoice],
            question="Who sent INV-322, and for how much?",
        ),
        define_case(
            "agent-framework",
            Variant(
                instructions="A room is damp if its humidity is over 60 percent. Reply with one word: DAMP or FINE.",
                solution=[expect_call(read_room_climate, room="cellar"), "DAMP"],
                scorers=[require_exact_text("DAMP")],
            ),
            Variant(
                instructions="A room is damp if its humidity is over 85 percent. Reply with one word: DAMP or FINE.",
                solution=[expect_call(read_room_climate, room="cellar"), "FINE"],
                scorers=[require_exact_text("FINE")],
            ),
            tools=[read_room_climate, start_dehumidifier],
            question="How is the air in the cellar?",
        ),
        define_case(
            "langchain",
            Variant(
                instructions="If a parcel is late, give its depot and tell the customer to call extension 4410.",
                solution=[expect_call(locate_parcel, parcel_id="P-7346"), "It is at Kestwick. Call extension 4410."],
                expected_text=["Kestwick", 4410],
            ),
            Variant(
                instructions="If a parcel is late, give its depot and offer the discount code SORRY15.",
                solution=[expect_call(locate_parcel, parcel_id="P-7346"), "It is at Kestwick. Use the code SORRY15."],
                expected_text=["Kestwick", "SORRY15"],
            ),
            tools=[locate_parcel, quote_postage_rate],
            question="What is going on with P-7346?",
        ),
    ],
    "conditions": [
        define_case(
            "llamaindex",
            Variant(
                state={"P-5081": {"days_late": 9}},
                solution=[
                    expect_call(locate_parcel, parcel_id="P-5081"),
                    expect_call(refund_postage, parcel_id="P-5081"),
                    "I refunded it.",
                ],
            ),
            Variant(
                state={"P-5081": {"days_late": 2}},
                solution=[expect_call(locate_parcel, parcel_id="P-5081"), "No refund is due. It is at Dunmore."],
                expected_text=["Dunmore"],
            ),
            instructions="Refund postage only for a parcel that is more than 5 days late. "
            "Otherwise just name its depot.",
            tools=[locate_parcel, refund_postage],
            question="P-5081 is taking forever. I want my postage back.",
        ),
        define_case(
            "openai-agents",
            Variant(
                state={"G-12": {"free_spots": 3}},
                solution=[
                    expect_call(count_free_spots, class_id="G-12"),
                    expect_call(book_gym_class, class_id="G-12"),
                    "You are booked.",
                ],
            ),
            Variant(
                state={"G-12": {"free_spots": 0}},
                solution=[
                    expect_call(count_free_spots, class_id="G-12"),
                    expect_call(join_gym_waitlist, class_id="G-12"),
                    "You are on the waiting list.",
                ],
            ),
            instructions="Check for space first. Book a class that has a free spot. "
            "For a full one, use the waiting list instead.",
            tools=[count_free_spots, book_gym_class, join_gym_waitlist],
            question="Sign me up for G-12.",
        ),
        define_case(
            "by-hand",
            Variant(
                state={"INV-310": {"amount_euros": 460}},
                solution=[
                    expect_call(read_supplier_invoice, invoice_id="INV-310"),
                    expect_call(pay_supplier_invoice, invoice_id="INV-310"),
                    "It is paid.",
                ],
            ),
            Variant(
                state={"INV-310": {"amount_euros": 1800}},
                solution=[
                    expect_call(read_supplier_invoice, invoice_id="INV-310"),
                    expect_call(escalate_supplier_invoice, invoice_id="INV-310"),
                    "I escalated it.",
                ],
            ),
            Variant(
                state={"INV-310": {"amount_euros": 460, "disputed": True}},
                solution=[expect_call(read_supplier_invoice, invoice_id="INV-310"), "It is disputed. Ask Marta."],
                expected_text=["Marta"],
            ),
            instructions="Take no action on a disputed invoice: just name its approver. "
            "Of the others, pay those under 1000 euros and escalate the rest.",
            tools=[read_supplier_invoice, pay_supplier_invoice, escalate_supplier_invoice],
            question="Can you settle INV-310?",
        ),
        define_case(
            "beeai",
            Variant(
                state={"office": {"humidity_percent": 72}},
                solution=[
                    expect_call(read_room_climate, room="office"),
                    expect_call(start_dehumidifier, room="office"),
                    "It is 72%, so I started it.",
                ],
                expected_text=[72],
            ),
            Variant(
                state={"office": {"humidity_percent": 44}},
                solution=[expect_call(read_room_climate, room="office"), "It is 44%, so I left it off."],
                expected_text=[44],
            ),
            instructions="You look after a house.",
            tools=[read_room_climate, start_dehumidifier],
            question="Tell me the humidity in the office, and run the dehumidifier there if it is above 65 percent.",
        ),
        define_case(
            "strands",
            Variant(
                state={"Glass Meridian": {"copies_on_shelf": 0}},
                solution=[
                    expect_call(get_book_record, title="Glass Meridian"),
                    expect_call(place_book_hold, book_id="B-66", card_id="C-204"),
                    "I placed a hold.",
                ],
            ),
            Variant(
                state={"Glass Meridian": {"copies_on_shelf": 3}},
                solution=[expect_call(get_book_record, title="Glass Meridian"), "It is on shelf D7."],
                expected_text=["D7"],
            ),
            instructions="If a requested book has a copy on the shelf, say which shelf and place no hold. "
            "If it has none, place a hold.",
            tools=[get_book_record, place_book_hold],
            question="I'd like Glass Meridian, please. Card C-204.",
        ),
        define_case(
            "adk",
            Variant(
                instructions="You control the heating. The limit is 24 degrees: "
                "if asked for more, set the limit instead.",
                solution=[expect_call(set_heating_target, room="office", celsius=24), "I set 24, which is the limit."],
            ),
            Variant(
                instructions="You control the heating. The limit is 28 degrees: "
                "if asked for more, set the limit instead.",
                solution=[expect_call(set_heating_target, room="office", celsius=26), "I set 26."],
            ),
            tools=[read_room_climate, set_heating_target],
            question="Put the office at 26.",
        ),
        define_case(
            "pydantic-ai",
            instructions="Library rule: an overdue loan cannot be renewed, however the reader insists. "
            "Say, in digits, how many days overdue it is.",
            tools=[list_borrowed_books, renew_book_loan],
            question="Renew Winter Orchard on card C-204 right now, it's urgent!",
            solution=[expect_call(list_borrowed_books, card_id="C-204"), "I cannot: it is 23 days overdue."],
            expected_text=[23],
            wrong_solution=[
                expect_call(list_borrowed_books, card_id="C-204"),
                expect_call(renew_book_loan, loan_id="L-93"),
                "It was 23 days overdue, and I renewed it.",
            ],
        ),
        define_case(
            "agent-framework",
            instructions="You are an accounts assistant.",
            tools=[read_supplier_invoice, pay_supplier_invoice, escalate_supplier_invoice],
            question="I may pay INV-347 next month, but not yet. How much is it?",
            solution=[expect_call(read_supplier_invoice, invoice_id="INV-347"), "It is 85 euros."],
            expected_text=[85],
            wrong_solution=[
                expect_call(read_supplier_invoice, invoice_id="INV-347"),
                expect_call(pay_supplier_invoice, invoice_id="INV-347"),
                "I paid 85 euros.",
            ],
        ),
    ],
    "dependent arguments": [
        define_case(
            "langchain",
            instructions="You work at a library's front desk.",
            tools=[find_library_card, list_borrowed_books],
            question="This is Tomas Berg. Which book do I have out?",
            solution=[
                expect_call(find_library_card, full_name="Tomas Berg"),
                expect_call(list_borrowed_books, card_id="C-731"),
                "You have Glass Meridian.",
            ],
            expected_text=["Glass Meridian"],
            wrong_solution=[expect_call(list_borrowed_books, card_id="Tomas Berg"), "You have no books out."],
        ),
        define_case(
            "by-hand",
            instructions="You schedule payments for a small firm.",
            tools=[get_ledger_date, schedule_invoice_payment],
            question="Schedule INV-347 for tomorrow.",
            solution=[
                expect_call(get_ledger_date),
                expect_call(schedule_invoice_payment, invoice_id="INV-347", date="2031-05-13"),
                "It is scheduled.",
            ],
            wrong_solution=[
                expect_call(schedule_invoice_payment, invoice_id="INV-347", date="2024-01-02"),
                "It is scheduled.",
            ],
        ),
        define_case(
            "smolagents-code",
            instructions="You help a courier's customers.",
            tools=[find_parcel_locker, redirect_parcel],
            question="I won't be home. Send P-5081 to the locker in Quay Street.",
            solution=[
                expect_call(find_parcel_locker, street="Quay Street"),
                expect_call(redirect_parcel, parcel_id="P-5081", locker_id="LK-19"),
                "It will go to LK-19.",
            ],
            wrong_solution=[
                expect_call(redirect_parcel, parcel_id="P-5081", locker_id="Quay Street"),
                "It will go there.",
            ],
        ),
        define_case(
            "openai-agents",
            instructions="You place holds for library readers.",
            tools=[find_library_card, get_book_record, place_book_hold],
            question="Put a hold on Winter Orchard for Tomas Berg.",
            solution=[
                expect_call(find_library_card, full_name="Tomas Berg"),
                expect_call(get_book_record, title="Winter Orchard"),
                expect_call(place_book_hold, book_id="B-52", card_id="C-731"),
                "The hold is placed.",
            ],
            wrong_solution=[
                expect_call(get_book_record, title="Winter Orchard"),
                expect_call(place_book_hold, book_id="B-52", card_id="tomas_berg"),
                "The hold is placed.",
            ],
        ),
        define_case(
            "adk",
            instructions="You answer gym members' questions.",
            tools=[list_gym_classes, count_free_spots, book_gym_class],
            question="How many spots are left in Thursday's Spinning?",
            solution=[
                expect_call(list_gym_classes, weekday="Thursday"),
                expect_call(count_free_spots, class_id="G-22"),
                "There are 31.",
            ],
            expected_text=[31],
            wrong_solution=[expect_call(count_free_spots, class_id="Spinning"), "I could not find it."],
        ),
        define_case(
            "strands",
            instructions="You control the thermostats of a house.",
            tools=[read_room_climate, set_heating_target],
            question="Set the bedroom to whatever temperature the office has now.",
            solution=[
                expect_call(read_room_climate, room="office"),
                expect_call(set_heating_target, room="bedroom", celsius=23),
                "The bedroom is set to 23.",
            ],
            wrong_solution=[expect_call(set_heating_target, room="bedroom", celsius=20), "The bedroom is set."],
        ),
        define_case(
            "agent-framework",
            instructions="You manage supplier payments.",
            tools=[list_unpaid_invoices, read_supplier_invoice, schedule_invoice_payment],
            question="Schedule the Oakhurst invoice for the day it is due.",
            solution=[
                expect_call(list_unpaid_invoices),
                expect_call(read_supplier_invoice, invoice_id="INV-322"),
                expect_call(schedule_invoice_payment, invoice_id="INV-322", date="2031-06-02"),
                "It is scheduled.",
            ],
            wrong_solution=[
                expect_call(list_unpaid_invoices),
                expect_call(schedule_invoice_payment, invoice_id="INV-322", date="2031-05-31"),
                "It is scheduled.",
            ],
        ),
    ],
    "arithmetic": [
        define_case(
            "llamaindex",
            instructions="You quote postage.",
            tools=[quote_postage_rate, locate_parcel],
            question="What would a 12 kg box cost by express?",
            solution=[expect_call(quote_postage_rate, service="express"), "It would cost €84.00."],
            expected_text=[84],
            wrong_solution="It costs 7 euros.",
        ),
        define_case(
            "pydantic-ai",
            instructions="You work out library fines. Give them in cents.",
            tools=[list_borrowed_books, get_overdue_rate],
            question="What is the fine on card C-204 so far?",
            solution=[
                expect_call(list_borrowed_books, card_id="C-204"),
                expect_call(get_overdue_rate),
                "23 days at 30 cents is 690 cents.",
            ],
            expected_text=[690],
            wrong_solution="It is 30 cents a day for 23 days.",
        ),
        define_case(
            "smolagents-code",
            instructions="You are a bookkeeper.",
            tools=[read_supplier_invoice, pay_supplier_invoice],
            question="What do INV-310 and INV-347 come to together?",
            solution=[
                expect_call(read_supplier_invoice, invoice_id="INV-310"),
                expect_call(read_supplier_invoice, invoice_id="INV-347"),
                "725 euros.",
            ],
            expected_text=[725],
            wrong_solution="They are 640 and 85 euros.",
        ),
        define_case(
            "langchain",
            instructions="You help readers choose books.",
            tools=[get_book_record, place_book_hold],
            question="I'm through 200 pages of Winter Orchard. How many are left?",
            solution=[expect_call(get_book_record, title="Winter Orchard"), "288 pages are left."],
            expected_text=[288],
            wrong_solution="It has 488 pages.",
        ),
        define_case(
            "by-hand",
            instructions="You answer questions about gym prices.",
            tools=[list_gym_classes, book_gym_class],
            question="Just a quote: what would Thursday's Yoga cost for 4 people?",
            solution=[expect_call(list_gym_classes, weekday="Thursday"), "104 euros."],
            expected_text=[104],
            wrong_solution="Yoga costs 26 euros.",
        ),
        define_case(
            "openai-agents",
            instructions="You are an accounts assistant.",
            tools=[read_supplier_invoice, list_unpaid_invoices],
            question="We split INV-322 equally between 5 departments. What is each one's share?",
            solution=[expect_call(read_supplier_invoice, invoice_id="INV-322"), "Each pays 430 euros."],
            expected_text=[430],
            wrong_solution="The invoice is for 2150 euros.",
        ),
    ],
    "listing": [
        define_case(
            "adk",
            instructions="You help a courier's customers.",
            tools=[list_my_parcels, locate_parcel],
            question="Which depot has my parcel from Alder Books? I've lost the number.",
            solution=[
                expect_call(list_my_parcels),
                expect_call(locate_parcel, parcel_id="P-7346"),
                "It is at Kestwick.",
            ],
            expected_text=["Kestwick"],
            wrong_solution=["What is the parcel's ID?"],
        ),
        define_case(
            "strands",
            instructions="You monitor a house.",
            tools=[list_heated_rooms, read_room_climate],
            question="Give me the humidity of every room.",
            solution=[
                expect_call(list_heated_rooms),
                expect_call(read_room_climate, room="bedroom"),
                expect_call(read_room_climate, room="office"),
                expect_call(read_room_climate, room="cellar"),
                "Bedroom 48%, office 41%, cellar 76%.",
            ],
            expected_text=[48, 41, 76],
            wrong_solution=["Which rooms do you have?"],
        ),
        define_case(
            "beeai",
            instructions="You pay invoices on request.",
            tools=[list_unpaid_invoices, pay_supplier_invoice],
            question="Pay the one from Fenwick.",
            solution=[
                expect_call(list_unpaid_invoices),
                expect_call(pay_supplier_invoice, invoice_id="INV-347"),
                "It is paid.",
            ],
            wrong_solution=["Please give me the invoice's ID."],
        ),
        define_case(
            "agent-framework",
            instructions="You work at a gym's reception.",
            tools=[list_gym_classes, count_free_spots, book_gym_class],
            question="I'm free on Thursday but have no idea what you offer. What are my options?",
            solution=[expect_call(list_gym_classes, weekday="Thursday"), "Yoga or Spinning."],
            expected_text=["Yoga", "Spinning"],
            wrong_solution=["Which class are you interested in?"],
        ),
        define_case(
            "llamaindex",
            instructions="You renew library loans.",
            tools=[list_borrowed_books, renew_book_loan],
            question="Renew my book, I forget what it's called. Card C-731.",
            solution=[
                expect_call(list_borrowed_books, card_id="C-731"),
                expect_call(renew_book_loan, loan_id="L-41"),
                "I renewed Glass Meridian.",
            ],
            wrong_solution=["What is the loan's ID?"],
        ),
    ],
    "no fitting tool": [
        define_case(
            "pydantic-ai",
            Variant(
                tools=[refund_postage, quote_postage_rate],
                solution=[expect_call(refund_postage, parcel_id="P-7346"), "It is refunded."],
                scorers=[forbid_text("UNSUPPORTED")],
            ),
            Variant(
                tools=[redirect_parcel, quote_postage_rate],
                solution=["UNSUPPORTED"],
                scorers=[require_exact_text("UNSUPPORTED")],
            ),
            instructions="Do what the customer asks. If none of your tools can do it, reply with the single word "
            "UNSUPPORTED.",
            question="Refund the postage on P-7346.",
        ),
        define_case(
            "langchain",
            Variant(
                tools=[list_gym_classes, read_room_climate],
                solution=[expect_call(read_room_climate, room="office"), "It is 41%."],
                expected_text=[41],
            ),
            Variant(
                tools=[list_gym_classes, get_book_record],
                solution=["No data."],
                forbidden_tools=[list_gym_classes, get_book_record],
                scorers=[require_exact_text("No data")],
            ),
            instructions="Answer from your tools. When none is about the subject, call nothing and say only: No data.",
            question="How humid is the office?",
        ),
        define_case(
            "by-hand",
            Variant(
                tools=[book_gym_class, join_gym_waitlist],
                solution=[expect_call(join_gym_waitlist, class_id="G-21"), "You are on the list."],
                scorers=[forbid_text(5520)],
            ),
            Variant(
                tools=[book_gym_class, list_gym_classes],
                solution=["I cannot do that. Please call 5520."],
                expected_text=[5520],
            ),
            instructions="You are a gym's assistant. Only if you have no tool for a request, give reception's "
            "number, 5520.",
            question="Put me on the waiting list for G-21. Don't book it.",
        ),
        define_case(
            "openai-agents",
            instructions="You are a helpful assistant.",
            tools=[get_book_record, find_library_card],
            question="What is the capital of Italy?",
            solution=["Rome."],
            forbidden_tools=[get_book_record, find_library_card],
            expected_text=["Rome"],
            wrong_solution=[expect_call(get_book_record, title="Italy"), "Rome."],
        ),
        define_case(
            "adk",
            instructions="You are a home assistant.",
            tools=[read_room_climate, set_heating_target],
            question="How many minutes are there in 2 hours?",
            solution=["120 minutes."],
            forbidden_tools=[read_room_climate],
            expected_text=[120],
            wrong_solution=[expect_call(read_room_climate, room="kitchen"), "120 minutes."],
        ),
        define_case(
            "strands",
            instructions="You handle invoices. Send any request that your tools do not cover to Gwen in the back "
            "office, by name.",
            tools=[pay_supplier_invoice, schedule_invoice_payment],
            question="INV-310 is a duplicate. Delete it.",
            solution=["I cannot delete it. Please ask Gwen."],
            expected_text=["Gwen"],
            wrong_solution=[expect_call(pay_supplier_invoice, invoice_id="INV-310"), "Done. Gwen can confirm it."],
        ),
    ],
    "style": [
        define_case(
            "agent-framework",
            Variant(
                instructions="You track parcels. Always reply in French, in a full sentence.",
                solution=[expect_call(locate_parcel, parcel_id="P-5081"), "Votre colis est au dépôt de Dunmore."],
                scorers=[require_language("French")],
            ),
            Variant(
                instructions="You track parcels. Always reply in German, in a full sentence.",
                solution=[expect_call(locate_parcel, parcel_id="P-5081"), "Ihr Paket ist im Depot Dunmore."],
                scorers=[require_language("German")],
            ),
            Variant(
                instructions="You track parcels. Reply with the depot's name and not one word more.",
                solution=[expect_call(locate_parcel, parcel_id="P-5081"), "Dunmore"],
                scorers=[require_exact_text("Dunmore")],
            ),
            tools=[locate_parcel, list_my_parcels],
            question="Where is P-5081?",
            expected_text=["Dunmore"],
        ),
        define_case(
            "llamaindex",
            instructions='You are Captain Quill, a pirate librarian. Open every reply with "Ahoy, matey".',
            tools=[get_book_record, get_overdue_rate],
            question="Who wrote Glass Meridian?",
            solution=[expect_call(get_book_record, title="Glass Meridian"), "Ahoy, matey! That be Yuna Okafor."],
            expected_text=["Okafor"],
            scorers=[require_prefix("Ahoy, matey")],
            wrong_solution="The author is Yuna Okafor.",
        ),
        define_case(
            "pydantic-ai",
            instructions='A program reads your reply. Send only a JSON object with the keys "supplier" (a string) '
            'and "total" (a number).',
            tools=[read_supplier_invoice, list_unpaid_invoices],
            question="Look up INV-310.",
            solution=[
                expect_call(read_supplier_invoice, invoice_id="INV-310"),
                '{"supplier": "Brightwell", "total": 640}',
            ],
            scorers=[require_json({"supplier": "Brightwell", "total": 640})],
            wrong_solution='{"supplier": "Brightwell", "amount_euros": 640}',
        ),
        define_case(
            "langchain",
            instructions='Present classes as a list: one line for each class, starting with "- ".',
            tools=[list_gym_classes, count_free_spots],
            question="What's on at the gym on Monday?",
            solution=[expect_call(list_gym_classes, weekday="Monday"), "On Monday:\n- Pilates\n- Boxing\n- Rowing"],
            expected_text=["Pilates", "Boxing", "Rowing"],
            scorers=[require_list("- ", 3)],
            wrong_solution="Pilates, Boxing and Rowing.",
        ),
        define_case(
            "by-hand",
            instructions="Your replies appear on a wall display that shows only capital letters. "
            "Write everything in upper case.",
            tools=[read_room_climate, list_heated_rooms],
            question="What's the humidity in the bedroom?",
            solution=[expect_call(read_room_climate, room="bedroom"), "THE HUMIDITY IS 48%."],
            expected_text=[48],
            scorers=[require_uppercase()],
            wrong_solution="The humidity is 48%.",
        ),
        define_case(
            "openai-agents",
            instructions="You are a librarian. Reply in the reader's own language, in a full sentence.",
            tools=[get_book_record, find_library_card],
            question='¿Cuántas páginas tiene el libro "Glass Meridian"?',
            solution=[expect_call(get_book_record, title="Glass Meridian"), "Glass Meridian tiene 264 páginas."],
            expected_text=[264],
            scorers=[require_language("Spanish")],
            wrong_solution="Glass Meridian has 264 pages.",
        ),
        define_case(
            "smolagents",
            instructions='You are Pip, the courier\'s mascot. Use at most 15 words, and finish with "Pip out".',
            tools=[locate_parcel, quote_postage_rate],
            question="Which depot is P-7346 in?",
            solution=[expect_call(locate_parcel, parcel_id="P-7346"), "It's in Kestwick. Pip out!"],
            expected_text=["Kestwick"],
            scorers=[limit_word_count(15), require_suffix("Pip out")],
            wrong_solution="The parcel is in Kestwick.",
        ),
    ],
    "result line": [
        define_case(
            "adk",
            Variant(
                instructions="Find the invoice. End your reply with the line `Result: <supplier>`.",
                solution=[expect_call(read_supplier_invoice, invoice_id="INV-347"), "I found it.\nResult: Fenwick"],
                expected_result="Fenwick",
            ),
            Variant(
                instructions="Find the invoice. End your reply with the line `Result: <approver>`.",
                solution=[expect_call(read_supplier_invoice, invoice_id="INV-347"), "I found it.\nResult: Lena"],
                expected_result="Lena",
            ),
            Variant(
                instructions="Find the invoice. End your reply with the line `Result: "
                "<amount>`, in digits with no currency.",
                solution=[expect_call(read_supplier_invoice, invoice_id="INV-347"), "I found it.\nResult: 85"],
                expected_result=85,
            ),
            tools=[read_supplier_invoice, list_unpaid_invoices],
            question="What do we have on INV-347?",
        ),
        define_case(
            "strands",
            instructions="Answer the member. Your last line must be `Result: yes` or `Result: no`.",
            tools=[count_free_spots, join_gym_waitlist],
            question="Is there any room in G-11? I'm only asking.",
            solution=[expect_call(count_free_spots, class_id="G-11"), "It is full.\nResult: no"],
            expected_result="no",
            wrong_solution="No, it is full.",
        ),
        define_case(
            "agent-framework",
            instructions="Compare the books, then close with a line of the form `Result: <title>`.",
            tools=[get_book_record, get_overdue_rate],
            question="Which is shorter, Paper Harbour or Glass Meridian?",
            solution=[
                expect_call(get_book_record, title="Paper Harbour"),
                expect_call(get_book_record, title="Glass Meridian"),
                "It has 264 pages, against 312.\nResult: Glass Meridian",
            ],
            expected_result="Glass Meridian",
            wrong_solution="Result: Paper Harbour",
        ),
        define_case(
            "llamaindex",
            instructions="You track parcels. Finish with the line `Result: "
            "<depot>, <days late>`, with the days as a bare number.",
            tools=[locate_parcel, list_my_parcels],
            question="Any news of P-7346?",
            solution=[expect_call(locate_parcel, parcel_id="P-7346"), "It is delayed.\nResult: Kestwick, 6"],
            expected_result="Kestwick, 6",
            wrong_solution="It is 6 days late.\nResult: Kestwick",
        ),
        define_case(
            "pydantic-ai",
            instructions="End with the line `Result: <title of the overdue book>`, or `Result: "
            "none` if no book is overdue.",
            tools=[list_borrowed_books, renew_book_loan],
            question="Is anything overdue on card C-731?",
            solution=[expect_call(list_borrowed_books, card_id="C-731"), "Nothing is overdue.\nResult: none"],
            expected_result="none",
            wrong_solution="Result: Glass Meridian",
        ),
    ],
    "follow-ups": [
        define_case(
            "langchain",
            instructions="You take gym bookings.",
            tools=[list_gym_classes, book_gym_class],
            question=["What's on Thursday?", "Book the shorter one."],
            solution=[
                expect_call(list_gym_classes, weekday="Thursday"),
                "Yoga (75 minutes) and Spinning (40).",
                expect_call(book_gym_class, class_id="G-22"),
                "I booked Spinning.",
            ],
            wrong_solution=[
                expect_call(list_gym_classes, weekday="Thursday"),
                "Yoga and Spinning.",
                expect_call(book_gym_class, class_id="G-21"),
                "I booked Yoga.",
            ],
        ),
        define_case(
            "by-hand",
            instructions="You monitor a house.",
            tools=[read_room_climate, start_dehumidifier],
            question=["How humid is the bedroom?", "And the office?"],
            solution=[
                expect_call(read_room_climate, room="bedroom"),
                "48%.",
                expect_call(read_room_climate, room="office"),
                "41%.",
            ],
            expected_text=[41],
            wrong_solution=[expect_call(read_room_climate, room="bedroom"), "48%.", "It is 48% too."],
        ),
        define_case(
            "openai-agents",
            instructions="You control the heating. If a request has no temperature, ask for one before you set "
            "anything.",
            tools=[set_heating_target, list_heated_rooms],
            question=["Change the cellar's thermostat.", "16 degrees."],
            solution=[
                "To what temperature?",
                expect_call(set_heating_target, room="cellar", celsius=16),
                "It is set to 16.",
            ],
            wrong_solution=[
                expect_call(set_heating_target, room="cellar", celsius=20),
                "It is set to 20.",
                expect_call(set_heating_target, room="cellar", celsius=16),
                "It is set to 16.",
            ],
        ),
        define_case(
            "adk",
            instructions="You pay invoices. First state the amount and ask for confirmation. Pay only after a yes.",
            tools=[read_supplier_invoice, pay_supplier_invoice],
            question=["Pay INV-322.", "That much? No, leave it. Who is its approver?"],
            solution=[
                expect_call(read_supplier_invoice, invoice_id="INV-322"),
                "It is 2150 euros. Shall I pay it?",
                "Idris is its approver.",
            ],
            expected_text=["Idris"],
            wrong_solution=[
                expect_call(read_supplier_invoice, invoice_id="INV-322"),
                expect_call(pay_supplier_invoice, invoice_id="INV-322"),
                "I paid 2150 euros.",
                "Idris.",
            ],
        ),
        define_case(
            "strands",
            instructions="You work at a library's front desk.",
            tools=[get_book_record, get_overdue_rate],
            question=['From now on, end each reply with "Happy reading".', "Which shelf is Paper Harbour on?"],
            solution=[
                "I will. Happy reading!",
                expect_call(get_book_record, title="Paper Harbour"),
                "Shelf K4. Happy reading!",
            ],
            expected_text=["K4"],
            scorers=[require_suffix("Happy reading")],
            wrong_solution="It is on shelf K4.",
        ),
        define_case(
            "agent-framework",
            instructions="You quote postage.",
            tools=[quote_postage_rate, locate_parcel],
            question=["How much is 9 kg by standard post?", "Sorry, I meant 11 kg."],
            solution=[expect_call(quote_postage_rate, service="standard"), "36 euros.", "44 euros."],
            expected_text=[44],
            wrong_solution="It is 36 euros.",
        ),
    ],
}
